"""Python, Node and their kin: running a script is routine, and so is plain code given inline."""

import re
from collections.abc import Sequence
from itertools import pairwise

from chips.core.policy.guard import RUNS_CHIPS, guard_code, is_own_program
from chips.core.policy.names import alarm_in
from chips.core.policy.queries import plainly_changes
from chips.core.policy.shell.findings import DELETES, Findings
from chips.core.policy.shell.options import options_of
from chips.core.policy.shell.tasks import examine_script
from chips.core.policy.tables import code as table
from chips.core.policy.tables import files
from chips.core.policy.words import UNKNOWN, is_literal, program_name, set_of

_OTHERS = set_of(table.OTHER_INTERPRETERS)
_RUNS_OWN_SOURCE = re.compile(r"(?:^|/)chips(?:/|/__main__\.py|/cli/\w+\.py)?$")
_STARTS_PROGRAMS = re.compile(r"system|subprocess|popen|exec|spawn|shell|`|qx|%x|!", re.IGNORECASE)
_QUOTED_PATH = re.compile(r"""['"`]>{0,2}([~./\w-]{1,200})['"`]""")
_QUOTED_FILE = re.compile(r"""['"](?:[~./][~./\w-]{1,200}|[./\w-]{1,200}\.\w{1,5})['"]""")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
_CALLED = re.compile(r"(?<!\w)([A-Za-z_]\w*+)\s*+\(")
_METHOD = re.compile(r"[.:]([a-z_]+)")
_OPENS_TO_WRITE = re.compile(r"""['"](?:[wax]b?\+?|r\+)['"]|['"]>""")
_DELETES, _WRITES = set_of(table.DELETES), set_of(table.WRITES)
_REACHES_FURTHER = set_of(table.REACHES_FURTHER)
_TOP_FOLDERS = set_of(files.TOP_FOLDERS)
_RUN_BACKTICKS = set_of("perl ruby php julia")
_EVERYDAY_CALLS = set_of("push remove apply flush load_data")
_LONGEST_PLAIN = 32 * 1024


def language_of(name: str) -> str | None:
    language = name.rstrip("0123456789.")
    return language if language in table.INTERPRETERS or language in _OTHERS else None


def examine_interpreter(language: str, words: Sequence[str], findings: Findings, at: int) -> None:
    findings.code += words or [""]
    script = next((word for word in words if not word.startswith("-")), "")
    modules = [after for word, after in pairwise(words) if re.fullmatch(r"-\w*m", word)]
    modules += [word.partition("m")[2] for word in words if re.match(r"-[A-Zbdqsuv]*m.", word)]
    if any(map(is_own_program, modules)) or (not modules and _RUNS_OWN_SOURCE.search(script)):
        findings.caught(RUNS_CHIPS)
    if not all(map(is_literal, modules)):
        findings.doubt("the module's name is only known when it runs")
    options, inline = table.INTERPRETERS.get(language, ("", ""))
    found = options_of(options).split(words, options_first=True)
    code, operands = found.values(*inline.split()), found.operands
    if not options or not found.all_known:
        findings.handled += words
    elif code or (operands[:1] in ([], ["-"]) and not found.has("--test")):
        findings.handled += operands
        findings.written += operands if found.has("-i") else []
        findings.is_routine = findings.works_here = True
        if not code and findings.has_unseen_input:
            findings.unusual("runs code that is piped to it")
        _examine_inline(language, "\n".join(code or findings.input_text), findings)
    else:
        own = len(words) - len(operands)
        findings.handled += words[:own]
        examine_script(operands or ["."], findings, at + 1 + own, stem=own + 2)


def _examine_inline(language: str, code: str, findings: Findings) -> None:
    """The code is not read, so any word that could reach past the project's own is enough."""
    names = set(_IDENTIFIER.findall(_QUOTED_FILE.sub("", code[:_LONGEST_PLAIN])))
    has_backticks = language in _RUN_BACKTICKS and re.search(r"`|%x|\|['\"]", code)
    called = set(_CALLED.findall(code))
    if language == "ruby":  # It calls without brackets.
        called |= names.intersection(_METHOD.findall(code))
    if names & _DELETES or ("remove" in names and names & {"os", "fs", "file"}):
        findings.risk("destructive", f"runs code that {DELETES}")
    elif plainly_changes(code):
        findings.risk("destructive", "may change or delete data")
    elif names & _REACHES_FURTHER or has_backticks or len(code) > _LONGEST_PLAIN:
        findings.unusual("runs code that may start programs, or reach beyond the project")
    elif code.startswith(UNKNOWN):
        findings.unusual("runs code that is only known when it runs")
    elif any(map(alarm_in, called - _EVERYDAY_CALLS)):
        findings.unusual("runs code whose names say that it deletes or publishes")
    if names & _WRITES or _OPENS_TO_WRITE.search(code):
        findings.written += _paths_in(code)


def _paths_in(code: str) -> list[str]:
    """`/orders` is more likely a route than a file."""
    quoted = _QUOTED_PATH.findall(code)[:200]
    return [path for path in quoted if path[0] != "/" or path.lower().split("/")[1] in _TOP_FOLDERS]


def note_code(code: str, findings: Findings) -> None:
    """A program in another language is not read, but what it plainly mentions counts."""
    findings.caught(guard_code(code))
    findings.handled += _paths_in(code)
    if _STARTS_PROGRAMS.search(code):
        findings.suspects += re.findall(r"[\w./-]+", code)


def is_script_name(word: str) -> bool:
    return program_name(word).endswith((".py", ".sh", ".js", ".mjs", ".cjs", ".ts", ".rb"))
