"""Projects the log again in bounded memory, shelving the records in a temporary table."""

from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable
from time import monotonic
from typing import Any, Self

import trio

from chips.core.catalog import EVENT_TYPES, project, read_entry
from chips.core.draft import audience
from chips.core.records.base import Record
from chips.core.records.secrets import UNPROJECTED
from chips.core.state import Key, State, Stored
from chips.core.text import one_line
from chips.core.wire import loads
from chips.store.bridge import BadDatabase, Connection
from chips.store.rows import EventRow, RecordRow, brief_of, derived_columns, read_row, record_row
from chips.store.sql import named_queries

LAST_SEQ = 2**63 - 1
# Records are shelved once either is passed. The bytes are those of bodies that are not small.
MOST_RECORDS = 2000
MOST_BYTES = 16 * 1024 * 1024
_SMALL = 4096
_PLACES = 2**22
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
    connection: Connection, since: int = 0, until: int = LAST_SEQ
) -> AsyncIterator[list[EventRow]]:
    """Each page is read while the caller works on the one before."""
    coming = connection.send(QUERIES["stored_events"], since, until)
    while rows := await coming():
        coming = connection.send(QUERIES["stored_events"], rows[-1]["seq"], until)
        yield list(map(EventRow._make, rows))


class Replay:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # Each with the seq that last changed it, unless the shelf has it as it is.
        self._at_hand: OrderedDict[Key, tuple[Stored | None, int | None]] = OrderedDict()
        self._shelving: Callable[[], Awaitable[object]] | None = None
        # A key whose place here is 0 has never been shelved, so no query need look for it.
        self._maybe_shelved = bytearray(_PLACES)
        self._bytes = 0
        self._pause_at = 0.0

    @classmethod
    async def begin(cls, connection: Connection) -> Self:
        """Lasts as long as the caller's transaction."""
        await connection.execute(QUERIES["make_shelf"])
        return cls(connection)

    def _recall(self, key: Key) -> Stored | None:
        try:
            self._at_hand.move_to_end(key)
        except KeyError:
            if self._maybe_shelved[hash(key) % _PLACES]:
                raise _NotAtHand(key) from None
            return None
        return self._at_hand[key][0]

    async def apply(self, row: EventRow) -> tuple[Any, ...]:
        """Project the next event. Returns its row, with the columns that its body gives."""
        seq, body = row.seq, row.body
        if monotonic() > self._pause_at:
            await self._pause()
        try:
            flat = loads(body)
            if flat["type"] not in EVENT_TYPES:
                raise UnknownEvent(seq, flat["type"])
            entry = read_entry(flat)
            while True:
                state = State(self._recall)
                try:
                    project(entry, state)
                    readers = audience(state, entry)
                    break
                except _NotAtHand as miss:
                    await self._fetch(miss.args[0])
        except (ValueError, LookupError, TypeError, AssertionError):
            raise Unreadable(f"Event {seq} was altered, and cannot be read.") from None
        for key, record in state.changes.items():
            self._at_hand[key] = record, seq
        self._weigh(body)
        return (*derived_columns(entry, readers), row.digest, row.hash, brief_of(flat, body), body)

    async def rewrite(self, stored: list[EventRow], bodies: list[EventRow]) -> None:
        """Project `bodies`, and store each that now gives another row than the one `stored`."""
        given = [await self.apply(row) for row in bodies]
        if stale := [new for new, old in zip(given, stored, strict=True) if new != old]:
            await self._connection.execute(QUERIES["rewrite_events"], stale)

    def _weigh(self, body: str) -> None:
        if len(body) > _SMALL:
            self._bytes += len(body)

    async def _pause(self) -> None:
        if self._bytes > MOST_BYTES:
            await self.shelve_all()
        while len(self._at_hand) > MOST_RECORDS:
            await self._shelve_oldest()
        await trio.lowlevel.checkpoint()
        self._pause_at = monotonic() + _SECONDS_WITHOUT_PAUSE

    async def _fetch(self, key: Key) -> None:
        kind, record_id = key[0].stored_as, key[1]
        self._at_hand[key] = None, None
        for (body,) in await self._connection.fetch(QUERIES["find"], kind, record_id):
            self._at_hand[key] = read_row(kind, record_id, body)[1], None
            self._weigh(body)

    async def shelve_all(self) -> None:
        while self._at_hand:
            await self._shelve_oldest()
        self._bytes = 0

    async def _shelve_oldest(self) -> None:
        rows = []
        for _ in range(min(len(self._at_hand), MOST_RECORDS // 8)):
            key, (record, changed_at) = self._at_hand.popitem(last=False)
            if changed_at and isinstance(record, Record):
                rows.append(record_row(record, changed_at))
                self._maybe_shelved[hash(key) % _PLACES] = 1
        if self._shelving:
            await self._shelving()
        self._shelving = self._connection.send(QUERIES["shelve"], rows)

    async def first_difference(self) -> str | None:
        """The kind and id of a stored record that is not what the replay gave, if there is one."""
        await self.shelve_all()
        rows = await self._connection.fetch(QUERIES["first_difference"])
        return " ".join(rows[0]) if rows else None

    async def replace_records(self) -> None:
        await self.shelve_all()
        await self._connection.execute(QUERIES["replace_records"])
