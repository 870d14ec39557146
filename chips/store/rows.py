"""Entries and records as table rows."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Any, NamedTuple

from chips.core import records
from chips.core.draft import Sealed
from chips.core.events.asks import Answering, Asking
from chips.core.events.runs import RunStarted
from chips.core.log import Entry
from chips.core.records import Approval, Ask, Record, Run, Space, Spend, Work
from chips.core.schema import from_json, to_json
from chips.core.state import Key, Stored
from chips.core.text import searchable
from chips.core.wire import abridge, dumps, loads

BRIEF_OVER_BYTES = 8192

KINDS: dict[type[Stored], str] = {
    Entry: "entry",
    records.Approval: "approval",
    records.Code: "code",
    records.Device: "device",
    records.Harness: "harness",
    records.Person: "person",
    records.Price: "price",
    records.Question: "question",
    records.Run: "run",
    records.Secret: "secret",
    records.Space: "space",
    records.SpaceKey: "space_key",
    records.Spend: "spend",
    records.Tally: "tally",
    records.Token: "token",
    records.Workspace: "workspace",
}
CLASSES = {kind: cls for cls, kind in KINDS.items()}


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


def _brief(fields: dict[str, Any], body: str) -> str | None:
    return dumps(abridge(fields)) if len(body) > BRIEF_OVER_BYTES else None


def _milestone(entry: Entry) -> str | None:
    event = entry.event
    if isinstance(event, Asking):
        return f"{event.ask_id} asked"
    if isinstance(event, Answering):
        return f"{event.ask_id} answered"
    return f"{event.run_id} started" if isinstance(event, RunStarted) else None


def event_row(sealed: Sealed) -> EventRow:
    entry = sealed.link.entry
    return EventRow(
        entry.seq,
        entry.event.type,
        entry.event.space_id,
        entry.event.run_id,
        None if sealed.audience is None else list(sealed.audience),
        entry.receipt,
        _milestone(entry),
        sealed.digest,
        sealed.link.hash,
        _brief(sealed.flat, sealed.body),
        sealed.body,
    )


def _search_text(texts: Iterable[str | None]) -> str:
    return " ".join(searchable(text[:2000]) for text in texts if text)


def _columns(record: Record) -> dict[str, Any]:
    """What lists find a record by."""
    if isinstance(record, Space):
        return {"members": list(record.members)}
    if isinstance(record, Spend):
        day = date.fromisoformat(record.day).toordinal()
        return {"position": day, "space_id": record.space_id, "parent_id": record.harness_id}
    if not isinstance(record, Work):
        return {}
    columns = {"position": record.seq, "space_id": record.space_id, "parent_id": record.harness_id}
    texts = [record.harness_name, record.space_title]
    if isinstance(record, Run):
        texts += [record.goal, record.branch, record.summary, record.error]
        return columns | {"state": record.state, "search": _search_text(texts)}
    assert isinstance(record, Ask)
    texts += [record.headline, record.resolved_by_name]
    if isinstance(record, Approval):
        texts += [record.action.kind, record.question, record.reason]
    return columns | {
        "run_id": record.run_id,
        "state": record.state,
        "due": record.expires_at if record.state == "pending" else None,
        "for_people": not isinstance(record, Approval) or record.for_people,
        "search": _search_text(texts),
    }


def record_row(record: Record, version: int) -> RecordRow:
    fields = to_json(record)
    body = dumps(fields)
    return RecordRow(
        record.record_id,
        KINDS[type(record)],
        version,
        **_columns(record),
        brief=_brief(fields, body) if isinstance(record, Work) else None,
        body=body,
    )


def read_row(kind: str, record_id: str, body: str) -> tuple[Key, Stored]:
    cls = CLASSES[kind]
    stored = Entry.from_json(loads(body)) if cls is Entry else from_json(cls, loads(body))
    return (cls, record_id), stored
