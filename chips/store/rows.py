"""Entries and records as table rows."""

from collections.abc import Iterable
from datetime import datetime
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, NamedTuple

from chips.core import records
from chips.core.catalog import read_entry
from chips.core.draft import Sealed
from chips.core.events.asks import Answering, Asking
from chips.core.events.base import Event
from chips.core.events.runs import Late, RunStarted
from chips.core.log import Entry
from chips.core.records.base import KINDS, Record, Work
from chips.core.schema import from_json, to_json
from chips.core.state import Key, Stored
from chips.core.text import searchable
from chips.core.wire import abridge, dumps, loads

BRIEF_OVER_BYTES = 8192

for module in iter_modules(records.__path__):  # Each adds its kinds as it is imported.
    import_module(f"{records.__name__}.{module.name}")
CLASSES: dict[str, type[Stored]] = {Entry.stored_as: Entry, **KINDS}


class EventRow(NamedTuple):
    seq: int
    type: str
    space_id: str | None
    run_id: str | None
    audience: list[str] | None
    receipt: str | None
    milestone: str | None
    digest: str
    hash: str
    brief: str | None
    body: str


# Those of an EventRow, as far as `milestone`.
DerivedColumns = tuple[int, str, str | None, str | None, list[str] | None, str | None, str | None]


class RecordRow(NamedTuple):
    id: str
    kind: str
    version: int
    position: int = 0
    space_id: str | None = None
    run_id: str | None = None
    parent_id: str | None = None
    state: str | None = None
    due: datetime | None = None
    for_people: bool | None = None
    members: list[str] | None = None
    search: str | None = None
    brief: str | None = None
    body: str = ""


def brief_of(fields: dict[str, Any], body: str) -> str | None:
    return dumps(abridge(fields)) if len(body) > BRIEF_OVER_BYTES else None


def _milestone(event: Event) -> str | None:
    if isinstance(event, Asking):
        return f"{event.ask_id} asked"
    if isinstance(event, Answering):
        return f"{event.ask_id} answered"
    return f"{event.run_id} started" if isinstance(event, RunStarted) else None


def event_row(sealed: Sealed) -> EventRow:
    columns = derived_columns(sealed.link.entry, sealed.audience)
    brief = brief_of(sealed.flat, sealed.body)
    return EventRow(*columns, sealed.digest, sealed.link.hash, brief, sealed.body)


def derived_columns(entry: Entry, audience: tuple[str, ...] | None) -> DerivedColumns:
    event = entry.event
    return (
        entry.seq,
        event.type,
        event.space_id,
        event.about_run if isinstance(event, Late) else event.run_id,
        None if audience is None else list(audience),
        entry.receipt,
        _milestone(event),
    )


def _search_text(texts: Iterable[str | None]) -> str:
    return " ".join([searchable(text[:2000]) for text in texts if text])


def record_row(record: Record, version: int) -> RecordRow:
    fields = to_json(record)
    body = dumps(fields)
    return RecordRow(
        record.record_id,
        record.stored_as,
        version,
        **record.listed_by(),
        search=_search_text(record.searched_by()) or None,
        brief=brief_of(fields, body) if isinstance(record, Work) else None,
        body=body,
    )


def read_row(kind: str, record_id: str, body: str) -> tuple[Key, Stored]:
    cls = CLASSES[kind]
    stored = read_entry(loads(body)) if cls is Entry else from_json(cls, loads(body))
    return (cls, record_id), stored
