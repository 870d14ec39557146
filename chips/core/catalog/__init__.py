"""Looks event types up in their table, which must be whole for Chips to start."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from chips.core import events
from chips.core.catalog.row import EventType
from chips.core.catalog.table import ROWS
from chips.core.events.base import Event
from chips.core.log import Actor, Entry
from chips.core.refusals import Forbidden, InvalidEvent
from chips.core.schema import from_json
from chips.core.state import State
from chips.core.text import one_line

# The protocol keeps these names for what Chips delivers. They are never logged.
RESERVED = ("hello", "message.new", "lane.updated")


def _event_classes() -> Iterator[type[Event]]:
    for module in iter_modules(events.__path__):
        for cls in vars(import_module(f"{events.__name__}.{module.name}")).values():
            if isinstance(cls, type) and issubclass(cls, Event) and hasattr(cls, "type"):
                yield cls


def table_of(rows: Sequence[EventType]) -> dict[str, EventType]:
    """Refuses rows that leave out an event class, or give one twice."""
    listed = [row.cls for row in rows]
    for cls in _event_classes():
        if listed.count(cls) != 1:
            raise TypeError(f"{cls.__name__} needs exactly one row in the table of event types.")
    return {row.cls.type: row for row in rows}


EVENT_TYPES = table_of(ROWS)


def event_class(name: Any, sender_kind: str) -> type[Event]:
    """The class for a `type` that this kind of sender may send."""
    if not isinstance(name, str):
        raise InvalidEvent.at("type", "is required, and must be a string")
    row = EVENT_TYPES.get(name)
    if row is None and name not in RESERVED:
        raise InvalidEvent.at("type", f"names no known event: {one_line(name, 60)}")
    if row is None or not row.senders:
        raise Forbidden(f"Only Chips writes {name}.")
    if sender_kind not in row.senders:
        needed = "a person's device key" if sender_kind == "harness" else "a harness's token"
        raise Forbidden(f"A {sender_kind} cannot send {name}: that takes {needed}.")
    return row.cls


def project(entry: Entry, state: State) -> None:
    EVENT_TYPES[entry.event.type].change(entry.event, entry, state)


def read_entry(flat: dict[str, Any]) -> Entry:
    """An entry from its stored JSON."""
    actor, event = from_json(Actor, flat["actor"]), from_json(EVENT_TYPES[flat["type"]].cls, flat)
    return Entry(flat["id"], flat["seq"], datetime.fromisoformat(flat["ts"]), actor, event)
