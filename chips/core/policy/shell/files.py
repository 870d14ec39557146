"""Checks the paths that a command touches: the guard, secrets, and where it writes."""

import re
from collections.abc import Iterable, Iterator

from chips.core.policy.addresses import hosts_in, is_loopback
from chips.core.policy.guard import RUNS_CHIPS
from chips.core.policy.places import ALL_BELOW, MAX_PATH, from_home, locate
from chips.core.policy.secrets import is_secret
from chips.core.policy.shell.findings import DELETES, Findings
from chips.core.policy.steps import Concern
from chips.core.policy.surroundings import Surroundings, is_stream
from chips.core.policy.words import NUMBER, ONE, STAR, UNKNOWN, is_glob, is_literal, set_of

_PATH_STARTS = re.compile(r"[=@:,]")
_OTHER_TILDE = re.compile(r"~[-+0-9][0-9]*")
_HOLDS_SECRETS = set_of("/ /etc /home /users ~ ~/.config ~/library")
_AS_GLOB = str.maketrans("*?", STAR + ONE)
_MAY_LEAVE = re.compile(r"(?:-[\w-]+=|-[A-Za-z])?([/~].*|(?:\S*/)?\.\.(?:/.*)?)")


def places_of(word: str, findings: Findings, directories: Iterable[str]) -> Iterator[str]:
    for guess in dict.fromkeys(findings.spellings(word)):
        if guess.startswith("~"):
            guess = _OTHER_TILDE.sub(UNKNOWN, guess, count=1)
        for directory in directories:
            yield locate(guess, directory)
            if NUMBER in guess:
                yield locate(guess.replace(NUMBER, ""), directory)


class Paths:
    """The places that one command reads and writes. Looking at them adds to its `findings`."""

    def __init__(
        self,
        findings: Findings,
        words: list[str],
        directories: frozenset[str],
        around: Surroundings,
        has_moved: bool,
    ) -> None:
        self.findings, self.words, self.directories = findings, words, directories
        self.around, self.has_moved = around, has_moved
        self.reads: dict[str, None] = {}
        self.writes: dict[str, None] = {}
        self.is_complete = True
        if findings.is_noteworthy or findings.listed or findings.searched or findings.deleted:
            self.check_reads()
        if not self.is_complete:
            return
        if findings.written or findings.deleted:
            self.check_writes()
        if findings.discards_here and all(map(around.is_scratch, directories)):
            findings.concerns = [
                each for each in findings.concerns if each.risk != "destructive" or each.place
            ]
            findings.is_routine, findings.excused = True, ("destructive",)
        if findings.is_routine and findings.works_here:
            self.check_workplace()

    def places(self, word: str) -> list[str]:
        if is_literal(word) and word[:1] != "~" and not self.around.has_links:
            return [locate(word, directory) for directory in self.directories]
        path = word.removesuffix(ALL_BELOW)
        located = places_of(path, self.findings, self.directories)
        below = word[len(path) :]
        return [
            alias.rstrip("/") + below if below else alias
            for place in located
            for alias in self.around.aliases(place)
        ]

    def note(self, concern: Concern, word: str) -> None:
        """After a `cd`, a prefix that spells a relative path does not say where it leads."""
        word = word.removesuffix(ALL_BELOW)
        is_spelled = word in self.words and (not self.has_moved or word.startswith(("/", "~")))
        at = self.words.index(word) if is_spelled else None
        self.findings.concerns.append(concern._replace(at=at))

    def check_reads(self) -> None:
        findings, guard = self.findings, self.around.guard
        changed = dict.fromkeys(
            word.removesuffix(ALL_BELOW) for word in (*findings.written, *findings.deleted)
        )
        shown, searched = set(findings.shown), set(findings.searched)
        handled = {*findings.handled, *changed}
        named = [*findings.listed, *findings.shown, *findings.searched, *findings.handled]
        for word in dict.fromkeys([*named, *changed]):
            if len(word) > MAX_PATH:
                if word in handled and word not in changed and re.search(r"\s", word):
                    continue  # a message or a program
                self.is_complete = False
                continue
            opens = word in shown or word in handled
            for spelling in _spellings(word):
                for place in self.places(spelling):
                    findings.caught(guard.place(place, with_contents=opens))
                    if word in handled and place.endswith("/bin/chips"):
                        findings.caught(RUNS_CHIPS)
                    is_path = spelling is word and word not in changed and word[:1] != "-"
                    whole = place + ALL_BELOW if word in searched else place
                    if is_path:
                        self.reads[whole] = None
                    if is_secret(place):
                        why = "touches a file that holds secrets"
                    elif word in shown and UNKNOWN in place:
                        why = "reads a file that is only known when it runs, and may hold secrets"
                    elif (word in shown or (findings.copies and word in handled)) and (
                        from_home(place) in _HOLDS_SECRETS
                    ):
                        why = "reads a folder where secrets are kept"
                    elif (
                        word in searched or (opens and is_path and is_glob(place))
                    ) and not self.around.may_search(place):
                        why = "searches outside the project, where secrets are kept"
                    else:
                        continue
                    self.note(Concern("credential", why, place=whole), word)

    def check_writes(self) -> None:
        findings, around = self.findings, self.around
        disposable = []
        for word in dict.fromkeys([*findings.written, *findings.deleted]):
            places = self.places(word)
            if findings.guesses_may_miss and UNKNOWN in word:
                places.append(UNKNOWN)
            for place in places:
                if word == "-" or (is_stream(place) and not (findings.moves or findings.deleted)):
                    continue
                self.writes[place] = None
                disposable.append(around.is_disposable(place))
                if what := around.why_not_write(place):
                    self.note(Concern("destructive", f"changes {what}", place=place), word)
        if findings.moves and disposable[-1:] == [True] and not all(disposable):
            findings.unusual("moves files to where they may be deleted unasked")
        if findings.deleted and disposable and all(disposable):
            findings.concerns = [each for each in findings.concerns if each.why != DELETES]
            findings.is_routine, findings.excused = True, ("destructive",)

    def check_workplace(self) -> None:
        findings, around = self.findings, self.around
        folders = (alias for each in self.directories for alias in around.aliases(each))
        if not all(around.may_work_in(folder) or folder == "/tmp" for folder in folders):
            findings.unusual("works outside the project")
        for word in findings.handled:
            for spelling in findings.spellings(word):
                if "://" in spelling:
                    if not all(map(is_loopback, hosts_in(spelling))):
                        findings.unusual("names an address beyond this machine")
                elif (path := _MAY_LEAVE.fullmatch(spelling[:MAX_PATH])) and not all(
                    around.may_work_in(place) or around.is_library(place) or is_stream(place)
                    for place in self.places(path[1])
                ):
                    findings.unusual("names a path outside the project")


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
