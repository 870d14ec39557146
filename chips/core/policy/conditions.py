"""A rule's conditions on what an action touches: paths, hosts, endpoints and arguments."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fnmatch import fnmatchcase
from typing import Any, Literal

from chips.core.actions import Argument, When
from chips.core.policy.arguments import Fit
from chips.core.policy.patterns import (
    catches_place,
    covers_place,
    fits_endpoint,
    fits_host,
    fixed_part,
)
from chips.core.policy.steps import Concern, Reading, Step
from chips.core.policy.surroundings import is_sensitive

# Which of a step's paths a rule is about. One for file.write is about a shell's writes as well.
Aspect = Literal["reads", "writes", "both"]

_NUMBER = re.compile(r"-?[0-9]{1,40}(?:\.[0-9]{1,40})?")


def catches_target(when: When, aspect: Aspect, reading: Reading, step: Step) -> Fit:
    """For a deny or ask rule: any one path, host or value is enough."""
    fits = [_catches_value(argument, reading.action.input) for argument in when.arguments or ()]
    if when.paths:
        fits.append(max(_path_fits(when.paths, aspect, reading.project, step), default=Fit.NO))
    if when.hosts:
        is_named = any(fits_host(pattern, host) for pattern in when.hosts for host in step.hosts)
        fits.append(Fit.YES if is_named else Fit.MAYBE if step.goes_anywhere else Fit.NO)
    if when.endpoints:
        is_sent = any(fits_endpoint(p, each) for p in when.endpoints for each in step.requests)
        fits.append(Fit.YES if is_sent else Fit.MAYBE if step.goes_anywhere else Fit.NO)
    return min(fits, default=Fit.YES)


def _path_fits(paths: tuple[str, ...], aspect: Aspect, project: str, step: Step) -> Iterator[Fit]:
    for pattern in paths:
        for place in step.writes if aspect != "reads" else ():
            yield catches_place(pattern, project, place, with_contents=True)
        if aspect == "writes" and (step.is_read or step.only_writes):
            continue
        for place in step.reads:
            fit = catches_place(pattern, project, place, with_contents=False)
            # A formatter, or a program that Chips does not know, may write what it names.
            yield min(fit, Fit.MAYBE) if aspect == "writes" else fit


def covers_target(when: When, aspect: Aspect, reading: Reading, step: Step) -> bool:
    """For an allow rule: every path, host and value must fit."""
    if when.paths:
        if aspect == "reads" and not step.is_read:
            return False
        if aspect == "writes" and not (step.only_writes and step.writes):
            return False
        places = step.writes or step.reads
        fits = (any(covers_place(p, reading.project, each) for p in when.paths) for each in places)
        if not places or not (any(fits) if step.is_read else all(fits)):
            return False
    if (when.hosts or when.endpoints) and not step.requests:
        return False
    for request in step.requests:
        if when.hosts and not any(fits_host(pattern, request.host) for pattern in when.hosts):
            return False
        if when.endpoints and not any(fits_endpoint(each, request) for each in when.endpoints):
            return False
    # One field of a shell tool's input cannot vouch for each part of its command.
    return not when.arguments or (
        reading.command is None
        and all(_covers_value(argument, reading.action.input) for argument in when.arguments)
    )


def names_concern(when: When, reading: Reading, step: Step, concern: Concern) -> bool:
    """Whether an allow rule that fits the step spells this out."""
    if concern.place and when.paths:
        # `docs/` does not mean `docs/.env`.
        return any(
            covers_place(pattern, reading.project, concern.place)
            and (
                not is_sensitive(concern.place)
                or is_sensitive(fixed_part(pattern, reading.project))
            )
            for pattern in when.paths
        )
    if concern.place or not step.requests:
        return False
    if concern.risk == "destructive" and concern.at is not None and when.endpoints:
        return all(each.upper().startswith("DELETE ") for each in when.endpoints)
    return concern.risk == "external" and bool(when.hosts or when.endpoints)


def _values(given: Any, name: str) -> list[Any]:
    """What stands under a dotted name. A list stands for each of its items."""
    values = [given]
    for key in name.split("."):
        values = [each.get(key) for each in _items(values) if isinstance(each, dict)]
    return values


def _items(values: list[Any]) -> Iterator[Any]:
    for value in values:
        yield from _items(value) if isinstance(value, list) else [value]


def _catches_value(argument: Argument, given: Any) -> Fit:
    values = _values(given, argument.name)
    tested = (_test(argument, each, loosely=True) for each in (*values, *_items(values)))
    return max(tested, default=Fit.NO)


def _covers_value(argument: Argument, given: Any) -> bool:
    values = _values(given, argument.name)
    if not isinstance(argument.equals, list):
        values = list(_items(values))
    return bool(values) and all(_test(argument, each, loosely=False) is Fit.YES for each in values)


def _test(argument: Argument, value: Any, *, loosely: bool) -> Fit:
    """`loosely` takes "150" for 150, and ignores case."""
    if value is None:
        return Fit.NO
    if argument.equals is not None:
        is_spelled = loosely and str(value).lower() == str(argument.equals).lower()
        return Fit.YES if is_spelled or same_json(argument.equals, value) else Fit.NO
    if isinstance(value, list):
        return Fit.NO
    if argument.matches is not None:
        text, pattern = str(value), argument.matches
        if loosely:
            text, pattern = text.lower(), pattern.lower()
        return Fit.YES if not isinstance(value, dict) and fnmatchcase(text, pattern) else Fit.NO
    if isinstance(value, bool) or not (
        isinstance(value, int | Decimal) or _NUMBER.fullmatch(str(value))
    ):
        return Fit.MAYBE
    number = Decimal(value)
    is_over = argument.over is None or number > argument.over
    return Fit.YES if is_over and (argument.under is None or number < argument.under) else Fit.NO


def same_json(one: Any, other: Any) -> bool:
    """Equality in which `true` is not 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same_json(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same_json, one, other))
    return isinstance(one, bool) == isinstance(other, bool) and bool(one == other)
