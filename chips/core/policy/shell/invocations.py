"""Examines one simple command: takes off its wrappers, then looks at the program inside."""

import re

from chips.core.policy.guard import RUNS_CHIPS, guard_code, is_own_program
from chips.core.policy.shell.findings import Findings
from chips.core.policy.shell.programs import (
    INTERPRETER,
    examine_program,
    note_code,
    note_running_options,
    suspect,
)
from chips.core.policy.shell.risks import note_risks, note_suspected_risks
from chips.core.policy.shell.wrappers import RUNNERS, Unwrapped, fill_xargs, unwrap
from chips.core.policy.steps import Invocation
from chips.core.policy.words import is_literal, program_name, set_of

MAX_WRAPPERS = 12

_SYSTEM_FOLDERS = ("", "/bin/", "/usr/bin/", "/sbin/", "/usr/sbin/")
_PROGRAM = re.compile(r"\[|[\w.:+@][\w.:~+@,%-]*")
_KEYWORDS = set_of(
    "if then else elif fi for while until do done case esac in function select coproc"
)
_PYTHON_MODULE = re.compile(r"[a-z_][\w.]*")


def examine_invocation(
    words: list[str], start: int, findings: Findings, fed: str, in_context: bool
) -> Invocation:
    """The program stands at `start`, after any assignments. `fed` stands for its input's lines."""
    programs: list[tuple[str, tuple[str, ...]]] = []
    openings, at, reach = {0, start}, start, start
    plain = True  # nothing so far changes what the program does
    remembered = True  # a prefix of the words can stand for the command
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
        if not genuine:
            findings.handled.append(words[at])
            findings.runs_file = words[at]
        if name == "command" and arguments[:1] in (["-v"], ["-V"]):
            findings.is_read = plain and genuine
            break
        inner = _inside(name, words, at, findings, fed)
        if inner is None:
            programs.append((name, tuple(examine_program(name, arguments, findings, at, fed))))
            findings.is_read &= plain and genuine
            break
        programs.append((name, tuple(arguments)))
        words, at, transparent = inner
        plain = plain and transparent and genuine
        remembered = remembered and not INTERPRETER.fullmatch(name)
        if plain:
            openings.add(at)
    for code in [*findings.code, *findings.input_text] if findings.code else ():
        findings.caught(guard_code(code))
        note_code(code, findings)
    note_suspected_risks(findings)
    return Invocation(
        words=tuple(words),
        programs=tuple(programs),
        suspects=frozenset([*findings.suspects, *map(program_name, findings.suspects)]),
        openings=tuple(openings),
        reach=reach,
        stem=_stem(words, max(openings), at, findings) if remembered else None,
        in_context=in_context,
    )


def _is_readable_name(word: str) -> bool:
    name = word.rpartition("/")[2]
    return is_literal(word) and bool(_PROGRAM.fullmatch(name)) and word not in _KEYWORDS


def _inside(
    name: str, words: list[str], at: int, findings: Findings, fed: str
) -> tuple[list[str], int, bool] | None:
    """If the program at `at` wraps another: the words, where that one stands, and whether the
    wrapper is transparent."""
    arguments = words[at + 1 :]
    if name.startswith("python") and arguments[:1] == ["-m"] and arguments[1:]:
        return (words, at + 2, False) if _PYTHON_MODULE.fullmatch(arguments[1]) else None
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
    return words, inner_at, unwrapped.wrapper.transparent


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
        if unwrapped.key not in RUNNERS:
            findings.doubt(f"it is unclear which command {name} runs")
    if name == "env" and not unwrapped.command:
        findings.risk("credential", "shows the environment, which holds secrets", at)
    if name == "sudo" and unwrapped.own.has("-s", "-i"):
        findings.doubt("it hands its words to a shell")
    if name == "xargs" and not all(map(is_literal, unwrapped.own.values("-I"))):
        findings.doubt("it is unclear which command xargs runs")


def _stem(words: list[str], start: int, at: int, findings: Findings) -> tuple[str, ...] | None:
    length = findings.stem
    if length is None or at + length > len(words) or findings.scripts or findings.commands:
        return None
    stem = tuple(words[start : at + length])
    fits = all(is_literal(word) and len(word) <= 80 for word in stem)
    has_option = stem[-1].startswith("-") and program_name(words[at]) != "sed"
    return stem if fits and not has_option and len(stem) <= 10 else None
