"""Rules and levels in plain words."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from functools import partial

import simplejson

from chips.core.actions import Argument, Rule, When
from chips.core.text import one_line, visible

LEVELS = (
    "asks about everything",
    "allows reads",
    "allows reads and routine work",
    "allows all that Chips can read",
)
_as_json = simplejson.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def describe(rule: Rule, names: Mapping[str, str] | None = None) -> str:
    """All of a rule but its reason, such as: ask shell.exec starting with `make`, answered by Ana.

    `names` says what to call the people whom the rule gives by id.
    """

    def people(approvers: Iterable[str]) -> str:
        return " or ".join(visible((names or {}).get(each, each)) for each in approvers)

    return ", ".join([_what(rule, visible), *_who(rule, people)])


def describe_briefly(rule: Rule) -> str:
    """Enough to know a rule by, for a reason that is stored with every ask."""
    return one_line(_what(rule, partial(one_line, limit=80)), 400)


def _what(rule: Rule, show: Callable[[str], str]) -> str:
    conditions = _conditions(rule.when, show) if rule.when else ()
    return " ".join([rule.decision, show(rule.match), *conditions])


def _conditions(when: When, show: Callable[[str], str]) -> Iterator[str]:
    def any_of(texts: Iterable[str]) -> str:
        return " or ".join(f"`{show(text)}`" for text in texts)

    if when.starts_with:
        yield f"starting with {any_of(when.starts_with)}"
    if when.command is not None:
        yield f"exactly {any_of([when.command])}"
    if when.input is not None:
        yield f"with exactly the input {any_of([_as_json(when.input)])}"
    if when.paths:
        yield f"on the paths {any_of(when.paths)}"
    if when.hosts:
        yield f"to the host {any_of(when.hosts)}"
    if when.endpoints:
        yield f"sending {any_of(when.endpoints)}"
    for index, argument in enumerate(when.arguments or ()):
        yield f"{'and' if index else 'when'} {any_of([argument.name])} {show(_test(argument))}"
    if when.risk:
        yield "with risk " + " or ".join(dict.fromkeys(when.risk))
    for name, flag in (("external", when.external), ("irreversible", when.irreversible)):
        if flag is not None:
            yield f"when {name}" if flag else f"when not {name}"
    if when.money_usd_over is not None:
        yield f"over ${show(str(when.money_usd_over))}"


def _test(argument: Argument) -> str:
    if argument.equals is not None:
        return f"is {_as_json(argument.equals)}"
    if argument.matches is not None:
        return f"matches `{argument.matches}`"
    bounds = (("over", argument.over), ("under", argument.under))
    return "is " + " and ".join(f"{side} {bound}" for side, bound in bounds if bound is not None)


def _who(rule: Rule, people: Callable[[Iterable[str]], str]) -> Iterator[str]:
    if (rule.quorum or 1) > 1:
        among = f" from {people(rule.approvers)}" if rule.approvers else ""
        yield f"answered by {rule.quorum} different people{among}"
    elif rule.approvers:
        yield f"answered by {people(rule.approvers)}"
    if rule.not_requester:
        yield "never by the requester"
    if rule.remind_after:
        yield f"with a reminder after {_span(rule.remind_after)}"
    if rule.escalate_after and rule.escalate_to:
        yield f"going to {people(rule.escalate_to)} too after {_span(rule.escalate_after)}"


def _span(seconds: Decimal) -> str:
    unit, size = next((each for each in _UNITS if seconds % each[1] == 0), ("second", 1))
    count = (Decimal(seconds) / size).normalize()
    return f"{count:f} {unit}{'' if count == 1 else 's'}"
