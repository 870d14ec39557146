"""The projection for each event type. A type with none is only logged."""

from collections.abc import Callable
from typing import Any, TypeVar

from chips.core.events.base import Event
from chips.core.log import Entry
from chips.core.state import State

Projection = Callable[[Any, Entry, State], None]
P = TypeVar("P", bound=Projection)

PROJECTIONS: dict[type[Event], Projection] = {}


def projects(*types: type[Event]) -> Callable[[P], P]:
    def register(projection: P) -> P:
        PROJECTIONS.update(dict.fromkeys(types, projection))
        return projection

    return register
