"""Projects the log again in bounded memory, shelving the records in a temporary table."""

from collections import OrderedDict
from collections.abc import AsyncIterator
from itertools import islice
from time import monotonic
from typing import Self

import trio

from chips.core.catalog import EVENT_TYPES, project, read_entry
from chips.core.draft import Sealed, audience
from chips.core.log import Entry, Link
from chips.core.records.base import Record
from chips.core.records.secrets import UNPROJECTED
from chips.core.state import Key, State, Stored
from chips.core.text import one_line
from chips.core.wire import loads
from chips.store.bridge import BadDatabase, Connection, Database
from chips.store.rows import EventRow, RecordRow, event_row, read_row, record_row
from chips.store.sql import named_queries

LAST_SEQ = 2**63 - 1
# The older half of the records is shelved once either is passed. Bytes are the events' bytes.
MOST_RECORDS = 2000
MOST_BYTES = 16 * 1024 * 1024
# Other requests get their turn this often.
_SECONDS_WITHOUT_PAUSE = 0.001


def queries_in(file_name: str) -> dict[str, str]:
    blanks = {
        "unprojected": UNPROJECTED,
        "event_columns": ", ".join(EventRow._fields),
        "record_columns": ", ".join(RecordRow._fields),
        "compared_columns": ", ".join(name for name in RecordRow._fields if name != "version"),
    }
    return {name: text.format(**blanks) for name, text in named_queries(file_name).items()}


QUERIES = queries_in("replay.sql")


class UnknownEvent(BadDatabase):
    """The log holds a type of event that only a later release knows."""

    def __init__(self, seq: int, type_: str) -> None:
        super().__init__(
            f"Event {seq} is a {one_line(type_, 60)}, which a newer Chips wrote and this one does"
            " not know. Upgrade Chips."
        )


class Unreadable(BadDatabase):
    """An event is not what Chips wrote, or does not follow from those before it."""


class _NotAtHand(Exception):
    pass


async def pages(
    source: Database | Connection, since: int = 0, until: int = LAST_SEQ
) -> AsyncIterator[list[EventRow]]:
    while rows := await source.fetch(QUERIES["stored_events"], since, until):
        yield list(map(EventRow._make, rows))
        since = rows[-1]["seq"]


class Replay:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._at_hand: OrderedDict[Key, Stored | None] = OrderedDict()
        self._changed_at: dict[Key, int] = {}
        self._bytes = 0
        self._pause_at = 0.0

    @classmethod
    async def begin(cls, connection: Connection) -> Self:
        """Lasts as long as the caller's transaction."""
        await connection.execute(QUERIES["make_shelf"])
        return cls(connection)

    def _recall(self, key: Key) -> Stored | None:
        if key not in self._at_hand:
            raise _NotAtHand(key)
        self._at_hand.move_to_end(key)
        return self._at_hand[key]

    async def apply(self, row: EventRow) -> EventRow:
        """Project the next event. Returns its row, with the columns that its body gives."""
        if monotonic() > self._pause_at:
            await trio.lowlevel.checkpoint()
            self._pause_at = monotonic() + _SECONDS_WITHOUT_PAUSE
        try:
            flat = loads(row.body)
            if flat["type"] not in EVENT_TYPES:
                raise UnknownEvent(row.seq, flat["type"])
            entry = read_entry(flat)
            readers = await self._project(entry, len(row.body))
        except (ValueError, LookupError, TypeError, AssertionError):
            raise Unreadable(f"Event {row.seq} was altered, and cannot be read.") from None
        return event_row(Sealed(Link(entry, "", row.hash), flat, row.body, row.digest, readers))

    async def rewrite(self, stored: list[EventRow], bodies: list[EventRow]) -> None:
        """Project `bodies`, and store each that now gives another row than the one `stored`."""
        given = [await self.apply(row) for row in bodies]
        if stale := [new for new, old in zip(given, stored, strict=True) if new != old]:
            await self._connection.execute(QUERIES["rewrite_events"], stale)

    async def _project(self, entry: Entry, size: int) -> tuple[str, ...] | None:
        while True:
            state = State(self._recall)
            try:
                project(entry, state)
                readers = audience(state, entry)
                break
            except _NotAtHand as miss:
                size += await self._fetch(miss.args[0])
        self._at_hand.update(state.changes)
        self._changed_at.update(dict.fromkeys(state.changes, entry.seq))
        self._bytes += size
        if self._bytes > MOST_BYTES:
            await self.shelve_all()
            self._bytes = 0
        elif len(self._at_hand) > MOST_RECORDS:
            await self._shelve(MOST_RECORDS // 2)
        return readers

    async def _fetch(self, key: Key) -> int:
        kind, record_id = key[0].stored_as, key[1]
        rows = await self._connection.fetch(QUERIES["find"], kind, record_id)
        self._at_hand[key] = read_row(kind, record_id, rows[0][0])[1] if rows else None
        return len(rows[0][0]) if rows else 0

    async def shelve_all(self) -> None:
        await self._shelve(len(self._at_hand))

    async def _shelve(self, count: int) -> None:
        rows = []
        for key in list(islice(self._at_hand, count)):
            record, seq = self._at_hand.pop(key), self._changed_at.pop(key, None)
            if seq and isinstance(record, Record):
                rows.append(record_row(record, seq))
        await self._connection.execute(QUERIES["shelve"], rows)

    async def first_difference(self) -> str | None:
        """The kind and id of a stored record that is not what the replay gave, if there is one."""
        await self.shelve_all()
        rows = await self._connection.fetch(QUERIES["first_difference"])
        return " ".join(rows[0]) if rows else None

    async def replace_records(self) -> None:
        await self.shelve_all()
        await self._connection.execute(QUERIES["replace_records"])
