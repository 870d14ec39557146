"""Where an action takes place, and so what it means to read or write somewhere.

File tools and shell commands both ask here, so a write is judged alike however it is made.
"""

import re
from functools import lru_cache

from chips.core.actions import Facts
from chips.core.policy.guard import guard_of
from chips.core.policy.places import ALL_BELOW, from_home, is_too_wide, is_within, locate
from chips.core.policy.secrets import is_secret
from chips.core.policy.tables import files
from chips.core.policy.words import STAR, UNKNOWN, is_literal, may_name, set_of

_NO_FACTS = Facts()
_TEMPORARY = r"/tmp|/var/tmp|/var/folders/[^/]+/[^/]+/t"
# Not hidden, no glob, and not where the system keeps its sockets.
_NAMED = r"(?!tmux-|ssh-|systemd-|com\.apple\.)\w[^/\x00-\x02\x04]*(?=/|$)"
_WORKTREE = re.compile(r"(.+?)/(?:\.worktrees|\.claude/worktrees)/")
_PROTECTED = [
    (tail.split("/"), what) for what, tails in files.PROTECTED.items() for tail in tails.split()
]
_PROTECTED_STARTS = frozenset(names[0] for names, _ in _PROTECTED)
_CACHES = tuple(f"/{tail}/" for tail in files.CACHES.split())
_CACHES += tuple(f"{ending}/" for ending in files.CACHE_ENDINGS.split())
_LIBRARIES = tuple(f"{folder}/" for folder in files.LIBRARIES.split())
_PLAIN_ENDINGS = tuple(files.PLAIN_ENDINGS.split())
_NOT_FILES = set_of("/dev/null /dev/stdin /dev/stdout /dev/stderr /dev/tty /dev/fd/1 /dev/fd/2")


def is_stream(place: str) -> bool:
    return place in _NOT_FILES


def protected_as(place: str) -> str | None:
    """What is kept at a place whose contents will be run, if it is one."""
    names = place.removesuffix(ALL_BELOW).split("/")
    if is_literal("".join(names)) and _PROTECTED_STARTS.isdisjoint(names):
        return None
    for index, name in enumerate(names):
        # A glob that starts with a star skips hidden files.
        if name in _PROTECTED_STARTS or not (name.startswith(STAR) or is_literal(name)):
            for tail, what in _PROTECTED:
                if all(map(may_name, names[index:], tail)):
                    return what
    return None


def is_sensitive(place: str) -> bool:
    return is_secret(place) or protected_as(place) is not None


class Surroundings:
    def __init__(
        self, chips_homes: tuple[str, ...], project: str, is_root: bool, facts: Facts
    ) -> None:
        """Without `is_root`, `project` is only where the agent stands, and may be a subfolder."""
        self.guard = guard_of(chips_homes)
        self.project = project
        self.files = facts.files
        self.has_temp = facts.temp is not None
        self._home = locate(facts.home) if facts.home else None
        self._links = {locate(link.path): locate(link.target) for link in facts.links or ()}
        self.has_links = bool(self._links)
        projects = [self._short(place) for place in self.aliases(project)]
        self._projects = [place for place in projects if not is_too_wide(place)]
        self._is_root = is_root
        self._checkouts = [
            each[1]
            for each in map(_WORKTREE.match, self._projects)
            if each and not is_too_wide(each[1])
        ]
        self._started_at_home = "~" in projects
        self._notes = [self._short(locate(folder)) for folder in facts.notes or ()]
        temp = locate(facts.temp or "/tmp")
        own = "" if is_too_wide(temp) or self._short(temp) == "~" else f"{re.escape(temp)}|"
        self._named_folder = re.compile(f"(?:{own}{_TEMPORARY})/{_NAMED}")
        # Tests and sandboxes put whole homes and projects under the temporary folder.
        self._lasting = [*self.aliases(project), *map(locate, chips_homes), self._home or "~"]

    def _short(self, place: str) -> str:
        if self._home and self._home != "/" and f"{place}/".startswith(f"{self._home}/"):
            return "~" + place.removeprefix(self._home)
        return from_home(place)

    def aliases(self, place: str) -> tuple[str, ...]:
        """The place and, if a link leads from it, where that really is."""
        folder = place
        while self._links and folder:
            if target := self._links.get(folder):
                return place, target + place.removeprefix(folder)
            folder = folder.rpartition("/")[0]
        return (place,)

    def _in_project(self, place: str) -> str | None:
        """The rest of a place that is inside the project."""
        place = self._short(place)
        for project in self._projects:
            if is_within(place, project):
                return place.removeprefix(project)
        return None

    def is_scratch(self, place: str) -> bool:
        named = self._named_folder.match(place)
        if not named or UNKNOWN in place:
            return False
        return not any(is_within(lasting, named[0]) for lasting in self._lasting)

    def is_workplace(self, place: str) -> bool:
        """Whether it is the agent's to change."""
        if self._in_project(place) is not None or self.is_scratch(place):
            return True
        short = self._short(place)
        # Someone who starts an agent in their home does not make its hidden files a project.
        return self._started_at_home and is_within(short, "~") and not short.startswith("~/.")

    def is_same_repository(self, place: str) -> bool:
        """The checkout that keeps this worktree, or what may be the project's root."""
        short = self._short(place)
        if any(is_within(short, each) for each in self._checkouts):
            return True
        is_above = any(is_within(project, short) for project in self._projects)
        return is_above and not self._is_root and short.count("/") > 1 and not is_too_wide(short)

    def may_work_in(self, place: str) -> bool:
        return self.is_workplace(place) or self.is_same_repository(place)

    def is_library(self, place: str) -> bool:
        return f"{self._short(place)}/".startswith(_LIBRARIES) and UNKNOWN not in place

    def is_disposable(self, place: str) -> bool:
        inside = self._in_project(place)
        if inside is None:
            return self.is_scratch(place)
        return any(cache in f"{inside}/" for cache in _CACHES)

    def may_search(self, place: str) -> bool:
        """Whether everything under a folder, or that fits a glob, can be read with no worry."""
        if self._in_project(place) is not None or self.is_scratch(place) or self.is_library(place):
            return True
        if any(is_within(self._short(place), each) for each in self._checkouts):
            return True
        folder = place.rpartition("/")[0]
        return place.endswith(_PLAIN_ENDINGS) and is_literal(folder) and UNKNOWN not in place

    def why_not_write(self, place: str) -> str | None:
        if self.is_scratch(place):
            return None
        if UNKNOWN in place:
            return "a file that is only known when it runs"
        inside = self._in_project(place)
        if what := protected_as(place if inside is None else inside):
            return what
        if inside is not None or self.is_workplace(place):
            return None
        short = self._short(place)
        if any(is_within(short, folder) for folder in self._notes):
            return None
        return "files outside the project"


def surroundings_of(
    homes: tuple[str, ...], here: str, project: str | None, facts: Facts | None
) -> Surroundings:
    facts = facts or _NO_FACTS
    make = Surroundings if facts.links or facts.files else _usual
    return make(homes, locate(project) if project else here, bool(project), facts)


_usual = lru_cache(maxsize=64)(Surroundings)
