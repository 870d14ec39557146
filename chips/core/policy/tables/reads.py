"""The programs that only read, and the forms in which they do."""

from typing import Literal

from attrs import frozen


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
        "echo true false : pwd whoami id groups uname nproc uptime free sleep seq expr tr tty"
        " basename dirname which type locale getconf cal sw_vers lscpu lsb_release pgrep uuidgen",
        Form(any_option=True, operands="text"),
    ),
    **_each(
        "cat tac nl rev od hexdump strings fold fmt expand unexpand paste join comm cmp column",
        Form(any_option=True),
    ),
    **_each(
        "stat readlink realpath df wc cksum md5sum sha1sum sha256sum sha512sum shasum b2sum"
        " md5",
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
    "bat": Form("-pnA -lr= --plain --number --language= --line-range= --style= --color="),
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
    "arch": Form(operands="text", most=0),
    "zcat": Form(),
    "zipinfo": Form("-1", operands="names"),
}  # fmt: skip
_PIP = Form("-vf --format= --files --editable --not-required --outdated", operands="text")
_NPM = Form("-agp --all --depth= --json --global --omit= --long --parseable", operands="text")
BARE = Form(operands="text", most=0)
# These programs read only when their arguments start so.
STARTS = {
    "pip|pip3 list|show|freeze|check, uv pip list|show|freeze|tree": _PIP,
    "npm|pnpm ls|list|root|prefix|explain|why": _NPM,
    "go version|env": Form(operands="text"),
    "npm run, java|javac -version, python|python3|pip|cargo|rustc -V": BARE,
    "node|npm|pnpm|ruby|php|gcc|clang|docker -v": BARE,
    "tar tf|tvf|tzf|tzvf|tvzf|-tf|-tvf|-tzf|-tzvf|-tvzf|-ztvf, unzip -l": Form(operands="names"),
}
