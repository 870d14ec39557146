"""Examines one simple command: takes off its wrappers, then looks at the program inside."""

import re
import sys
from itertools import takewhile

from chips.core.policy.guard import RUNS_CHIPS, is_own_program
from chips.core.policy.names import names_a_check, names_production
from chips.core.policy.shell.findings import Findings
from chips.core.policy.shell.interpreters import is_script_name, note_code
from chips.core.policy.shell.programs import (
    examine_program,
    is_familiar,
    is_known,
    note_running_options,
    suspect,
)
from chips.core.policy.shell.risks import note_names, note_risks, note_suspected_risks, pieces_of
from chips.core.policy.shell.tasks import examine_script
from chips.core.policy.shell.wrappers import Unwrapped, fill_xargs, unwrap
from chips.core.policy.shell.writers import is_writer
from chips.core.policy.steps import Invocation
from chips.core.policy.surroundings import Surroundings
from chips.core.policy.words import is_literal, program_name, set_of

MAX_WRAPPERS = 12

_SYSTEM_FOLDERS = ("", "/bin/", "/usr/bin/", "/sbin/", "/usr/sbin/")
_PROGRAM = re.compile(r"\[|[\w.:+@][\w.:~+@,%-]*")
_KEYWORDS = set_of(
    "if then else elif fi for while until do done case esac in function select coproc"
)
_REDIRECTS = re.compile(r">(?!&[0-9]| ?/dev/null)")
_PYTHON_MODULE = re.compile(r"[A-Za-z_][\w.]*")
_PROJECT_RUNNERS = set_of("uv poetry pipenv pdm hatch rye pixi coverage")
_PYTHON_FLAGS = set_of("-u -B -I -O")
# A program here was installed, so its name says what it is. Any other path is a script.
_INSTALLED = re.compile(r"(?:[/~].*/s?bin|.*(?:\.bin|env[\w.-]*/bin|vendor/bin)|/s?bin)/[^/]*")


def examine_invocation(
    words: list[str], start: int, findings: Findings, fed: str, around: Surroundings
) -> Invocation:
    """The program stands at `start`, after any assignments. `fed` stands for its input's lines."""
    programs: list[tuple[str, tuple[str, ...]]] = []
    openings, at, reach = {0, start}, start, start
    plain = True  # nothing so far changes what the program does
    usual = True  # nor makes it more than routine
    runs_a_script = False
    while at < len(words):
        name, arguments = program_name(words[at]), words[at + 1 :]
        if not _is_readable_name(words[at]) or len(programs) > MAX_WRAPPERS:
            findings.doubt("the program's name is only known when it runs")
            programs.append((name, tuple(arguments)))
            findings.handled += words[at:]
            guessed = findings.guesses.get(words[at], [])
            suspect([*guessed, *words[at:]], findings)
            break
        findings.caught(RUNS_CHIPS if is_own_program(name) else None)
        reach = at if plain else reach
        genuine = words[at].removesuffix(name) in _SYSTEM_FOLDERS
        is_script = "/" in words[at] and not _INSTALLED.fullmatch(words[at])
        if not genuine:
            (findings.handled if is_script else findings.listed).append(words[at])
            findings.runs_file = words[at]
        if is_script and is_known(name):  # `scripts/install` need not do as `install` does.
            note_names(words[at : at + 1], findings, at)
        runs_a_script |= is_script
        if name == "command" and arguments[:1] in (["-v"], ["-V"]):
            findings.is_read = plain and genuine
            break
        inner = _inside(name, words, at, findings, fed)
        if inner is None:
            is_own = is_script or (programs and _finds_own(programs[-1][0], name, around))
            if is_own and not is_known(name):
                examine_script(words[at:], findings, at)
                suspect([*arguments, *findings.input_text], findings)
            else:
                arguments = list(examine_program(name, arguments, findings, at, fed, around))
            programs.append((name, tuple(arguments)))
            findings.is_routine |= findings.is_read
            findings.works_here |= runs_a_script
            findings.is_read &= plain and genuine
            break
        programs.append((name, tuple(arguments)))
        words, at, transparent, is_usual = inner
        plain, usual = plain and transparent and genuine, usual and is_usual
        if plain:
            openings.add(at)
    if not usual:
        findings.unusual("runs a program in a way that may fetch code or reach further")
    if findings.in_container and (findings.only_writes or any(map(_writes, findings.scripts))):
        findings.unusual("may change a container's files")
    for code in [*findings.code, *findings.input_text] if findings.code else ():
        note_code(code, findings)
    if findings.suspects:
        note_suspected_risks(findings)
    is_remembered = findings.stem and not (findings.scripts or findings.commands)
    return Invocation(
        words=tuple(words),
        programs=tuple(programs),
        suspects=frozenset([*findings.suspects, *map(program_name, findings.suspects)]),
        openings=tuple(openings),
        reach=reach,
        program_at=at,
        stem_end=at + (findings.stem or 0) if is_remembered else None,
    )


def _writes(script: str) -> bool:
    return bool(_REDIRECTS.search(script)) or any(map(is_writer, pieces_of([script])))


def _finds_own(runner: str, name: str, around: Surroundings) -> bool:
    """Whether a runner takes this name for a script, task or module of the project's."""
    is_python = runner.startswith("python")
    if not (is_python or runner in _PROJECT_RUNNERS):
        return False
    package = name.partition(".")[0].replace("_", "-")
    if package == around.project.rpartition("/")[2].replace("_", "-"):
        return True
    if is_python:
        return "." in name and package not in sys.stdlib_module_names and not is_familiar(package)
    return is_script_name(name) or names_a_check(name)


def _is_readable_name(word: str) -> bool:
    name = word.rpartition("/")[2]
    return is_literal(word) and bool(_PROGRAM.fullmatch(name)) and word not in _KEYWORDS


def _inside(
    name: str, words: list[str], at: int, findings: Findings, fed: str
) -> tuple[list[str], int, bool, bool] | None:
    """If the program at `at` wraps another: the words, where that one stands, whether the wrapper
    is transparent, and whether routine work stays routine in it."""
    arguments = words[at + 1 :]
    if name.startswith("python"):
        flags = len(list(takewhile(_PYTHON_FLAGS.__contains__, arguments)))
        option, module, *_ = *arguments[flags:], "", ""
        is_module = option == "-m" and _PYTHON_MODULE.fullmatch(module)
        return (words, at + flags + 2, False, True) if is_module else None
    unwrapped = unwrap(name, arguments)
    if unwrapped is None:
        return None
    inner_at = len(words) - len(unwrapped.command)
    _examine_wrapper(name, unwrapped, words[at + 1 : inner_at], findings, at)
    if name == "xargs":
        words = words[:inner_at] + fill_xargs(unwrapped.own, unwrapped.command, fed)
    elif unwrapped.wrapper.as_script:
        findings.scripts.append(" ".join(unwrapped.command))
        inner_at = len(words)
    is_usual = unwrapped.certain and not unwrapped.own.has(*unwrapped.wrapper.fetching.split())
    if unwrapped.wrapper.in_container:
        findings.in_container = True
        is_usual &= not any(map(names_production, words[at:inner_at]))
    return words, inner_at, unwrapped.wrapper.transparent, is_usual


def _examine_wrapper(
    name: str, unwrapped: Unwrapped, own: list[str], findings: Findings, at: int
) -> None:
    note_risks(name, own, findings, at)
    note_running_options(name, [*own, *unwrapped.command[:1]], findings)
    findings.listed += [word for word in own if word not in unwrapped.assignments]
    for assignment in unwrapped.assignments:
        variable, _, value = assignment.partition("=")
        findings.assigned.append((variable.rstrip("+"), value))
    if not unwrapped.certain:
        suspect([*own, *unwrapped.command], findings)
        if not unwrapped.is_runner:
            findings.doubt(f"it is unclear which command {name} runs")
    if name == "env" and not unwrapped.command:
        findings.risk("credential", "shows the environment, which holds secrets", at)
    if name == "sudo" and unwrapped.own.has("-s", "-i"):
        findings.doubt("it hands its words to a shell")
    if name == "xargs" and not all(map(is_literal, unwrapped.own.values("-I"))):
        findings.doubt("it is unclear which command xargs runs")
