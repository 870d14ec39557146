"""The programs that copy, change or delete the files that they name."""

import re
from collections.abc import Sequence
from itertools import chain

from chips.core.policy.places import ALL_BELOW
from chips.core.policy.shell.findings import Findings
from chips.core.policy.shell.options import Options, has_option
from chips.core.policy.shell.starts import Starts
from chips.core.policy.tables import routine
from chips.core.policy.words import is_literal, may_hide_option

_WRITERS, _COPIERS = Starts(routine.FILE_WRITERS), Starts(routine.COPIERS)
_DELETERS = Starts(routine.DELETERS)
_OPTIONS = Options("-tmS= --target-directory= --mode= --suffix=")
_RAISES_PRIVILEGE = re.compile(r".*[+=][rwxXt]*s.*|0?[2-7][0-7]{3}")
_LOCKS_OWNER_OUT = re.compile(r"0|0?[0-3][0-7]{2}|[ua]-[wx]*r[wx]*")
_OPENS_TO_ALL = re.compile(r"0?[0-7]?[0-7]{2}[2367]|(?:.*,)?[ugo]*[oa][ugo]*[+=][rxX]*w.*")


def is_writer(name: str) -> bool:
    return name in _WRITERS or name in _COPIERS or name in _DELETERS


def examine_writer(name: str, words: Sequence[str], findings: Findings) -> bool:
    """False when the program is none of them."""
    if name in _DELETERS:
        operands = Options("").split(words).operands
        is_deep = name not in ("rm", "unlink") or _may_descend(words)
        findings.deleted += [word + ALL_BELOW if is_deep else word for word in operands]
    elif name in _COPIERS or name in ("mv", "ln"):
        _examine_copy(name, words, findings)
    elif name in _WRITERS:
        values = [word.partition("=")[2] if word.startswith("-") else word for word in words]
        findings.written += filter(None, values)
        findings.handled += [word for word in words if word.startswith("-")]
        findings.copies = name in ("tar", "zip")
        findings.works_here = name in ("tar", "unzip", "patch")
    else:
        return False
    if name == "chmod":
        _examine_mode(findings)
    findings.is_routine = name not in _DELETERS
    # What an archive or a patch holds decides where these write.
    findings.only_writes = not findings.works_here
    findings.stem = 1
    return True


def _may_descend(words: Sequence[str]) -> bool:
    return any(
        re.match(r"-[a-zA-Z]*[rR]|--r", word) or (may_hide_option(word) and "-" in word[:1])
        for word in words
    )


def _examine_copy(name: str, words: Sequence[str], findings: Findings) -> None:
    found = _OPTIONS.split(words)
    folders = [value for option, value in found.options if option == "-t" or "--t" in option]
    sources = found.operands if folders else found.operands[:-1]
    targets = folders or found.operands[-1:]
    # Writing through a link changes what it leads to, and `install -d` makes every operand.
    changes_sources = name in ("mv", "ln") or has_option(words, "-d -l -s --link --symbolic-link")
    (findings.written if changes_sources else findings.handled).extend(sources)
    # The target may be a folder, in which the source keeps its name.
    findings.written += [
        f"{target}/{source.rstrip('/').rpartition('/')[2]}"
        for target in chain.from_iterable(map(findings.spellings, targets))
        for source in chain.from_iterable(map(findings.spellings, sources[:100]))
        if is_literal(source)
        and (len(sources) > 1 or "." not in target.rpartition("/")[2].lstrip("."))
    ]
    findings.written += targets
    if "/dev/null" in sources:
        findings.risk("destructive", "empties a file")
    findings.copies, findings.moves = True, name == "mv"


def _examine_mode(findings: Findings) -> None:
    mode = findings.written[0] if findings.written else ""
    if _RAISES_PRIVILEGE.fullmatch(mode):
        findings.risk("credential", "raises privilege")
    elif _OPENS_TO_ALL.fullmatch(mode):
        findings.risk("credential", "lets every user change files")
    elif _LOCKS_OWNER_OUT.fullmatch(mode):
        findings.risk("destructive", "makes files unreadable")
    if re.fullmatch(r"[0-7]+|[ugoa]*[+=][\w,+=-]*", mode):
        del findings.written[0]
