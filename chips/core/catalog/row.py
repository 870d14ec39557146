"""One row of the table of event types."""

from collections.abc import Callable
from typing import Any

from attrs import frozen

from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events.base import Event
from chips.core.log import Actor, Entry
from chips.core.refusals import Forbidden
from chips.core.state import State


@frozen
class EventType:
    """No column has a default, so nothing is admitted because a line was forgotten."""

    cls: type[Event]
    senders: frozenset[str]
    admit: Callable[[Draft, Actor, Any, Prepared], Entry]
    change: Callable[[Any, Entry, State], None]


def as_sent(draft: Draft, sender: Actor, event: Event, _: Prepared) -> Entry:
    return draft.append(sender, event)


def never(draft: Draft, sender: Actor, event: Event, _: Prepared) -> Entry:
    raise Forbidden(f"Only Chips writes {event.type}.")


def nothing(event: Event, entry: Entry, state: State) -> None:
    """The event is only logged."""
