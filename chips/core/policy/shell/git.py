"""git: its own options, and which subcommands read or do routine work."""

import re
from collections.abc import Sequence

from chips.core.policy.shell.findings import TOP_LEVEL, Findings
from chips.core.policy.shell.options import Options, has_option
from chips.core.policy.shell.reads import arguments_in, note_paths
from chips.core.policy.shell.starts import Starts, entries_in
from chips.core.policy.shell.tasks import note_outputs
from chips.core.policy.tables import files
from chips.core.policy.tables import git as table
from chips.core.policy.words import PLAIN_NAME, STAR, UNKNOWN, is_literal, may_hide_option, set_of

_OWN_OPTIONS = Options(
    "-Cc= -P --no-pager --no-optional-locks --literal-pathspecs --git-dir= --work-tree= --version"
)
# Most other settings can name a program for git to run.
_HARMLESS_SETTING = re.compile(
    r"(?:user\.(?:name|email)|(?:color|advice)\.[\w.]+|init\.defaultbranch|(?:commit|tag)\.gpgsign"
    r"|core\.(?:quotepath|autocrlf|filemode|ignorecase|eol|abbrev|excludesfile)|pull\.(?:rebase|ff)"
    r"|merge\.conflictstyle|rerere\.enabled|gc\.auto|rebase\.auto(?:stash|squash)"
    r"|push\.(?:default|autosetupremote)|safe\.directory|diff\.(?:renames|noprefix))(?:=.*)?"
    r"|core\.pager=(?:cat)?|core\.editor=true",
    re.IGNORECASE,
)
_LISTS = ("-l", "--list", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at")
_ROUTINE = Starts(table.ROUTINE)
_SUBCOMMANDS = set_of(table.OTHERS) | {name.split()[0] for name in table.READS}
_SUBCOMMANDS |= {name for entry in entries_in(table.ROUTINE) for name in entry[1]}
_LOOKING, _DISCARDING = set_of(table.LOOKING), set_of(table.DISCARDING)
_FETCHING = set_of(table.FETCHING)
_REMOTE_NAME = re.compile(r"[\w.-]+")
_BRANCH_OPTIONS = Options("-bBt= --orphan=")
_TRANSFER_OPTIONS = Options("-o= --push-option= --server-option=")
_USUAL_FILES, _USUAL_FOLDERS = set_of(files.USUAL_FILES), set_of(files.USUAL_FOLDERS)
# No branch starts with a dot or a slash, and few end as a file's name does.
_LIKE_A_FILE = re.compile(r"^[./~:]|/\.|/$|[*?\x01\x02]|\.(?!x$)[A-Za-z]\w{0,9}$")
_RUNS_THE_REST = (("bisect", "run"), ("submodule", "foreach"))
_GROUPS = ("stash", "worktree", "remote", "submodule", "bisect", "lfs", "notes")


def examine_git(
    words: Sequence[str], findings: Findings, at: int, existing: Sequence[str] | None
) -> Sequence[str]:
    """Gives the arguments from the subcommand on, which is what rules look at.

    `existing` are the words that name files, if the agent's machine has said.
    """
    own = _OWN_OPTIONS.split(words, options_first=True)
    if not own.all_known or not all(map(_HARMLESS_SETTING.fullmatch, own.values("-c"))):
        findings.doubt("an option before git's subcommand could make it run another program")
    rest = own.operands
    findings.listed += own.values("-C", "--git-dir", "--work-tree")
    if not rest:
        findings.is_read = True
        return rest
    skipped = len(words) - len(rest)
    if rest[0] not in _SUBCOMMANDS:
        position = at + skipped + 1 if is_literal(rest[0]) else None
        findings.doubt("git may take that subcommand for an alias", position)
    has_verb = rest[0] in _GROUPS and rest[1:] and not rest[1].startswith("-")
    findings.stem = skipped + (3 if has_verb else 2)
    if own.has("--git-dir", "--work-tree") or not _examine_read(rest, findings):
        findings.is_routine = _ROUTINE.length("git", rest) is not None
        findings.works_here = rest[0] not in _LOOKING
        findings.discards_here = rest[0] in _DISCARDING and not own.has("--git-dir", "--work-tree")
        findings.handled += own.values("--git-dir", "--work-tree")
        _examine_change(rest, findings, at + skipped + 1)
        if rest[0] == "checkout":
            _examine_checkout(rest[1:], findings, at + skipped + 1, existing)
    return rest


def _examine_read(words: list[str], findings: Findings) -> bool:
    length = 2 if " ".join(words[:2]) in table.READS else 1
    name = " ".join(words[:length])
    if not (form := table.READS.get(name)) or " " in words[0]:
        return False
    found = arguments_in(form, words[length:])
    if found is None:
        return False
    if found.operands and (
        (name in ("branch", "tag") and not found.has(*_LISTS))
        or (name == "reflog" and found.operands[0] != "HEAD")
        or (name == "config" and "." not in found.operands[0] and not found.has("--get-regexp"))
    ):
        return False
    found.operands = [word for word in found.operands if not word.startswith((":!", ":(exclude"))]
    if name == "check-ignore":
        found.operands = []
    note_paths(form, found, findings)
    if name in ("diff", "grep"):
        # Given a path outside the repository, diff compares whole folders.
        findings.searched += [
            path for path in found.operands if path.startswith(("/", "~", "..", UNKNOWN))
        ]
    if name == "ls-files" or (name == "diff" and found.has("--name-only")):
        findings.prints = STAR if not found.has("--format", "--pretty") else findings.prints
    elif words == ["rev-parse", "--show-toplevel"]:
        findings.prints = TOP_LEVEL
    elif words == ["branch", "--show-current"] or (
        name in ("merge-base", "rev-parse", "rev-list", "describe")
        and {option for option, _ in found.options}
        <= {"--short", "--abbrev-ref", "--tags", "--abbrev"}
        and all(re.fullmatch(r"[\w@][\w/@{}~^-]*", word) for word in found.operands)
    ):
        findings.prints = PLAIN_NAME
    return True


def _examine_change(words: list[str], findings: Findings, at: int) -> None:
    """The subcommand stands at `at`."""
    name, arguments = words[0], words[1:]
    after_message = [False, *(word in ("-m", "-am", "--message") for word in arguments)]
    named = [word for word, skip in zip(arguments, after_message, strict=False) if not skip]
    operands = [word for word in named if not word.startswith("-")]
    findings.handled += named
    if tuple(words[:2]) in _RUNS_THE_REST:
        findings.scripts.append(" ".join(word for word in words[2:] if word != "--recursive"))
    elif name == "config":
        findings.stem = None
        if not _HARMLESS_SETTING.fullmatch(operands[0] if operands else ""):
            findings.doubt("that git setting could make later commands run another program")
        elif has_option(arguments, "--global --system --file -f"):
            findings.unusual("changes git's settings outside the project")
    elif name.startswith("filter-"):
        findings.code += arguments
    elif name == "push" or name in _FETCHING:
        _examine_transfer(words, findings, at)
    elif name in ("mv", "rm"):
        findings.written += operands
    elif name not in ("commit", "grep"):
        note_outputs(named, findings)
    options = {word for word in named if may_hide_option(word) or word.startswith("-")}
    if (name, options - {"-r", "-q", "--"}) in (("restore", {"--staged"}), ("rm", {"--cached"})):
        findings.written.clear()
        findings.excused = ("destructive",)  # They change the index, and no file.
    if any("ext::" in word for word in words):
        findings.doubt("an ext:: address runs a command")


def _examine_transfer(words: list[str], findings: Findings, at: int) -> None:
    operands = _TRANSFER_OPTIONS.split(words[1:]).operands
    remote = operands[0] if operands and not operands[0].isdecimal() else "origin"
    is_known = all(map(_REMOTE_NAME.fullmatch, findings.spellings(remote)))
    if words[0] != "push":
        if any(word.startswith("+") for word in words) or has_option(words, "-f --force"):
            findings.risk("destructive", "may overwrite a branch")
        if "--prune-tags" in words:  # In the table, `--prune` would be taken as short for it.
            findings.risk("destructive", "deletes tags")
        findings.excused = ("external",) if is_known and findings.is_routine else ()
        return
    if not is_known or has_option(words, "--repo"):
        findings.risk(
            "external",
            "pushes to an address of its own",
            at + words.index(remote) if remote in words else None,
        )
    marks = {word[:1] for word in words}
    if marks & {"+", ":"}:
        findings.risk("destructive", "overwrites or deletes what was pushed")
    if "+" in marks or has_option(words, "--mirror"):
        findings.implied += ("--force",)
    if ":" in marks or has_option(words, "-d --delete --mirror --prune"):
        findings.implied += ("--delete", "-d")
    if has_option(words, "--force-with-lease"):
        findings.implied += (UNKNOWN,)  # A rule on `--force` may or may not mean it.


def _examine_checkout(
    words: list[str], findings: Findings, at: int, existing: Sequence[str] | None
) -> None:
    """Given a file where a branch might be, it throws away the changes to that file."""
    found = _BRANCH_OPTIONS.split(words)
    if "--" in words:
        findings.risk("destructive", "discards work", at + 1 + words.index("--"))
    elif has_option(words, "--ours --theirs --pathspec-from-file") or len(found.operands) > 1:
        findings.risk("destructive", "discards work", at + len(words))
    elif found.operands and not found.has("-b", "-B", "--orphan", "--detach"):
        word = found.operands[0]
        if any(_may_be_a_file(each, existing) for each in findings.spellings(word)):
            findings.risk("destructive", "discards work", at + 1 + words.index(word))


def _may_be_a_file(word: str, existing: Sequence[str] | None) -> bool:
    if word == PLAIN_NAME:
        return False
    # A file that was deleted can still be checked out, so its looks count as well.
    if UNKNOWN in word or _LIKE_A_FILE.search(word):
        return True
    if existing is not None:
        return word in existing
    return word.lower() in _USUAL_FILES or word.partition("/")[0] in _USUAL_FOLDERS
