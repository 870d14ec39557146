"""Where a path leads, worked out from its text alone.

A place is a normalised, lower-case path. It starts with `/`, with `~` (the agent's home, wherever
that is), with `.` (a working directory that the ask did not give) or with an unknown piece.
"""

import re
from posixpath import normpath

from chips.core.policy.words import SPLIT, UNKNOWN

MAX_PATH = 4096

_USER_HOME = re.compile(r"(?:/var)?(?:/(?:home|users)/[^/]+|/root)(?=/|$)")
_TOO_WIDE_FOR_A_PROJECT = frozenset({"/", "~", "/home", "/users", "/etc", "/var", "/proc"})
# Links that every Linux machine has.
_PROC_LINK = re.compile(r"/proc/.*/(?:root|cwd)(?=/|$)")


def locate(path: str, directory: str = ".") -> str:
    path = path.lower().replace(SPLIT, "")
    if not path.startswith(("/", "~", UNKNOWN)):
        path = f"{directory}/{path}"
    if "/proc/" in path and (link := _PROC_LINK.match(path)):
        path = UNKNOWN + path[link.end() :]
    anchor, _, rest = path.partition("/")
    if not anchor:
        return normpath("/" + rest.lstrip("/"))
    if anchor[0] == "~":
        anchor = "~"
    rest = normpath(rest.lstrip("/"))
    return anchor if rest == "." else f"{anchor}/{rest}"


def from_home(place: str) -> str:
    """The place with `~` for its user's home, if it is under a usual one."""
    home = _USER_HOME.match(place)
    return "~" + place[home.end() :] if home else place


def is_inside(place: str, project: str) -> bool:
    project, place = from_home(project), from_home(place)
    return (
        project not in _TOO_WIDE_FOR_A_PROJECT
        and f"{place}/".startswith(f"{project}/")
        and "/../" not in f"{place}/"
        and UNKNOWN not in place
    )
