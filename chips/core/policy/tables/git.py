"""git's subcommands."""

from chips.core.policy.tables.reads import Form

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
READS = {
    **dict.fromkeys(["log", "show", "diff", "whatchanged", "rev-list", "diff-tree"], _HISTORY),
    **dict.fromkeys(["diff-index", "diff-files", "range-diff"], _HISTORY),
    **dict.fromkeys(["stash list", "stash show", "reflog", "reflog show"], _HISTORY),
    **dict.fromkeys(["status", "rev-parse", "ls-files", "ls-tree", "merge-base", "cherry"], _ANY),
    **dict.fromkeys(["show-ref", "for-each-ref", "name-rev", "count-objects", "version"], _ANY),
    **dict.fromkeys(
        ["check-ignore", "check-attr", "describe", "verify-pack", "worktree list"], _ANY
    ),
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

# Local work, and fetching from a remote that the repository already has. `risks` still wins.
ROUTINE = """
    git add|am|apply|archive|bisect|branch|checkout|cherry-pick|commit|commit-tree|config|fetch,
    git format-patch|fsck|gc|hash-object|help|init|ls-remote|merge|merge-file|merge-tree|mv|notes,
    git pull|read-tree|rebase|repack|rerere|reset|restore|revert|rm|show-branch|sparse-checkout,
    git stash|switch|tag|update-index|var|verify-commit|verify-tag|worktree|write-tree,
    git log|show|diff|grep|blame|shortlog|rev-list|diff-tree|diff-index|cat-file|range-diff,
    git remote show|update|prune, git submodule init|sync, git lfs ls-files|status|track
"""
# They change no repository, whatever their options, so they may run in any.
LOOKING = "log show blame shortlog rev-list cat-file fsck"
# They throw away only the files of the checkout that they run in, which may be scratch.
DISCARDING = "checkout clean reset restore rm switch"
FETCHING = "fetch pull ls-remote remote"
# With those above, these are all that git has. Any other word may be an alias, and run anything.
OTHERS = """
    bundle clean clone credential filter-branch filter-repo maintenance prune push replace
    send-email send-pack update-ref
"""
