"""Routine work: build and test tools, and the project's own tasks and scripts."""

import re
from collections.abc import Sequence
from itertools import pairwise

from chips.core.policy.names import names_production
from chips.core.policy.shell.findings import GO_MODULES, Findings
from chips.core.policy.shell.options import has_option
from chips.core.policy.shell.risks import is_listed, note_names, pieces_of
from chips.core.policy.shell.starts import Starts
from chips.core.policy.tables import routine
from chips.core.policy.words import UNKNOWN, set_of

_TOOLS, _TASK_LISTS = Starts(routine.TOOLS), Starts(routine.TASK_LISTS)
_TASKS, _NOT_TASKS = Starts(routine.TASKS), Starts(routine.NOT_TASKS)
_OUTPUT_OPTIONS = set_of(routine.OUTPUT_OPTIONS)
_OUTPUT_LETTER = re.compile(r"-[a-zA-Z]{0,3}o([./~].*)?")
_SEVERAL_TASKS = re.compile(r"[\s;]+")  # as in `sbt "clean; publish"`
_SOMEONE_ELSES = re.compile(r"[\w-]+(?:\.[\w-]+)+/.*@|(?:npm|jsr):")


def has_routine_forms(name: str) -> bool:
    return name in _TOOLS or name in _TASK_LISTS or name in _TASKS


def examine_routine(
    name: str, words: Sequence[str], rest: Sequence[str], findings: Findings, at: int
) -> bool:
    """False when this is no routine form. `rest` are the `words` from the subcommand on."""
    skipped = len(words) - len(rest)
    listed = _TASK_LISTS.length(name, rest)
    length = listed if listed is not None else _TOOLS.length(name, rest)
    is_tool = listed is None and length is not None
    if length is None and _NOT_TASKS.length(name, rest) is None:
        length = _TASKS.length(name, rest)
        if length == 0 and (not rest or (rest[0].startswith("-") and name != "java")):
            return False
    if length is None:
        return False
    arguments = rest[length:]
    findings.is_routine = findings.works_here = True
    findings.stem = 1 + skipped + length
    findings.handled += [word for word in words if word not in rest[:length]]
    note_outputs(arguments, findings)
    if name == "mktemp":
        findings.works_here = bool(set(arguments) - {"-d", "-q"})
        findings.prints = UNKNOWN if findings.works_here else "/tmp/tmp.new"
    elif (name == "docker-compose" or "compose" in rest[:1]) and any(map(names_production, words)):
        findings.unusual("starts or stops services whose names say production")
    elif (name, *rest[:1]) == ("go", "list") and "{{.Dir}}" in arguments:
        findings.prints = GO_MODULES  # or the project, which is as safe to read
    if not is_tool:
        _examine_tasks(arguments, findings, at + findings.stem, listed is not None)
        if length == 0 and listed is None and is_listed(arguments[0]):
            findings.commands.append(list(arguments))  # as in `pnpm vercel`
    return True


def _examine_tasks(words: Sequence[str], findings: Findings, at: int, listed: bool) -> None:
    note_names(words, findings, at, listed=listed)
    names = [word for word in words if not word.startswith("-") and "=" not in word]
    if listed and any(_SEVERAL_TASKS.search(name) for name in names):
        note_names(_SEVERAL_TASKS.split(" ".join(names)), findings, at + len(words), listed=True)
    findings.suspects += pieces_of(words)
    for name in names if listed else names[:1]:
        if any(UNKNOWN in each for each in findings.spellings(name)):
            findings.unusual("runs a task whose name is only known when it runs")
        elif _SOMEONE_ELSES.match(name):
            findings.unusual("fetches a program and runs it")
    if findings.stem and names:
        findings.stem += words.index(names[0]) + 1
    elif listed:
        findings.stem = None


def examine_script(words: Sequence[str], findings: Findings, at: int, stem: int = 1) -> None:
    """`words` are a script of the project's and its arguments. The script stands at `at`."""
    findings.is_routine = findings.works_here = True
    findings.handled += words
    findings.stem = stem
    note_outputs(words, findings)
    note_names(words, findings, at)
    if any(UNKNOWN in each for each in findings.spellings(words[0])):
        findings.unusual("runs a script whose name is only known when it runs")


def note_outputs(words: Sequence[str], findings: Findings) -> None:
    for word, after in pairwise([*words, ""]):
        option, equals, value = word.partition("=")
        if option in _OUTPUT_OPTIONS and (target := value if equals else after):
            findings.written.append(target)
        elif among_letters := _OUTPUT_LETTER.fullmatch(word):
            findings.written += filter(None, [among_letters[1] or after])


def note_unusual_options(name: str, words: Sequence[str], findings: Findings) -> None:
    if name in routine.UNLESS and has_option(words, routine.UNLESS[name]):
        findings.unusual("has an option that reaches beyond the project")
        findings.suspects += pieces_of(words)
        findings.stem = None
