"""The patterns in a rule's `paths`, `hosts` and `endpoints`, and whether something fits one."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile

from chips.core.policy.arguments import Fit
from chips.core.policy.places import from_home, locate
from chips.core.policy.steps import Request
from chips.core.policy.words import UNKNOWN, is_glob, is_literal, may_be

ANY_DEPTH = "**"


def has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text


@lru_cache(maxsize=4096)
def _names_of(pattern: str, project: str) -> tuple[str, ...]:
    """As in .gitignore, a bare name stands at any depth, and a folder has its contents."""
    path = pattern.strip().rstrip("/") or "/"
    if "/" not in path and path not in ("~", ".", ".."):
        path = f"{ANY_DEPTH}/{path}"
    names = from_home(locate(path, project)).rstrip("/").split("/")
    return tuple(names if has_wildcard(names[-1]) else [*names, ANY_DEPTH])


def _fits(names: Sequence[str], pattern: Sequence[str], exact_names: bool = False) -> bool:
    """With `exact_names`, a name that is itself a glob fits only `**`."""
    reached = {0}
    for name in (*names, None):
        for at in range(len(pattern)):
            if at in reached and pattern[at] == ANY_DEPTH:
                reached.add(at + 1)
        if name is None or not reached:
            break
        is_vague = exact_names and is_glob(name)
        reached = {
            at + (pattern[at] != ANY_DEPTH)
            for at in reached - {len(pattern)}
            if pattern[at] == ANY_DEPTH
            or (not is_vague and fnmatchcase(name, pattern[at].replace("[", "[[]")))
        }
    return len(pattern) in reached


def covers_place(pattern: str, project: str, place: str) -> bool:
    names = from_home(place).split("/")
    is_sure = UNKNOWN not in place and ".." not in names
    return is_sure and _fits(names, _names_of(pattern, project), exact_names=True)


def fixed_part(pattern: str, project: str) -> str:
    """The place that a pattern spells out, without its wildcards."""
    return "/".join(name.replace("*", "") for name in _names_of(pattern, project)).rstrip("/")


def catches_place(pattern: str, project: str, place: str, *, with_contents: bool) -> Fit:
    """`with_contents` says that touching a folder may touch what it holds."""
    names, wanted = from_home(place).rstrip("/").split("/"), _names_of(pattern, project)
    is_bare = "/" not in pattern.strip().rstrip("/") and ANY_DEPTH in wanted
    if _fits(names, wanted) or (is_bare and _fits(names, wanted[wanted.index(ANY_DEPTH) :])):
        return Fit.YES
    if names[0].startswith(UNKNOWN):
        return Fit.MAYBE
    if is_literal(place) and (not with_contents or place == project):
        return Fit.NO
    way = list(takewhile(lambda name: not has_wildcard(name), wanted))
    if is_bare:
        last = wanted[-1] if wanted[-1] != ANY_DEPTH else wanted[-2]
        fits = (may_be(name, last.replace("*", "x")) for name in names if not is_literal(name))
        return Fit.MAYBE if any(fits) else Fit.NO
    is_on_the_way = all(map(may_be, names, way))
    return Fit.MAYBE if is_on_the_way and (len(names) < len(way) or is_glob(place)) else Fit.NO


def fits_host(pattern: str, host: str) -> bool:
    return fnmatchcase(host, pattern.strip().lower().replace("[", "[[]"))


def fits_endpoint(pattern: str, request: Request) -> bool:
    method, _, address = pattern.strip().partition(" ")
    host, *path = address.strip().rstrip("/").split("/")
    return (
        method.upper() in ("*", request.method)
        and fits_host(host, request.host)
        and _fits(request.path.split("/")[1:], path)
    )
