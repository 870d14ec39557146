"""The standing answers that an ask offers: exactly this, things like it, or the whole tool."""

import glob
import re
import shlex
from collections.abc import Iterable, Sequence

from attrs import evolve, frozen

from chips.core.actions import Rule, When, Width
from chips.core.policy.addresses import READING_METHODS
from chips.core.policy.matching import covers
from chips.core.policy.names import words_in
from chips.core.policy.patterns import has_wildcard
from chips.core.policy.phrases import describe
from chips.core.policy.places import ALL_BELOW, from_home, is_too_wide, is_within
from chips.core.policy.steps import FILE_READ, FILE_WRITE, SHELL, Reading, Request, Step
from chips.core.policy.surroundings import is_sensitive
from chips.core.policy.tables.names import DEPENDS_ON_INPUT
from chips.core.policy.tools import is_third_party, own_name
from chips.core.policy.words import is_literal, set_of

_OUTWARD = frozenset({"external", "external_communication"})
_DEPENDS_ON_INPUT = set_of(DEPENDS_ON_INPUT)
_AN_ID = re.compile(r"[0-9]+|(?=.*[0-9])(?:[0-9a-f-]{7,}|[a-z]+_\w{6,})", re.IGNORECASE)
_MOST_WORDS, _MOST_RULES = 12, 12


@frozen(kw_only=True)
class Offer:
    """A standing answer that a person may choose."""

    width: Width
    rules: tuple[Rule, ...]
    words: str
    default: bool = False


def offers_for(reading: Reading, held: Sequence[Step]) -> tuple[Offer, ...]:
    """Narrowest first. Each of them would let the `held` steps through next time."""
    if reading.action.money_usd is not None or not reading.complete:
        return ()
    exact = _exact(reading)
    by_width: dict[Width, tuple[Rule, ...]] = {"exact": exact}
    if not reading.action.irreversible and _OUTWARD.issuperset(reading.risk):
        alike = [_obeyed(reading, step, _similar(reading, step)) for step in held]
        if any(alike):
            # A part with nothing like it is allowed only as it is.
            for index, step in enumerate(held):
                alike[index] = (
                    alike[index]
                    or _obeyed(reading, step, [_allow(reading, When(command=step.text))])
                    or list(exact)
                )
            by_width["similar"] = _merged(alike) if all(alike) else ()
    whole = [_obeyed(reading, step, _whole_tool(reading, step)) for step in held]
    if all(whole) and _merged(whole) != by_width.get("similar"):
        by_width["tool"] = _merged(whole)
    by_width = {width: rules for width, rules in by_width.items() if 0 < len(rules) <= _MOST_RULES}
    default = "similar" if "similar" in by_width else _plainest(reading, held)
    return tuple(
        Offer(width=width, rules=rules, words=words_for(rules), default=width == default)
        for width, rules in by_width.items()
    )


def words_for(rules: Iterable[Rule]) -> str:
    return "; ".join(map(describe, rules))


def _plainest(reading: Reading, held: Sequence[Step]) -> Width:
    """Where there is no middle: the tool, unless its input may be what decides."""
    if reading.kind == SHELL or reading.declared_to_matter or held[0].concerns:
        return "exact"
    if not reading.action.input or held[0].is_read or held[0].is_routine:
        return "tool"
    is_mild = _DEPENDS_ON_INPUT.isdisjoint(words_in(own_name(reading.kind)))
    return "tool" if is_third_party(reading.kind) and is_mild else "exact"


def _allow(reading: Reading, when: When, match: str | None = None) -> Rule:
    """It names what the ask declared, or it would not cover it."""
    action = reading.action
    if reading.declared_to_matter:
        when = evolve(
            when,
            risk=reading.risk or when.risk,
            external=action.external or None,
            irreversible=action.irreversible or None,
        )
    narrowed = when if when != When() else None
    return Rule(match=match or glob.escape(reading.kind), decision="allow", when=narrowed)


def _obeyed(reading: Reading, step: Step, rules: list[Rule]) -> list[Rule]:
    return rules if any(covers(rule, reading, step) for rule in rules) else []


def _merged(each_steps: list[list[Rule]]) -> tuple[Rule, ...]:
    """Rules that differ only in their prefixes become one."""
    prefixes: dict[Rule, dict[str, None]] = {}
    others: dict[Rule, None] = {}
    for rule in (rule for rules in each_steps for rule in rules):
        if rule.when and rule.when.starts_with:
            rest = evolve(rule, when=evolve(rule.when, starts_with=None))
            prefixes.setdefault(rest, {}).update(dict.fromkeys(rule.when.starts_with))
        else:
            others[rule] = None
    joined = (
        evolve(rest, when=evolve(rest.when or When(), starts_with=tuple(starts)))
        for rest, starts in prefixes.items()
    )
    return (*joined, *others)


def _exact(reading: Reading) -> tuple[Rule, ...]:
    if not reading.fits_a_rule:
        return ()
    if reading.command:
        return (_allow(reading, When(command=reading.command)),)
    given = reading.action.input
    return (_allow(reading, When(input={} if given is None else given)),)


def _similar(reading: Reading, step: Step) -> list[Rule]:
    """The same subcommand, folder or endpoint. What destroys is widened only to its own folder."""
    places = [concern.place for concern in step.concerns if concern.place]
    if any(map(is_sensitive, places)) or any(concern.risk is None for concern in step.concerns):
        return []
    if step.requests:
        if reading.kind != SHELL and {each.method for each in step.requests} == {"GET"}:
            hosts = tuple(dict.fromkeys(each.host for each in step.requests))
            return [_allow(reading, When(hosts=hosts))]
        if any(each.method == "DELETE" for each in step.requests):
            return []
        return [_allow(reading, When(endpoints=tuple(dict.fromkeys(map(_shape, step.requests)))))]
    if step.is_read and places:
        folders = _folders(places, reading.project, for_writing=False)
        match = FILE_READ if reading.kind == SHELL else None
        return [_allow(reading, When(paths=folders), match)] if folders else []
    if step.only_writes and step.writes and (step.concerns or not step.call):
        folders = _folders(step.writes, reading.project, for_writing=True)
        prefix = _prefix(step, step.call.program_at + 1) if step.call else None
        is_plain = all(each.risk == "destructive" for each in step.concerns)
        if not folders or not is_plain or (step.call and not prefix):
            return []
        # The files beside one at the project's top are its most precious.
        if "./*" in folders and any(not each.place for each in step.concerns):
            return []
        match = FILE_WRITE if reading.kind == SHELL and not prefix else None
        return [_allow(reading, When(starts_with=prefix, paths=folders), match)]
    if not step.call or not step.call.stem_end or step.goes_anywhere:
        return []
    if not _OUTWARD.issuperset(concern.risk for concern in step.concerns):
        return []
    end = max([step.call.stem_end, *((concern.at or 0) + 1 for concern in step.concerns)])
    prefix = _prefix(step, end)
    return [_allow(reading, When(starts_with=prefix))] if prefix else []


def _whole_tool(reading: Reading, step: Step) -> list[Rule]:
    """It never covers a part that destroys or handles secrets, unless the program is only that."""
    if reading.kind != SHELL:
        return [_allow(reading, When())]
    prefix = _prefix(step, step.call.program_at + 1) if step.call and step.call.programs else None
    risks = {concern.risk for concern in step.concerns}
    if not prefix or not _OUTWARD.issuperset(risks):
        return []
    rules = [_allow(reading, When(starts_with=prefix))]
    if "external" in risks and not _obeyed(reading, step, rules):
        rules.append(_allow(reading, When(starts_with=prefix, risk=("external",))))
    return rules


def _prefix(step: Step, end: int) -> tuple[str] | None:
    assert step.call
    words = step.call.words[max(at for at in step.call.openings if at < end) : end]
    is_plain = all(is_literal(word) and len(word) <= 200 for word in words)
    return (shlex.join(words),) if is_plain and 0 < len(words) <= _MOST_WORDS else None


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
    return None if None in folders else tuple(dict.fromkeys(filter(None, folders)))[:_MOST_RULES]


def _folder(place: str, project: str, for_writing: bool) -> str | None:
    """A pattern for a folder taken whole, or else for the files beside this one."""
    is_whole = not is_literal(place)
    folder = place.removesuffix(ALL_BELOW) if is_whole else place.rpartition("/")[0] or "/"
    while not for_writing and not is_literal(folder):
        folder = folder.rpartition("/")[0]
    if not folder or not is_literal(folder) or has_wildcard(place) or re.search(r"[$\\{]", place):
        return None
    if is_whole and (is_too_wide(folder) or (for_writing and is_within(project, folder))):
        return None
    if is_too_wide(folder):
        return place
    if is_within(folder, project):
        folder = "." + folder.removeprefix(project)
    return f"{folder}/**" if is_whole else f"{folder}/*"
