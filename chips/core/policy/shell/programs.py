"""What one program does with its arguments, once any wrappers are off."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from chips.core.policy.guard import RUNS_CHIPS, is_own_program
from chips.core.policy.shell.builtins import BUILTINS, study_builtin
from chips.core.policy.shell.git import study_git
from chips.core.policy.shell.languages import study_awk, study_find, study_sed
from chips.core.policy.shell.options import Options
from chips.core.policy.shell.reads import FORMS, study_reader
from chips.core.policy.shell.risks import is_listed, note_risks
from chips.core.policy.shell.study import Study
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


def study_program(name: str, words: list[str], study: Study, at: int, fed: str) -> Sequence[str]:
    """Gives the arguments as a deny rule should see them. `at` is where the program stands."""
    arguments: Sequence[str] = words
    if words in (["--version"], ["--help"]) and _only_answers(name):
        study.is_read = True
        return words
    if study_reader(name, words, study, fed):
        return words
    if name in BUILTINS:
        study_builtin(name, words, study, at)
    elif name == "git":
        arguments = study_git(words, study, at)
    elif name.startswith("git-"):  # git-core/git-push is `git push`
        study.commands.append(["git", name.removeprefix("git-"), *words])
    elif name in ("sed", "gsed"):
        study_sed(words, study)
    elif name in ("awk", "gawk", "mawk", "nawk"):
        study_awk(words, study)
    elif name == "find":
        study_find(words, study)
    elif name in _SHELLS:
        _study_shell(name, words, study)
    elif name in _OTHER_SHELLS:
        study.doubt(f"Chips does not read what {name} runs")
        suspect(words, study)
    elif INTERPRETER.fullmatch(name):
        _study_interpreter(words, study)
    else:
        _study_other(name, words, study)
    if not study.is_read:
        note_risks(name, arguments, study, at + len(words) - len(arguments))
        note_running_options(name, arguments, study)
    return arguments


def _only_answers(name: str) -> bool:
    known = name in _HAS_VERSION or name in FORMS or bool(INTERPRETER.fullmatch(name))
    return known and name not in ("yarn", "gradle", "mvn")  # a project can choose what these run


def _study_shell(name: str, words: list[str], study: Study) -> None:
    found = _SHELL_OPTIONS.split(words, options_first=True)
    if not found.all_known or set(found.values("-o")) - {"pipefail", "errexit", "nounset"}:
        study.doubt(f"{name} has an option that Chips does not know")
        suspect(words, study)
    if not found.operands or found.operands[0].startswith(("-", "+")):
        study.runs_input = True
    elif found.has("-c"):
        study.is_read = True  # its script is judged part by part
        study.scripts.append(found.operands[0])
        study.listed += found.operands[1:]
        if name != "bash" and _BASH_ONLY.search(found.operands[0].replace("${", "")):
            study.doubt(f"{name} may read this script differently from bash")
    else:
        study.runs_file = found.operands[0]
        study.handled += found.operands
        study.caught(RUNS_CHIPS if is_own_program(program_name(study.runs_file)) else None)


def _study_interpreter(words: list[str], study: Study) -> None:
    study.handled += words
    study.code += words or [""]
    script = next((word for word in words if not word.startswith("-")), "")
    modules = [after for word, after in pairwise(words) if re.fullmatch(r"-\w*m", word)]
    modules += [word.partition("m")[2] for word in words if re.match(r"-[A-Zbdqsuv]*m.", word)]
    if any(map(is_own_program, modules)) or (not modules and _RUNS_OWN_SOURCE.search(script)):
        study.caught(RUNS_CHIPS)
    if not all(map(is_literal, modules)):
        study.doubt("the module's name is only known when it runs")


def note_code(code: str, study: Study) -> None:
    """A program in another language is not read, but what it plainly mentions counts."""
    study.handled += re.findall(r"""['"]([~./\w-]{1,200})['"]""", code)[:200]
    if _STARTS_PROGRAMS.search(code):
        study.suspects += re.findall(r"[\w./-]+", code)


def _study_other(name: str, words: list[str], study: Study) -> None:
    study.handled += words
    study.copies = name in _COPIES_FOLDERS
    if name in _TAKES_FILES:
        study.habit = 1
    elif words and _SUBCOMMAND.fullmatch(words[0]) and name not in FORMS:
        study.habit = 3 if words[0] in _GROUPS else 2
    familiar = name in _TAKES_FILES or name in _TAKES_SUBCOMMANDS or is_listed(name)
    own = takewhile("--".__ne__, words)
    runs_script = name in ("npm", "cargo", "go") and "run" in words[:1]
    if name in ("fd", "fdfind") or name in _HANDS_ON or not (familiar or name in FORMS):
        suspect([*words, *study.input_text], study)
    elif name not in _TAKES_FILES and not runs_script and not _HANDING_VERBS.isdisjoint(own):
        suspect(words, study)
        study.habit = None


def suspect(words: Sequence[str], study: Study) -> None:
    """Any of these words may be a command that the program goes on to run."""
    found = [piece for word in words for piece in re.split(r"""[\s;&|()`'"=]+""", word) if piece]
    study.suspects += found
    if any(map(_OWN_COMMAND.search, found[:-1])):
        study.caught("may run Chips's own command")


def note_running_options(name: str, words: Sequence[str], study: Study) -> None:
    options = _RUNNING_OPTIONS.get(name, ())
    options += _RUNNING_OPTIONS.get(" ".join([name, *words[:1]]), ()) if name == "git" else ()
    for word, after in pairwise([*words, UNKNOWN]) if options else ():
        given, equals, value = word.partition("=")
        for option in options:
            if given == option or (len(given) > 3 and given[1] == "-" and option.startswith(given)):
                study.scripts.append(value.removeprefix("exec=") if equals else after)
            elif len(option) == 2 and re.match(rf"-[a-zA-Z]*{option[1]}", word):
                study.scripts.append(word.partition(option[1])[2] or after)
            else:
                continue
            study.habit = None
