"""The rule for each event type. A type with none is admitted once it has been placed."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, TypeVar

from attrs import field, frozen

from chips.core.draft import Draft
from chips.core.events.base import Event
from chips.core.log import Actor, Entry
from chips.core.policy import Reading


@frozen
class Prepared:
    """Slow work on an event, done before it joins the appender's queue.

    `reading` is of the action that the event brings; `as_asked`, of open approvals, by their ids.
    """

    reading: Reading | None = None
    as_asked: Mapping[str, Reading] = field(factory=dict)
    built_in_cost: Decimal | None = None


Rule = Callable[[Draft, Actor, Any, Prepared], Entry]
R = TypeVar("R", bound=Rule)

RULES: dict[type[Event], Rule] = {}


def admits(*types: type[Event]) -> Callable[[R], R]:
    def register(rule: R) -> R:
        RULES.update(dict.fromkeys(types, rule))
        return rule

    return register
