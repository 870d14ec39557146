"""Where a path leads, worked out from its text alone.

A place is a normalised, lower-case path. It starts with `/`, with `~` (the agent's home, wherever
that is), with `.` (a working directory that the ask did not give) or with an unknown piece.
"""

import re
from posixpath import normpath

from chips.core.policy.words import SPLIT, STAR, UNKNOWN, set_of

MAX_PATH = 4096
ALL_BELOW = f"/{STAR}{STAR}"  # after a folder, everything that it holds

_USER_HOME = re.compile(r"(?:/var)?(?:/(?:home|users)/[^/]+|/root)(?=/|$)")
_TOO_WIDE = set_of("/ ~ /home /users /etc /var /proc /tmp /var/tmp /usr /opt")
# macOS reaches these through links.
_PRIVATE = re.compile(r"^/private(?=/(?:tmp|var|etc)(?:/|$))")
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
        place = normpath("/" + rest.lstrip("/"))
        return _PRIVATE.sub("", place) if place.startswith("/private/") else place
    if anchor[0] == "~":
        anchor = "~"
    rest = normpath(rest.lstrip("/"))
    return anchor if rest == "." else f"{anchor}/{rest}"


def from_home(place: str) -> str:
    """The place with `~` for its user's home, if it is under a usual one."""
    home = _USER_HOME.match(place)
    return "~" + place[home.end() :] if home else place


def is_too_wide(folder: str) -> bool:
    """For a project, or for a standing answer."""
    return from_home(folder) in _TOO_WIDE


def is_within(place: str, folder: str) -> bool:
    return (
        f"{place}/".startswith(f"{folder}/") and "/../" not in f"{place}/" and UNKNOWN not in place
    )
