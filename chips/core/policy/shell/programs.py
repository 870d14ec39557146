"""What one program does with its arguments, once any wrappers are off."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from chips.core.policy.guard import RUNS_CHIPS, is_own_program
from chips.core.policy.shell.builtins import BUILTINS, examine_builtin
from chips.core.policy.shell.findings import Findings
from chips.core.policy.shell.git import examine_git
from chips.core.policy.shell.languages import examine_awk, examine_find, examine_sed
from chips.core.policy.shell.options import Options
from chips.core.policy.shell.reads import FORMS, examine_reader
from chips.core.policy.shell.risks import is_listed, note_risks
from chips.core.policy.words import UNKNOWN, is_literal, program_name, set_of

_SHELLS = set_of("bash sh dash ash zsh ksh mksh rbash")
_OTHER_SHELLS = set_of("fish csh tcsh nu pwsh powershell cmd at batch")
_SHELL_OPTIONS = Options("-ceuxvln -o= --login --noprofile --norc")
_BASH_ONLY = re.compile(r"\$'|&>|\[\[|\(\(|\{|=\(")
INTERPRETER = re.compile(
    r"(?:python|pypy|perl|ruby|php|lua)[0-9.]*|node|nodejs|deno|tsx|ts-node|rscript|julia"
    r"|osascript|sqlite3|ipython|expect|tclsh|ed|ex|vi|vim|nvim|emacs|gdb"
)
_STARTS_PROGRAMS = re.compile(r"system|subprocess|popen|exec|spawn|shell|`|qx|%x|!", re.IGNORECASE)
# Their operands are files or names, and never a command to run.
_TAKES_FILES = set_of(
    """touch mkdir cp mv ln chmod tee install patch mktemp zip unzip gzip gunzip tar kill pytest
    ruff mypy pyright black isort flake8 pylint tsc eslint prettier jest vitest mocha rspec
    rubocop gofmt rustfmt shellcheck gcc g++ cc clang rustc javac cloc tokei"""
)
_TAKES_SUBCOMMANDS = set_of(
    """npm pnpm yarn bun pip pip3 uv poetry cargo go make just mvn gradle dotnet docker podman gem
    bundle composer cmake swift terraform brew"""
)
_HAS_VERSION = _TAKES_FILES | _TAKES_SUBCOMMANDS | _SHELLS | {"java", "psql", "gh", "curl", "npx"}
_GROUPS = set_of("run run-script compose mod pip tool workspace")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
# Words after these may be a command, run here or somewhere else.
_HANDS_ON = set_of("ssh su runuser pkexec run0 nsenter")
_HANDING_VERBS = set_of("exec run x dlx")
# Options whose value is a command.
_RUNNING_OPTIONS = {
    "git": ("--exec", "--upload-pack", "--receive-pack", "--open-files-in-pager", "--extcmd"),
    "git rebase": ("-x",),
    "git grep": ("-O",),
    "git clone": ("-u", "-c", "--config"),
    "tar": ("--to-command", "--use-compress-program", "--checkpoint-action", "--rsh-command", "-I"),
    "rg": ("--pre", "--hostname-bin"),
    "sort": ("--compress-program",),
    "rsync": ("-e", "--rsh"),
    "zip": ("-TT", "--unzip-command"),
    "install": ("--strip-program",),
    "go": ("-exec", "-toolexec"),
    "make": ("--eval",),
    "su": ("-c", "--command"),
    "script": ("-c", "--command"),
    "npx": ("-c", "--call"),
    "npm": ("-c", "--call", "--script-shell"),
}
_COPIES_FOLDERS = set_of("cp tar zip 7z rsync scp")
_OWN_COMMAND = re.compile(r"(?:^|/bin/)chips(?:\.cli[\w.]*)?$")
_RUNS_OWN_SOURCE = re.compile(r"(?:^|/)chips(?:/|/__main__\.py|/cli/\w+\.py)?$")


def examine_program(
    name: str, words: list[str], findings: Findings, at: int, fed: str
) -> Sequence[str]:
    """Gives the arguments as a deny rule should see them. `at` is where the program stands."""
    arguments: Sequence[str] = words
    if words in (["--version"], ["--help"]) and _only_answers(name):
        findings.is_read = True
        return words
    if examine_reader(name, words, findings, fed):
        return words
    if name in BUILTINS:
        examine_builtin(name, words, findings, at)
    elif name == "git":
        arguments = examine_git(words, findings, at)
    elif name.startswith("git-"):  # git-core/git-push is `git push`
        findings.commands.append(["git", name.removeprefix("git-"), *words])
    elif name in ("sed", "gsed"):
        examine_sed(words, findings)
    elif name in ("awk", "gawk", "mawk", "nawk"):
        examine_awk(words, findings)
    elif name == "find":
        examine_find(words, findings)
    elif name in _SHELLS:
        _examine_shell(name, words, findings)
    elif name in _OTHER_SHELLS:
        findings.doubt(f"Chips does not read what {name} runs")
        suspect(words, findings)
    elif INTERPRETER.fullmatch(name):
        _examine_interpreter(words, findings)
    else:
        _examine_other(name, words, findings)
    if not findings.is_read:
        note_risks(name, arguments, findings, at + len(words) - len(arguments))
        note_running_options(name, arguments, findings)
    return arguments


def _only_answers(name: str) -> bool:
    known = name in _HAS_VERSION or name in FORMS or bool(INTERPRETER.fullmatch(name))
    return known and name not in ("yarn", "gradle", "mvn")  # a project can choose what these run


def _examine_shell(name: str, words: list[str], findings: Findings) -> None:
    found = _SHELL_OPTIONS.split(words, options_first=True)
    if not found.all_known or set(found.values("-o")) - {"pipefail", "errexit", "nounset"}:
        findings.doubt(f"{name} has an option that Chips does not know")
        suspect(words, findings)
    if not found.operands or found.operands[0].startswith(("-", "+")):
        findings.runs_input = True
    elif found.has("-c"):
        findings.is_read = True  # its script is judged part by part
        findings.scripts.append(found.operands[0])
        findings.listed += found.operands[1:]
        if name != "bash" and _BASH_ONLY.search(found.operands[0].replace("${", "")):
            findings.doubt(f"{name} may read this script differently from bash")
    else:
        findings.runs_file = found.operands[0]
        findings.handled += found.operands
        findings.caught(RUNS_CHIPS if is_own_program(program_name(findings.runs_file)) else None)


def _examine_interpreter(words: list[str], findings: Findings) -> None:
    findings.handled += words
    findings.code += words or [""]
    script = next((word for word in words if not word.startswith("-")), "")
    modules = [after for word, after in pairwise(words) if re.fullmatch(r"-\w*m", word)]
    modules += [word.partition("m")[2] for word in words if re.match(r"-[A-Zbdqsuv]*m.", word)]
    if any(map(is_own_program, modules)) or (not modules and _RUNS_OWN_SOURCE.search(script)):
        findings.caught(RUNS_CHIPS)
    if not all(map(is_literal, modules)):
        findings.doubt("the module's name is only known when it runs")


def note_code(code: str, findings: Findings) -> None:
    """A program in another language is not read, but what it plainly mentions counts."""
    findings.handled += re.findall(r"""['"]([~./\w-]{1,200})['"]""", code)[:200]
    if _STARTS_PROGRAMS.search(code):
        findings.suspects += re.findall(r"[\w./-]+", code)


def _examine_other(name: str, words: list[str], findings: Findings) -> None:
    findings.handled += words
    findings.copies = name in _COPIES_FOLDERS
    if name in _TAKES_FILES:
        findings.stem = 1
    elif words and _SUBCOMMAND.fullmatch(words[0]) and name not in FORMS:
        findings.stem = 3 if words[0] in _GROUPS else 2
    familiar = name in _TAKES_FILES or name in _TAKES_SUBCOMMANDS or is_listed(name)
    own = takewhile("--".__ne__, words)
    runs_script = name in ("npm", "cargo", "go") and "run" in words[:1]
    if name in ("fd", "fdfind") or name in _HANDS_ON or not (familiar or name in FORMS):
        suspect([*words, *findings.input_text], findings)
    elif name not in _TAKES_FILES and not runs_script and not _HANDING_VERBS.isdisjoint(own):
        suspect(words, findings)
        findings.stem = None


def suspect(words: Sequence[str], findings: Findings) -> None:
    """Any of these words may be a command that the program goes on to run."""
    found = [piece for word in words for piece in re.split(r"""[\s;&|()`'"=]+""", word) if piece]
    findings.suspects += found
    if any(map(_OWN_COMMAND.search, found[:-1])):
        findings.caught("may run Chips's own command")


def note_running_options(name: str, words: Sequence[str], findings: Findings) -> None:
    options = _RUNNING_OPTIONS.get(name, ())
    options += _RUNNING_OPTIONS.get(" ".join([name, *words[:1]]), ()) if name == "git" else ()
    for word, after in pairwise([*words, UNKNOWN]) if options else ():
        given, equals, value = word.partition("=")
        for option in options:
            if given == option or (len(given) > 3 and given[1] == "-" and option.startswith(given)):
                findings.scripts.append(value.removeprefix("exec=") if equals else after)
            elif len(option) == 2 and re.match(rf"-[a-zA-Z]*{option[1]}", word):
                findings.scripts.append(word.partition(option[1])[2] or after)
            else:
                continue
            findings.stem = None
