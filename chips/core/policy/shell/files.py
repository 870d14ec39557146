"""Checks the paths that a command touches against the guard and the secrets."""

import re
from collections.abc import Iterable, Iterator

from attrs import frozen

from chips.core.policy.guard import RUNS_CHIPS, Guard
from chips.core.policy.places import MAX_PATH, from_home, is_inside, locate
from chips.core.policy.secrets import is_secret
from chips.core.policy.shell.findings import Findings
from chips.core.policy.shell.syntax import TooMuch
from chips.core.policy.words import NUMBER, ONE, STAR, UNKNOWN, is_glob

_PATH_STARTS = re.compile(r"[=@:,]")
_OTHER_TILDE = re.compile(r"~[-+0-9][0-9]*")
_HOLDS_SECRETS = re.compile(r"/|/etc|/home|/users|~|~/\.config|~/library")
_AS_GLOB = str.maketrans("*?", STAR + ONE)


@frozen
class Surroundings:
    guard: Guard
    project: str


def places_of(word: str, findings: Findings, directories: Iterable[str]) -> Iterator[str]:
    for guess in dict.fromkeys(findings.guesses.get(word) or [word]):
        if guess.startswith("~"):
            guess = _OTHER_TILDE.sub(UNKNOWN, guess, count=1)
        for directory in directories:
            yield locate(guess, directory)
            if NUMBER in guess:
                yield locate(guess.replace(NUMBER, ""), directory)


def check_paths(
    findings: Findings, words: list[str], directories: frozenset[str], around: Surroundings
) -> None:
    shown, searched, handled = set(findings.shown), set(findings.searched), set(findings.handled)
    for word in dict.fromkeys(
        [*findings.listed, *findings.shown, *findings.searched, *findings.handled]
    ):
        if len(word) > MAX_PATH:
            if word in handled and re.search(r"\s", word):
                continue  # a message or a program
            raise TooMuch(f"it names a path longer than {MAX_PATH} characters")
        opens = word in shown or word in handled
        for spelling in _spellings(word):
            for place in places_of(spelling, findings, directories):
                findings.caught(around.guard.place(place, with_contents=opens))
                if word in handled and place.endswith("/bin/chips"):
                    findings.caught(RUNS_CHIPS)
                if is_secret(place):
                    why = "touches a file that holds secrets"
                elif word in shown and UNKNOWN in place:
                    why = "reads a file that is only known when it runs, and may hold secrets"
                elif (word in shown or (findings.copies and word in handled)) and _holds_secrets(
                    place
                ):
                    why = "reads a folder where secrets are kept"
                elif (word in searched or (is_glob(place) and spelling is word)) and not is_inside(
                    place, around.project
                ):
                    why = "searches outside the project, where secrets are kept"
                else:
                    continue
                findings.risk("credential", why, words.index(word) if word in words else None)


def _spellings(word: str) -> Iterable[str]:
    """A path may follow `--option=`, `-o`, `@` or `HEAD:`. A program may expand a quoted glob."""
    spellings = [word]
    if _PATH_STARTS.search(word):
        spellings += filter(None, _PATH_STARTS.split(word, maxsplit=8))
    if word[:1] == "-" and (attached := re.search(r"[./~].*", word)):
        spellings.append(attached[0])
    if "*" in word:
        spellings.append(word.translate(_AS_GLOB))
    return spellings


def _holds_secrets(place: str) -> bool:
    return bool(_HOLDS_SECRETS.fullmatch(from_home(place)))
