"""git: its own options, and the subcommands that only read."""

import re
from collections.abc import Sequence

from chips.core.policy.shell.findings import TOP_LEVEL, Findings
from chips.core.policy.shell.options import Options
from chips.core.policy.shell.reads import Form, arguments_in, note_paths
from chips.core.policy.words import PLAIN_NAME, STAR, UNKNOWN, is_literal, set_of

_OWN_OPTIONS = Options(
    "-Cc= -P --no-pager --no-optional-locks --literal-pathspecs --git-dir= --work-tree= --version"
)
# Most other settings can name a program for git to run.
_HARMLESS_SETTING = re.compile(
    r"(?:user\.(?:name|email)|(?:color|advice)\.[\w.]+|init\.defaultbranch|(?:commit|tag)\.gpgsign"
    r"|core\.(?:quotepath|autocrlf|filemode|ignorecase|eol|abbrev)|pull\.(?:rebase|ff)"
    r"|push\.(?:default|autosetupremote)|safe\.directory|diff\.(?:renames|noprefix))(?:=.*)?"
    r"|core\.pager=(?:cat)?|core\.editor=true",
    re.IGNORECASE,
)
_HISTORY = Form(
    "-# -pusbwzrtiEFPgmcRaW -UMCB~ -nSGL= --oneline --graph --decorate --no-decorate --all --stat"
    " --numstat --shortstat --dirstat --summary --compact-summary --name-only --name-status --raw"
    " --patch --no-patch --pretty --format --date= --since= --until= --after= --before= --author="
    " --committer= --grep= --max-count= --skip= --reverse --follow --first-parent --merges"
    " --no-merges --abbrev --abbrev-commit --color --no-color --cached --staged --unified --check"
    " --word-diff --color-words --color-moved --diff-filter= --find-renames --no-renames --quiet"
    " --exit-code --ignore-all-space --ignore-space-change --ignore-blank-lines --no-ext-diff"
    " --relative --branches --tags --remotes --left-right --cherry-pick --count --topo-order"
    " --date-order --ancestry-path --no-walk --merge-base --not --no-commit-id --function-context"
    " --patience --histogram --minimal --regexp-ignore-case --no-prefix --full-history --parents"
    " --simplify-by-decoration --submodule --stat-width= --root --binary --objects --no-index"
    " --ignore-cr-at-eol --ignore-space-at-eol --ignore-submodules --text --find-copies --cherry"
    " --cherry-mark --left-only --right-only --all-match --invert-grep --pickaxe-regex --source"
    " --extended-regexp --fixed-strings --diff-algorithm= --max-parents= --min-parents= --boundary"
    " --no-notes --no-abbrev-commit --walk-reflogs --relative-date --no-textconv --full-diff",
    operands="names",
)
_LISTING = (
    "--list --sort= --format= --contains --no-contains --merged --no-merged --points-at --color"
    " --no-color --column"
)
_ANY = Form(any_option=True, operands="names")
_READS = {
    **dict.fromkeys(["log", "show", "diff", "whatchanged", "rev-list", "diff-tree"], _HISTORY),
    **dict.fromkeys(["stash list", "stash show", "reflog", "reflog show"], _HISTORY),
    **dict.fromkeys(["status", "rev-parse", "ls-files", "ls-tree", "merge-base", "cherry"], _ANY),
    **dict.fromkeys(["show-ref", "for-each-ref", "name-rev", "count-objects", "version"], _ANY),
    **dict.fromkeys(["check-ignore", "check-attr", "describe", "worktree list"], _ANY),
    **dict.fromkeys(["submodule status", "remote get-url"], _ANY),
    "shortlog": Form("-# -snec --all --since= --no-merges --summary --numbered", operands="names"),
    "blame": Form("-wseltfnp -MC~ -L= --date= --porcelain --line-porcelain", operands="names"),
    **dict.fromkeys(["clean -n", "clean -nd", "clean -dn", "clean --dry-run"], Form("-dxX")),
    "cat-file": Form("-ptse", operands="names"),
    "grep": Form(
        "-# -nilLwvcEFPIhHoqpWz -eABCm= --cached --line-number --ignore-case --name-only --count"
        " --files-with-matches --heading --break --color --and --or --not --untracked",
        pattern=("-e",),
    ),
    "remote": Form("-v --verbose", most=0),
    "symbolic-ref": Form("-q --short --quiet", most=1),
    "branch": Form(f"-arvl --all --remotes --verbose --show-current {_LISTING}", operands="text"),
    "tag": Form(f"-l -n~ {_LISTING}", operands="text"),
    "config": Form(
        "-l --list --get --get-all --get-regexp --global --local --system --show-origin --bool",
        operands="text",
        most=1,
    ),
}
_LISTS = ("-l", "--list", "--contains", "--no-contains", "--merged", "--no-merged", "--points-at")
# Any other word may be an alias, which can run anything.
_SUBCOMMANDS = set_of(
    """add am apply archive bisect bundle checkout cherry-pick clean clone commit commit-tree
    credential diff-files diff-index fetch filter-branch filter-repo format-patch fsck gc
    hash-object help init lfs ls-remote merge merge-file merge-tree mv notes prune pull push
    range-diff read-tree rebase repack replace rerere reset restore revert rm send-email
    send-pack show-branch sparse-checkout stash submodule switch update-index update-ref var
    verify-commit verify-tag worktree write-tree"""
) | {name.split()[0] for name in _READS}
_RUNS_THE_REST = (("bisect", "run"), ("submodule", "foreach"))
_GROUPS = ("stash", "worktree", "remote", "submodule", "bisect", "lfs", "notes")


def examine_git(words: Sequence[str], findings: Findings, at: int) -> Sequence[str]:
    """Gives the arguments from the subcommand on, which is what rules look at."""
    own = _OWN_OPTIONS.split(words, options_first=True)
    if not own.all_known or not all(map(_HARMLESS_SETTING.fullmatch, own.values("-c"))):
        findings.doubt("an option before git's subcommand could make it run another program")
    rest = own.operands
    findings.listed += own.values("-C", "--git-dir", "--work-tree")
    if not rest:
        findings.is_read = True
        return rest
    if rest[0] not in _SUBCOMMANDS:
        position = at + len(words) - len(rest) + 1 if is_literal(rest[0]) else None
        findings.doubt("git may take that subcommand for an alias", position)
    if not own.options:
        findings.stem = 3 if rest[0] in _GROUPS and rest[1:] else 2
    if own.has("--git-dir", "--work-tree") or not _examine_read(rest, findings):
        _examine_change(rest, findings)
    return rest


def _examine_read(words: list[str], findings: Findings) -> bool:
    length = 2 if " ".join(words[:2]) in _READS else 1
    name = " ".join(words[:length])
    if not (form := _READS.get(name)) or " " in words[0]:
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


def _examine_change(words: list[str], findings: Findings) -> None:
    after_message = [False, *(word in ("-m", "-am", "--message") for word in words)]
    findings.handled += [word for word, skip in zip(words, after_message, strict=False) if not skip]
    if tuple(words[:2]) in _RUNS_THE_REST:
        findings.scripts.append(" ".join(word for word in words[2:] if word != "--recursive"))
    elif words[0] == "config":
        findings.stem = None
        key = next((word for word in words[1:] if not word.startswith("-")), "")
        if not _HARMLESS_SETTING.fullmatch(key):
            findings.doubt("that git setting could make later commands run another program")
    elif words[0].startswith("filter-"):
        findings.code += words[1:]
    elif words[0] == "push" and any(word.startswith(("+", ":")) for word in words):
        findings.risk("destructive", "overwrites or deletes what was pushed")
    if any("ext::" in word for word in words):
        findings.doubt("an ext:: address runs a command")
