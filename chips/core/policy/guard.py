"""Chips guards itself: its command, its home, and the settings that install its hooks."""

import re
from collections.abc import Sequence
from functools import lru_cache
from importlib import import_module
from pkgutil import iter_modules

from chips.core.policy.places import from_home, locate
from chips.core.policy.words import SPLIT, STAR, UNKNOWN, is_literal, may_name
from chips.hooks import harnesses

RUNS_CHIPS = "runs Chips's own command"
NAMES_HOME = "names Chips's home"
NAMES_SETTINGS = "names a harness's hook settings"

_HARNESSES = [
    import_module(f"{harnesses.__name__}.{package.name}.guarded")
    for package in iter_modules(harnesses.__path__)
    if package.ispkg
]
_SETTINGS = [path for harness in _HARNESSES for path in harness.PATHS]
_VARIABLES = [name for harness in _HARNESSES for name in harness.VARIABLES]
_USUAL_HOMES = (
    *(".local/share/chips", ".cache/chips", "library/application support/chips"),
    *("appdata/local/chips", "etc/chips", "opt/chips", "var/lib/chips"),
)
# These count wherever they stand in a path: the agent may be another user, on another machine.
_USUAL_PLACES = dict.fromkeys(_USUAL_HOMES, NAMES_HOME) | dict.fromkeys(_SETTINGS, NAMES_SETTINGS)
_USUAL_NAMES = [(path.split("/"), why) for path, why in _USUAL_PLACES.items()]
# Many programs keep their files in these, so naming one is not naming what it holds.
_SHARED_FOLDERS = (".config", ".cache", ".github")
_OWN_VARIABLE = re.compile("|".join(["CHIPS_[A-Z_]+", *_VARIABLES]))
_OWN_PROGRAM = re.compile(r"chips(?:-hook)?(?:$|[@=\[.])")
_OWN_NAME = re.compile(r"(?<![\w.-])chips(?:-hook)?(?![\w/-])", re.IGNORECASE)
_CODE_THAT_RUNS_CHIPS = re.compile(
    r"""(?:import|from)\s+chips\b(?!\.(?:core|app))|['"`/]chips(?:-hook|\.cli[\w.]*)?['"`\s]"""
)
_SLICE = 64 * 1024


def is_own_program(name: str) -> bool:
    return bool(_OWN_PROGRAM.match(name))


def guard_variable(name: str) -> str | None:
    return (
        f"uses {name[:40]}, which leads to Chips or its hooks"
        if _OWN_VARIABLE.match(name)
        else None
    )


def guard_code(code: str) -> str | None:
    """For a program in another language, which can only be searched."""
    if variable := _OWN_VARIABLE.search(code):
        return guard_variable(variable[0])
    return RUNS_CHIPS if _CODE_THAT_RUNS_CHIPS.search(code) else None


def guard_unread(command: str) -> str | None:
    """For shell text that could not be read, where the bare name is enough."""
    bare = re.sub(r"""\\\n|['"\\]""", "", command)
    return "may run Chips's own command" if _OWN_NAME.search(bare) else guard_code(command)


class Guard:
    """Knows the guarded places. Each method gives the reason why it caught something, or None."""

    def __init__(self, homes: tuple[str, ...]) -> None:
        located = {locate(home) for home in homes}
        self._homes = [home.split("/") for home in located | set(map(from_home, located))]
        self._mentions = _USUAL_PLACES | {
            home: NAMES_HOME for home in map("/".join, self._homes) if home.count("/") > 1
        }
        self._mention = re.compile(f"({'|'.join(map(re.escape, self._mentions))})(?![\\w-])")
        self._telling_names = {names[-1] for names in self._homes}
        self._telling_names |= {names[0] for names, _ in _USUAL_NAMES}

    def text(self, text: str) -> str | None:
        # In overlapping slices, because one search holds the interpreter until it ends.
        for start in range(0, len(text), _SLICE):
            if found := self._mention.search(text[start : start + _SLICE + 4096].lower()):
                return self._mentions[found[1]]
        return None

    def place(self, place: str, *, with_contents: bool = True) -> str | None:
        """`with_contents` also catches the hidden folder that holds a guarded place."""
        names = place.split("/")
        if is_literal(place) and self._telling_names.isdisjoint(names):
            return None
        for spelling in (names, from_home(place).split("/")):
            if any(_leads_into(spelling, home) for home in self._homes):
                return NAMES_HOME
        for index, name in enumerate(names):
            if not name.strip(STAR + UNKNOWN + SPLIT):
                continue
            if is_literal(name) and name not in self._telling_names:
                continue
            for usual, why in _USUAL_NAMES:
                if may_name(name, usual[0]):
                    rest = names[index : index + len(usual)]
                    depth = len(rest) if with_contents and name[0] == "." else len(usual)
                    if _starts_with(rest, usual[: max(depth, 1 + (usual[0] in _SHARED_FOLDERS))]):
                        return why
        return None


def _starts_with(names: Sequence[str], way: Sequence[str]) -> bool:
    for name, wanted in zip(names, way, strict=False):
        if name == STAR * 2 and wanted[0] != ".":
            return True
        if not may_name(name, wanted):
            return False
    return len(names) >= len(way)


def _leads_into(names: list[str], home: list[str]) -> bool:
    anchor, *rest = names
    if anchor == home[0] and _starts_with(rest, home[1:]):
        return True
    if not anchor:
        return False
    # The path starts somewhere unknown, so it may join the way to the home at any folder.
    climbs = rest.count("..")
    rest = rest[climbs:]
    if not rest or not rest[0].strip(STAR + UNKNOWN):
        return False
    for start in range(1, len(home)):
        way = home[start:]
        # One ordinary name proves little: a project may have a folder called the same.
        telling = (
            len(way) > 1 or way[0][0] == "." or (way != ["chips"] and (climbs or anchor != "."))
        )
        if way[0] and telling and _starts_with(rest, way):
            return True
    return False


@lru_cache(maxsize=16)
def guard_of(homes: tuple[str, ...]) -> Guard:
    return Guard(tuple(home for home in homes if home.strip("/")))
