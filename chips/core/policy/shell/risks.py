"""Notes the risks in a command: those in the table, and those that its words give away."""

import re
from collections.abc import Sequence

from chips.core.actions import Risk
from chips.core.policy.arguments import Fit, has_arguments
from chips.core.policy.names import alarm_in, names_tests
from chips.core.policy.queries import plainly_changes
from chips.core.policy.shell.findings import Findings
from chips.core.policy.shell.starts import entries_in
from chips.core.policy.steps import Concern
from chips.core.policy.tables import names, risks
from chips.core.policy.words import is_literal, program_name, set_of

MAX_SUSPECTS = 5000
_MOST_NAMES = 200

_UNMISTAKABLE = set_of(risks.UNMISTAKABLE)
_TAKES_PROSE = set_of("--message --title --body --description --label --base --head --search")
_BUILD_FOLDERS = set_of("target build bin out .build")
_CONSOLES = set_of(names.CONSOLES)
_BETWEEN_WORDS = re.compile(r"""[\s;&|()`'"=]+""")
_SPACE = re.compile(r"\s")

_BY_PROGRAM: dict[str, list[tuple[list[list[str]], Risk, str]]] = {}
for _risk, _why, _listing in risks.COMMANDS:
    for _programs, *_choices in entries_in(_listing):
        for _program in _programs:
            _BY_PROGRAM.setdefault(_program, []).append((_choices, _risk, _why))


def is_listed(name: str) -> bool:
    return name in _BY_PROGRAM


def excuse_leaving(name: str, findings: Findings) -> None:
    """For a harmless form of a program that the table says always leaves the machine."""
    if any(risk == "external" and not choices for choices, risk, _ in _BY_PROGRAM.get(name, ())):
        findings.excused = ("external",)


def note_risks(name: str, arguments: Sequence[str], findings: Findings, at: int) -> None:
    """`at` is where the word before `arguments` stands in the command."""
    entries = _BY_PROGRAM.get(name.partition(".")[0])
    if not entries:
        return
    # Where every word is plain, most entries are ruled out at a glance.
    text = " " + " ".join(arguments)
    is_plain = is_literal(text)
    first = arguments[0] if arguments and arguments[0].isalpha() else None
    listed: list[Concern] = []
    for choices, risk, why in entries:
        if risk in findings.excused:
            continue
        if not choices:
            listed.append(Concern(risk, why, at))
        elif first and choices[0][0][0] != "-" and (len(choices) == 1 or first not in choices[0]):
            listed += [Concern(risk, why, at + 1)] if first in choices[0] else []
        elif is_plain and " -" not in text and all(each[0] == "-" for each in choices[-1]):
            continue
        else:
            for wanted in _ways_to_fit(choices, arguments):
                ends = range(min(len(arguments), 12) + 1)
                named = (end for end in ends if has_arguments(arguments[:end], wanted) is Fit.YES)
                listed.append(Concern(risk, why, next((at + end for end in named), None)))
    findings.concerns[:0] = listed  # The first gives the reason, and the table says it best.


def _ways_to_fit(choices: list[list[str]], arguments: Sequence[str]) -> list[list[str]]:
    ways: list[list[str]] = [[]]
    for words in choices:
        ways = [[*way, w] for way in ways for w in words if has_arguments(arguments, [*way, w])]
    return ways


def pieces_of(words: Sequence[str]) -> list[str]:
    """The words as a shell that was handed them might split them."""
    return [piece for word in words for piece in _BETWEEN_WORDS.split(word) if piece]


def note_suspected_risks(findings: Findings) -> None:
    """A word that may be run counts too, for the few programs whose name is nothing else."""
    for index, word in enumerate(findings.suspects[:MAX_SUSPECTS]):
        if (name := program_name(word)) in _UNMISTAKABLE:
            inner = Findings()
            note_risks(name, findings.suspects[index + 1 : index + 9], inner, 0)
            findings.concerns += [
                Concern(each.risk, f"may run {name}, which {each.why}") for each in inner.concerns
            ]


def note_names(words: Sequence[str], findings: Findings, at: int, *, listed: bool = False) -> None:
    """For a task, script or subcommand and its arguments, of which the first stands at `at`.

    With `listed`, every operand is a task of its own.
    """
    is_named = is_test = False
    previous = ""
    if len(words) > _MOST_NAMES:
        findings.unusual("has more arguments than Chips looks at")
    for index, word in enumerate(words[:_MOST_NAMES]):
        is_option = word.startswith("-")
        picks_tests = is_test and (not listed or is_option or previous.startswith("-"))
        if not picks_tests and previous not in _TAKES_PROSE:
            if word in _CONSOLES and findings.is_routine:
                findings.unusual("opens a console, which runs whatever it is given")
                findings.stem = None
            for spelling in findings.spellings(word):
                if alarm := _alarm_in_word(spelling, is_named):
                    findings.risk(*alarm, at + index if is_literal(word) else None)
        if not is_option and (listed or not is_named):
            is_named, is_test = True, is_test or ("." not in word and names_tests(word))
        previous = word


def _alarm_in_word(word: str, is_argument: bool) -> tuple[Risk, str] | None:
    if _SPACE.search(word):
        return ("destructive", "may change or delete data") if plainly_changes(word) else None
    if word.startswith(("--no-", "--skip")):
        return None
    name, _, value = word.partition("=")
    if name.startswith("-"):
        # `--release` and `--rm` say how to build or run, and not what.
        is_word = name[1:2] == "-" or (len(name) > 5 and name.islower())
        alarm = alarm_in(name) if is_word and name not in ("--release", "--rm") else None
        return alarm or _alarm_in_value(value)
    if value:
        return _alarm_in_value(value)
    if is_argument and ("/" in word or "." in word):
        return None  # a file to work on
    *folders, name = word.split("/")
    # `deploy/run.sh` says as much as `deploy.sh`, and `target/release/shop` says nothing.
    is_built = not _BUILD_FOLDERS.isdisjoint(folders[:-1])
    return alarm_in(name) or (alarm_in(folders[-1]) if folders and not is_built else None)


def _alarm_in_value(value: str) -> tuple[Risk, str] | None:
    """`ENV=prod` says where, and `TEST=test_delete` only which."""
    return alarm_in(value) if value.isalpha() and value.islower() else None
