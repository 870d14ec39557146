"""The standing answers that an ask offers: exactly this, things like it, or the whole tool."""

import glob
import re
import shlex
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from attrs import evolve, frozen

from chips.core.actions import Risk, Rule, When, Width
from chips.core.policy.addresses import READING_METHODS
from chips.core.policy.matching import is_this_part
from chips.core.policy.names import words_in
from chips.core.policy.phrases import describe
from chips.core.policy.places import ALL_BELOW, from_home, is_too_wide, is_within
from chips.core.policy.steps import (
    FILE_READ,
    FILE_WRITE,
    SHELL,
    Concern,
    Invocation,
    Reading,
    Request,
    Step,
)
from chips.core.policy.surroundings import is_sensitive
from chips.core.policy.tables.names import DEPENDS_ON_INPUT
from chips.core.policy.tools import is_third_party, own_name
from chips.core.policy.words import UNKNOWN, is_literal, set_of

_OUTWARD = frozenset({"external", "external_communication"})
_DEPENDS_ON_INPUT = set_of(DEPENDS_ON_INPUT)
_AN_ID = re.compile(r"[0-9]+|(?=.*[0-9])(?:[0-9a-f-]{7,}|[a-z]+_\w{6,})", re.IGNORECASE)
_MOST_WORDS = _MOST_FOLDERS = 12
_CANNOT_BE_SPELLED = re.compile(rf"[*?$\\{{{UNKNOWN}]|/\.\./")


@frozen(kw_only=True)
class Offer:
    """A standing answer that a person may choose."""

    width: Width
    rules: tuple[Rule, ...]
    words: str
    default: bool = False


class _Grant(NamedTuple):
    """What one allow rule will name. Most asks offer what an earlier one did, so this is a key."""

    match: str
    prefix: str | None = None
    command: str | None = None
    paths: tuple[str, ...] | None = None
    hosts: tuple[str, ...] | None = None
    endpoints: tuple[str, ...] | None = None
    risk: tuple[Risk, ...] | None = None


def offers_for(reading: Reading, held: Sequence[Step]) -> tuple[Offer, ...]:
    """Narrowest first. Each of them would let the `held` steps through next time."""
    action = reading.action
    if action.money_usd is not None or not reading.complete:
        return ()
    match = SHELL if reading.kind == SHELL else glob.escape(reading.kind)
    declared = (
        When(
            risk=reading.risk or None,
            external=action.external or None,
            irreversible=action.irreversible or None,
        )
        if reading.declared_to_matter
        else None
    )
    similar: list[_Grant | None] = []
    if not action.irreversible and _OUTWARD.issuperset(reading.risk):
        similar = [_similar(reading, step, match) for step in held]
        if any(similar):  # A part with nothing like it is allowed only as it is.
            similar = [
                each or _as_it_is(reading, step) for each, step in zip(similar, held, strict=True)
            ]
    whole = [grant for step in held for grant in _whole_tool(step, match)]
    has_similar = bool(similar) and all(similar)
    default = "similar" if has_similar else _plainest(reading, held)
    offers = [_exact(reading, match, declared, default == "exact")] if reading.fits_a_rule else []
    if has_similar:
        offers.append(_offer("similar", tuple(filter(None, similar)), declared, True))
    if all(whole) and whole != similar:
        offers.append(_offer("tool", tuple(filter(None, whole)), declared, default == "tool"))
    return tuple(offers)


def _exact(reading: Reading, match: str, declared: When | None, is_default: bool) -> Offer:
    command, given = reading.command, reading.action.input
    when = When(command=command) if command else When(input={} if given is None else given)
    rule = Rule(match=match, decision="allow", when=_naming(declared, when))
    return Offer(width="exact", rules=(rule,), words=describe(rule), default=is_default)


@lru_cache(maxsize=256)
def _offer(
    width: Width, grants: tuple[_Grant, ...], declared: When | None, is_default: bool
) -> Offer:
    # Grants that differ only in their prefixes become one rule.
    prefixes: dict[tuple[_Grant, bool], dict[str, None]] = {}
    for grant in grants:
        alike = prefixes.setdefault((grant._replace(prefix=None), grant.prefix is None), {})
        if grant.prefix:
            alike[grant.prefix] = None
    rules = []
    for (grant, _), starts in prefixes.items():
        when = When(
            starts_with=tuple(starts) or None,
            command=grant.command,
            paths=grant.paths,
            hosts=grant.hosts,
            endpoints=grant.endpoints,
            risk=grant.risk,
        )
        narrowed = _naming(declared, when) if starts or any(grant[1:]) else declared
        rules.append(Rule(match=grant.match, decision="allow", when=narrowed))
    words = "; ".join(map(describe, rules))
    return Offer(width=width, rules=tuple(rules), words=words, default=is_default)


def _naming(declared: When | None, when: When) -> When:
    """A rule has to name what the ask declared, or it would not cover it."""
    if declared is None:
        return when
    risk = tuple(dict.fromkeys([*(declared.risk or ()), *(when.risk or ())])) or None
    return evolve(when, risk=risk, external=declared.external, irreversible=declared.irreversible)


def _plainest(reading: Reading, held: Sequence[Step]) -> Width:
    """Where there is no middle: the tool, unless its input may be what decides."""
    if reading.kind == SHELL or reading.declared_to_matter or held[0].concerns:
        return "exact"
    if not reading.action.input or held[0].is_read or held[0].is_routine:
        return "tool"
    is_mild = _DEPENDS_ON_INPUT.isdisjoint(words_in(own_name(reading.kind)))
    return "tool" if is_third_party(reading.kind) and is_mild else "exact"


def _as_it_is(reading: Reading, step: Step) -> _Grant | None:
    if is_this_part(step.text, step):
        return _Grant(SHELL, command=step.text)
    return _Grant(SHELL, command=reading.command) if reading.fits_a_rule else None


def _similar(reading: Reading, step: Step, match: str) -> _Grant | None:
    """The same subcommand, folder or endpoint. What destroys is widened only to its own folder."""
    call, concerns = step.call, step.concerns
    places = [concern.place for concern in concerns if concern.place]
    others = [concern for concern in concerns if not concern.place]
    if step.goes_anywhere or any(map(is_sensitive, places)):
        return None
    if step.requests:
        methods = {each.method for each in step.requests}
        if "DELETE" in methods or any(each.risk != "external" for each in concerns):
            return None
        if call is None and methods == {"GET"}:
            return _Grant(match, hosts=tuple(dict.fromkeys(each.host for each in step.requests)))
        return _Grant(match, endpoints=tuple(dict.fromkeys(map(_shape, step.requests))))
    if step.is_read and places:
        folders = None if others else _folders(places, reading.project, for_writing=False)
        return _Grant(FILE_READ if match == SHELL else match, paths=folders) if folders else None
    if step.only_writes and step.writes and (concerns or not call):
        folders = _folders(step.writes, reading.project, for_writing=True)
        prefix = _prefix(call, call.program_at + 1, others) if call else None
        is_named = prefix if call else not others
        # The files beside one at the project's top are its most precious.
        if not (folders and is_named) or (others and "./*" in folders):
            return None
        if any(each.risk != "destructive" for each in concerns):
            return None
        return _Grant(FILE_WRITE if match == SHELL and not call else match, prefix, paths=folders)
    if not (call and call.stem_end and _OUTWARD.issuperset(each.risk for each in concerns)):
        return None
    end = max([call.stem_end, *((concern.at or 0) + 1 for concern in concerns)])
    prefix = _prefix(call, end, concerns)
    return _Grant(SHELL, prefix) if prefix else None


def _whole_tool(step: Step, match: str) -> list[_Grant | None]:
    """It is not offered for a part that destroys or handles secrets, and never covers one."""
    call, concerns = step.call, step.concerns
    if match != SHELL:
        return [_Grant(match) if all(concern.at == 0 for concern in concerns) else None]
    if not (call and call.programs and _OUTWARD.issuperset(each.risk for each in concerns)):
        return [None]
    end = call.program_at + 1
    if prefix := _prefix(call, end, concerns):
        return [_Grant(SHELL, prefix)]
    prefix = _prefix(call, end, [each for each in concerns if each.risk != "external"])
    return [_Grant(SHELL, prefix), _Grant(SHELL, prefix, risk=("external",))] if prefix else [None]


def _prefix(call: Invocation, end: int, to_name: Iterable[Concern]) -> str | None:
    if not call.reach < end <= len(call.words):
        return None
    if any(concern.at is None or concern.at >= end for concern in to_name):
        return None
    words = call.words[max(at for at in call.openings if at < end) : end]
    return _joined(words) if len(words) <= _MOST_WORDS and sum(map(len, words)) <= 200 else None


@lru_cache(maxsize=1024)
def _joined(words: tuple[str, ...]) -> str | None:
    return shlex.join(words) if all(map(is_literal, words)) else None


def _shape(request: Request) -> str:
    if request.method in READING_METHODS:
        return f"{request.method} {request.host}/**"
    names = (
        "*" if _AN_ID.fullmatch(name) or not is_literal(name) else re.sub(r"[*\s]", "?", name)
        for name in request.path.split("/")
    )
    return f"{request.method} {request.host}{'/'.join(names)}"


def _folders(places: Iterable[str], project: str, *, for_writing: bool) -> tuple[str, ...] | None:
    folders = [_folder(from_home(place), from_home(project), for_writing) for place in places]
    distinct = tuple(dict.fromkeys(filter(None, folders)))
    return None if None in folders or len(distinct) > _MOST_FOLDERS else distinct


def _folder(place: str, project: str, for_writing: bool) -> str | None:
    """A pattern for a folder taken whole, or else for the files beside this one."""
    is_whole = not is_literal(place)
    folder = place.removesuffix(ALL_BELOW) if is_whole else place.rpartition("/")[0] or "/"
    while not for_writing and not is_literal(folder):
        folder = folder.rpartition("/")[0]
    if not folder or not is_literal(folder) or _CANNOT_BE_SPELLED.search(f"{place}/"):
        return None
    if is_whole and (is_too_wide(folder) or (for_writing and is_within(project, folder))):
        return None
    if is_too_wide(folder):
        return place
    if is_within(folder, project):
        folder = "." + folder.removeprefix(project)
    return f"{folder}/**" if is_whole else f"{folder}/*"
