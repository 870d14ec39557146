"""What one program does with its arguments, once any wrappers are off."""

import re
from collections.abc import Sequence
from itertools import dropwhile, pairwise, takewhile

from chips.core.policy.guard import RUNS_CHIPS, is_own_program
from chips.core.policy.shell.builtins import BUILTINS, examine_builtin
from chips.core.policy.shell.clients import examine_client_read, examine_database, is_client
from chips.core.policy.shell.findings import Findings
from chips.core.policy.shell.git import examine_git
from chips.core.policy.shell.interpreters import examine_interpreter, language_of
from chips.core.policy.shell.languages import examine_awk, examine_find, examine_sed
from chips.core.policy.shell.options import Options
from chips.core.policy.shell.reads import examine_reader
from chips.core.policy.shell.requests import examine_request
from chips.core.policy.shell.risks import (
    excuse_leaving,
    is_listed,
    note_names,
    note_risks,
    pieces_of,
)
from chips.core.policy.shell.starts import from_subcommand
from chips.core.policy.shell.tasks import (
    examine_routine,
    examine_script,
    has_routine_forms,
    note_unusual_options,
)
from chips.core.policy.shell.writers import examine_writer, is_writer
from chips.core.policy.surroundings import Surroundings
from chips.core.policy.tables.clients import SUBCOMMAND_WORDS
from chips.core.policy.tables.reads import FORMS
from chips.core.policy.tables.risks import RUNNING_OPTIONS
from chips.core.policy.words import UNKNOWN, program_name, set_of

_SHELLS = set_of("bash sh dash ash zsh ksh mksh rbash")
_OTHER_SHELLS = set_of("fish csh tcsh nu pwsh powershell cmd at batch")
_SHELL_OPTIONS = Options("-ceuxvln -o= --login --noprofile --norc")
_BASH_ONLY = re.compile(r"\$'|&>|\[\[|\(\(|\{|=\(")
# A project can choose what these run, even to give their version.
_CHOSEN_BY_THE_PROJECT = set_of("yarn gradle mvn")
_GROUPS = set_of("compose mod pip tool workspace")
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
# Words after these may be a command, run here or somewhere else.
_HANDS_ON = set_of("ssh su runuser pkexec run0 nsenter fd fdfind")
_HANDING_VERBS = set_of("exec run x dlx npm watch")
_OWN_LOGIC = _SHELLS | _OTHER_SHELLS | set_of("sed gsed awk gawk mawk nawk find sqlite3 duckdb")
_COPIES_FOLDERS = set_of("7z rsync scp")
_COPYING_VERBS = set_of("cp copy copyto sync rsync")
_OWN_COMMAND = re.compile(r"(?:^|/bin/)chips(?:\.cli[\w.]*)?$")


def is_familiar(name: str) -> bool:
    return has_routine_forms(name) or is_listed(name) or is_client(name) or name in FORMS


def is_known(name: str) -> bool:
    """Whether Chips has anything to say of a program with this name."""
    own_logic = name in _OWN_LOGIC or name.startswith("git-")
    return own_logic or is_familiar(name) or is_writer(name) or language_of(name) is not None


def examine_program(
    name: str, words: list[str], findings: Findings, at: int, fed: str, around: Surroundings
) -> Sequence[str]:
    """Gives the arguments as a deny rule should see them. `at` is where the program stands."""
    arguments: Sequence[str] = words
    if words in (["--version"], ["--help"]) and _only_answers(name):
        findings.is_read, findings.stem = True, 2
        return words
    if examine_reader(name, words, findings, fed):
        return words
    if name == "kill" and _stops_own_jobs(words, findings):
        findings.is_routine, findings.excused = True, ("destructive",)
    elif name in BUILTINS:
        examine_builtin(name, words, findings, at)
    elif name == "git":
        arguments = examine_git(words, findings, at, around.files)
    elif name.startswith("git-"):  # git-core/git-push is `git push`
        findings.commands.append(["git", name.removeprefix("git-"), *words])
    elif name in ("sed", "gsed"):
        examine_sed(words, findings)
    elif name in ("awk", "gawk", "mawk", "nawk"):
        examine_awk(words, findings)
    elif name == "find":
        examine_find(words, findings)
    elif name in _SHELLS:
        _examine_shell(name, words, findings, at)
    elif name in _OTHER_SHELLS:
        findings.doubt(f"Chips does not read what {name} runs")
        suspect(words, findings)
    elif language := language_of(name):
        examine_interpreter(language, words, findings, at)
    elif not (
        examine_writer(name, words, findings)
        or examine_request(name, words, findings, at)
        or examine_database(name, words, findings)
    ):
        _examine_by_subcommand(name, words, findings, at)
    if not findings.is_read:
        note_risks(name, arguments, findings, at + len(words) - len(arguments))
        note_running_options(name, arguments, findings)
        note_unusual_options(name, arguments, findings)
    return [*arguments, *findings.implied]


def _only_answers(name: str) -> bool:
    known = has_routine_forms(name) or is_client(name) or name in FORMS or name in _SHELLS
    known = known or name in ("psql", "curl", "npx") or language_of(name) is not None
    return known and name not in _CHOSEN_BY_THE_PROJECT


def _stops_own_jobs(words: list[str], findings: Findings) -> bool:
    jobs = words[1:] if words and re.fullmatch(r"-[A-Z0-9]+", words[0]) else words
    return bool(jobs) and all(each[:1] == "%" for job in jobs for each in findings.spellings(job))


def _examine_shell(name: str, words: list[str], findings: Findings, at: int) -> None:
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
        own = len(words) - len(found.operands)
        if found.has("-n"):  # It only checks the syntax.
            findings.shown += found.operands
            findings.is_routine = True
        else:
            examine_script(found.operands, findings, at + 1 + own, stem=own + 2)
        findings.caught(RUNS_CHIPS if is_own_program(program_name(findings.runs_file)) else None)


def _examine_by_subcommand(name: str, words: list[str], findings: Findings, at: int) -> None:
    rest = from_subcommand(name, words)
    skipped = len(words) - len(rest)
    if examine_client_read(name, rest, findings, at + skipped):
        findings.stem = _stem(name, rest, skipped)
        return
    if examine_routine(name, words, rest, findings, at):
        excuse_leaving(name, findings)
        return
    findings.handled += words
    findings.copies = name in _COPIES_FOLDERS
    findings.stem = _stem(name, rest, skipped)
    note_names([name], findings, at)
    note_names(rest, findings, at + 1 + skipped, listed=True)
    for index, word in enumerate(words, at + 1):
        if word in ("--force", "--force=true") or (word == "-f" and "push" in rest[:2]):
            findings.risk("destructive", "is forced", index)
    if findings.copies or not _COPYING_VERBS.isdisjoint(rest[:2]):
        # Options may follow the target, so whatever comes after a remote source counts.
        targets = [*dropwhile(lambda word: ":" not in word, rest), *rest[-1:]]
        findings.written += [word for word in targets if word.startswith(("/", "~", "."))]
    if "@" in name:  # `npx npm@9`
        findings.suspects.append(name.partition("@")[0])
    if name in _HANDS_ON or not is_familiar(name):
        suspect([*words, *findings.input_text], findings)
    elif _HANDING_VERBS.isdisjoint(takewhile("--".__ne__, words)) or name in SUBCOMMAND_WORDS:
        return
    else:
        suspect(words, findings)
    if is_familiar(name):
        findings.stem = None


def _stem(name: str, rest: Sequence[str], skipped: int) -> int | None:
    """The program with its subcommand. Without one, only an unfamiliar program stands alone."""
    most = SUBCOMMAND_WORDS.get(name, 2 if rest and rest[0] in _GROUPS else 1)
    length = len(list(takewhile(_SUBCOMMAND.fullmatch, rest[:most])))
    if rest and rest[0] in ("--help", "--version", "-h", "-v", "-V"):
        length = 1
    if name in FORMS or (is_familiar(name) and not length):
        return None
    return 1 + skipped + length


def suspect(words: Sequence[str], findings: Findings) -> None:
    """Any of these words may be a command that the program goes on to run."""
    found = pieces_of(words)
    findings.suspects += found
    if any(map(_OWN_COMMAND.search, found[:-1])):
        findings.caught("may run Chips's own command")


def note_running_options(name: str, words: Sequence[str], findings: Findings) -> None:
    options = RUNNING_OPTIONS.get(name, ())
    options += RUNNING_OPTIONS.get(f"{name} {words[0]}", ()) if words else ()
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
