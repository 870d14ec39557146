"""The programs that only read, and the forms in which they do."""

import re
from collections.abc import Sequence
from itertools import product
from typing import Literal

from attrs import frozen

from chips.core.policy.shell.findings import Findings
from chips.core.policy.shell.options import Arguments, Options, options_of
from chips.core.policy.words import (
    NUMBER,
    PLAIN_NAME,
    SPLIT,
    STAR,
    UNKNOWN,
    is_glob,
    is_literal,
    set_of,
)


@frozen
class Form:
    options: str = ""
    # True when no option of the program can write or run anything, so only values need listing.
    any_option: bool = False
    operands: Literal["text", "names", "contents"] = "contents"
    most: int | None = None  # a further operand would be written to, or would set something
    pattern: tuple[str, ...] | None = None  # the first operand is one, unless these options give it
    descends: bool | tuple[str, ...] = False  # always, or with these options


def _each(names: str, form: Form) -> dict[str, Form]:
    return dict.fromkeys(names.split(), form)


_GREP = Form(
    "-# -efmABCdD= --regexp= --file= --include= --exclude= --exclude-dir= --max-count= --context="
    " --after-context= --before-context= --directories= --label= --binary-files= --exclude-from="
    " -EFGPiyvwxcLloqsbHhnTZzaIrRUu --extended-regexp --fixed-strings --perl-regexp --ignore-case"
    " --invert-match --word-regexp --line-regexp --count --color --colour --files-with-matches"
    " --files-without-match --only-matching --quiet --silent --no-messages --with-filename"
    " --no-filename --line-number --null --text --recursive --line-buffered",
    any_option=True,
    pattern=("-e", "-f", "--regexp", "--file"),
    descends=("-r", "-R", "-d", "--recursive", "--directories"),
)
_RIPGREP = Form(
    "-efgtTmABCMjrdE= -abcFHhIiLlNnoPpqSsUuvwx0. --regexp= --file= --glob= --iglob= --type="
    " --type-not= --type-add= --max-count= --context= --after-context= --before-context= --color="
    " --max-columns= --max-depth= --max-filesize= --replace= --sort= --sortr= --threads= --files"
    " --hidden --no-ignore --no-ignore-vcs --line-number --no-line-number --heading --no-heading"
    " --ignore-case --smart-case --case-sensitive --fixed-strings --word-regexp --invert-match"
    " --count --count-matches --files-with-matches --files-without-match --only-matching --json"
    " --multiline --multiline-dotall --pcre2 --with-filename --no-filename --column --vimgrep"
    " --stats --trim --quiet --null --text --follow --no-messages --pretty --type-list --passthru"
    " --no-config --crlf --binary --line-regexp --max-columns-preview --no-ignore-parent"
    " --unrestricted --byte-offset --include-zero --encoding= --engine= --glob-case-insensitive",
    pattern=("-e", "-f", "--regexp", "--file", "--files"),
    descends=True,
)
FORMS: dict[str, Form] = {
    **_each(
        "echo true false : pwd whoami id groups uname arch nproc uptime free sleep seq expr tr tty"
        " basename dirname which type locale getconf cal sw_vers lscpu lsb_release pgrep",
        Form(any_option=True, operands="text"),
    ),
    **_each(
        "cat tac nl rev od hexdump strings fold fmt expand unexpand paste join comm cmp column",
        Form(any_option=True),
    ),
    **_each(
        "stat readlink realpath df wc cksum md5sum sha1sum sha256sum sha512sum shasum b2sum",
        Form(any_option=True, operands="names"),
    ),
    **_each("head tail", Form("-# -nc=", any_option=True)),
    **_each("grep egrep fgrep", _GREP),
    **_each("fd fdfind", Form(
        "-HIisgFalLp0u1 -etdES= --hidden --no-ignore --glob --extension= --type= --max-depth="
        " --exclude= --full-path --absolute-path --color=",
        operands="names", pattern=(), descends=True,
    )),
    "rg": _RIPGREP,
    "cut": Form("-dfcb=", any_option=True),
    "ls": Form("-I= --ignore=", any_option=True, operands="names", descends=("-R", "--recursive")),
    "du": Form("-d= --exclude=", any_option=True, operands="names", descends=True),
    "tree": Form(
        "-adfFhiplsugDrtCnJ -LIP= --dirsfirst --noreport --prune --gitignore --du --charset="
        " --filelimit=",
        operands="names", descends=True,
    ),
    "diff": Form(
        "-uqsrNwbBiyacEZp -UCWxI= --brief --recursive --unified --color --side-by-side --exclude="
        " --suppress-common-lines --ignore-all-space --strip-trailing-cr --new-file --label=",
        descends=("-r", "--recursive"),
    ),
    "sort": Form(
        "-bdfghiMnrRsuVzcC -kt= --reverse --unique --numeric-sort --human-numeric-sort"
        " --version-sort --ignore-case --stable --key= --field-separator="
    ),
    "uniq": Form("-cdDuiz -fsw= --count --repeated --unique --ignore-case", most=1),
    "xxd": Form("-abeipu -lscg=", most=1),
    "base64": Form("-dD -w= --decode", most=1),
    "file": Form("-biILhk --brief --mime --mime-type --mime-encoding", operands="names"),
    "jq": Form(
        "-rjcnseSCMaR --raw-output --compact-output --null-input --slurp --exit-status --sort-keys"
        " --raw-input --tab --indent= --arg= --argjson=",
        pattern=(),
    ),
    "yq": Form("-rCMP -o= --output-format=", pattern=()),
    "date": Form("-uR -I~ -dr= --utc --iso-8601 --rfc-3339= --date=", operands="text", most=0),
    "hostname": Form("-sfiI", operands="text", most=0),
    "ps": Form(
        "-aAefFHlLwx -opuUC= --sort= --forest --no-headers --pid= --ppid=", operands="text", most=0
    ),
    "lsof": Form("-nPta -is~ -puc=", operands="names"),
    "ss": Form("-tulnpaxs46H", operands="text"),
    "netstat": Form("-tulnpaxrv46", operands="text"),
    "zcat": Form(),
    "zipinfo": Form("-1", operands="names"),
}  # fmt: skip
_PIP = Form("-vf --format= --files --editable --not-required", operands="text")
_NPM = Form("-agp --all --depth= --json --global --omit= --long --parseable", operands="text")
_DOCKER = Form("-aqt -n= --all --format= --filter= --tail= --since= --no-trunc", operands="text")
_BARE = Form(operands="text", most=0)


def _starts(listing: str, form: Form) -> dict[tuple[str, ...], Form]:
    """Commas part the entries, and | parts the choices for one word."""
    entries = ([word.split("|") for word in entry.split()] for entry in listing.split(","))
    return {start: form for entry in entries for start in product(*entry)}


# These programs read only when their arguments start so.
_STARTS = {
    **_starts("pip|pip3 list|show|freeze|check, uv pip list|show|freeze|tree", _PIP),
    **_starts("npm|pnpm ls|list|root|prefix|explain|why", _NPM),
    **_starts("docker|podman ps|images|version|info|logs, docker compose ps|logs|ls", _DOCKER),
    **_starts("docker volume|network|image|container ls, docker-compose ps|logs", _DOCKER),
    **_starts("go version|env, brew|conda list, systemctl status|is-active", Form(operands="text")),
    **_starts("npm run, java|javac -version, python|python3|pip|cargo|rustc -V", _BARE),
    **_starts("node|npm|pnpm|ruby|php|gcc|clang|docker -v", _BARE),
    **_starts("tar tf|tvf|tzf|tzvf|tvzf|-tf|-tvf|-tzf|-tzvf|-tvzf|-ztvf", Form(operands="names")),
    **_starts("unzip -l", Form(operands="names")),
}
# Operands that are harmless, though the form admits none.
_HARMLESS_OPERAND = {"date": re.compile(r"\+.*", re.DOTALL), "ps": re.compile("[auxwf]+")}
# tar takes `host:file` for a remote archive, and xxd has no clusters of options.
_MISREADS = {"tar": re.compile("[:\x01-\x05]"), "xxd": re.compile("^-[a-z]{2}")}
_FILTER_READS_MORE = re.compile(
    r"(?<![\w.\"])(?:env|strenv|envsubst|load\w*|import|include)\b|\bENV\b"
)
_TEXT_VALUES = set_of(
    "-e --regexp --exclude --exclude-dir --ignore -I -E -x --grep -S -G --format --pretty"
)
_PASSES_LINES_ON = {
    "sort": Options("-rufnVz"),
    "uniq": Options(""),
    "head": Options("-# -n="),
    "tail": Options("-# -n="),
    "grep": Options("-viEFwxz -e="),
}


def examine_reader(name: str, words: Sequence[str], findings: Findings, fed: str) -> bool:
    """False when this is not a form of the program that is known to read."""
    length = next((n for n in (2, 1) if (name, *words[:n]) in _STARTS and words[n - 1 :]), 0)
    form = _STARTS[name, *words[:length]] if length else FORMS.get(name)
    if form is None:
        return False
    words = words[length:]
    found = arguments_in(form, words, _HARMLESS_OPERAND.get(name))
    if found is None or (name in _MISREADS and any(map(_MISREADS[name].search, words))):
        return False
    findings.stem = 1 + length if form.any_option or (length and form is not _BARE) else None
    if name in ("jq", "yq") and any(
        UNKNOWN in word or _FILTER_READS_MORE.search(word) for word in found.operands
    ):
        findings.risk("credential", "may show the environment, which holds secrets")
    note_paths(form, found, findings)
    findings.prints = _prints(name, words, found, findings, fed)
    return True


def arguments_in(
    form: Form, words: Sequence[str], harmless: re.Pattern[str] | None = None
) -> Arguments | None:
    """None when the words do not fit the form."""
    # Some programs take even an option for an operand, once they have met one.
    options_first = form.most is not None and not harmless
    found = options_of(form.options).split(words, options_first=options_first)
    if harmless:
        found.operands = [word for word in found.operands if not harmless.fullmatch(word)]
    if form.most is not None and (
        len(found.operands) > form.most or not all(map(is_literal, found.operands))
    ):
        return None
    return found if form.any_option or found.all_known else None


def note_paths(form: Form, found: Arguments, findings: Findings) -> None:
    findings.is_read = True
    if form.operands == "text":
        return
    paths = found.operands
    # An unquoted glob or variable in the pattern's place may become a pattern and files too.
    certain = found.all_known and paths and SPLIT not in paths[0] and not is_glob(paths[0])
    has_pattern = form.pattern is not None and not found.has(*form.pattern)
    if has_pattern and certain:
        paths = paths[1:]
    (findings.shown if form.operands == "contents" else findings.listed).extend(paths)
    findings.listed += [
        value
        for name, value in found.options
        if value and name not in _TEXT_VALUES and not value.startswith("!")
    ]
    findings.shown += found.values("-f", "--file") if form.pattern else []
    if form.descends is True or (
        form.descends and (found.has(*form.descends) or _may_hide_recursion(found))
    ):
        alone = len(found.operands) <= has_pattern
        findings.searched += [*paths, "."] if alone else paths


def _may_hide_recursion(found: Arguments) -> bool:
    return any(
        name.startswith(("--rec", "--der", "--dir")) or not is_literal(name)
        for name, _ in found.options
    ) or any(word.startswith(UNKNOWN) for word in found.operands)


def _prints(name: str, words: Sequence[str], found: Arguments, findings: Findings, fed: str) -> str:
    """Following file names down a pipe is what lets `rg -l x | xargs head` be a read."""
    flags = {option for option, _ in found.options}
    if name == "pwd":
        return "."
    if name == "whoami":
        return PLAIN_NAME
    if name == "nproc" or (name == "seq" and all(word.isdecimal() for word in words)):
        return NUMBER
    if (name == "wc" and not found.operands) or (name == "date" and list(words) == ["+%s"]):
        return NUMBER
    lists_names = (
        (name == "ls" and flags <= {"-1", "-t", "-r", "-d", "-S"})
        or (name in ("fd", "fdfind") and "-l" not in flags)
        or (name in ("grep", "rg") and flags & {"-l", "--files", "--files-with-matches"})
    )
    if lists_names and not flags & {"--label", "-r" if name == "rg" else "--replace"}:
        return names_under(findings.searched or findings.listed or findings.shown)
    if name in _PASSES_LINES_ON and not findings.shown and not findings.searched:
        return fed if _PASSES_LINES_ON[name].split(words).all_known else UNKNOWN
    return UNKNOWN


def names_under(paths: Sequence[str]) -> str:
    """A word for any file that a listing of `paths` names."""
    if len(paths) == 1:
        return f"{paths[0]}/{STAR}"
    nearby = not any(
        path.startswith(("/", "~")) or ".." in path or UNKNOWN in path for path in paths
    )
    return STAR if nearby else UNKNOWN
