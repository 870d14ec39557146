"""Rebuilds the records from the log in bounded memory, shelving the rest in a temporary table."""

from collections import OrderedDict
from itertools import islice

from chips.core.catalog import project
from chips.core.draft import audience
from chips.core.log import Entry
from chips.core.records.base import Record
from chips.core.state import Key, State, Stored
from chips.store.bridge import Connection
from chips.store.rows import read_row, record_row
from chips.store.sql import QUERIES

# The older half of the records is shelved once either is passed. Bytes are the events' bytes.
MOST_RECORDS = 400
MOST_BYTES = 16 * 1024 * 1024


class _NotAtHand(Exception):
    pass


class Replay:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._at_hand: OrderedDict[Key, Stored | None] = OrderedDict()
        self._bytes = 0

    def _recall(self, key: Key) -> Stored | None:
        if key not in self._at_hand:
            raise _NotAtHand(key)
        self._at_hand.move_to_end(key)
        return self._at_hand[key]

    async def apply(self, entry: Entry, size: int) -> tuple[str, ...] | None:
        """Project the next entry. Returns its audience."""
        while True:
            state = State(self._recall)
            try:
                project(entry, state)
                readers = audience(state, entry)
                break
            except _NotAtHand as miss:
                size += await self._fetch(miss.args[0])
        self._at_hand.update(state.changes)
        self._bytes += size
        if self._bytes > MOST_BYTES:
            await self._shelve(len(self._at_hand))
            self._bytes = 0
        elif len(self._at_hand) > MOST_RECORDS:
            await self._shelve(MOST_RECORDS // 2)
        return readers

    async def _fetch(self, key: Key) -> int:
        kind, record_id = key[0].stored_as, key[1]
        rows = await self._connection.fetch(QUERIES["find_replayed"], kind, record_id)
        self._at_hand[key] = read_row(kind, record_id, rows[0][0])[1] if rows else None
        return len(rows[0][0]) if rows else 0

    async def _shelve(self, count: int) -> None:
        oldest = [self._at_hand.pop(key) for key in list(islice(self._at_hand, count))]
        rows = [record_row(record, 0) for record in oldest if isinstance(record, Record)]
        await self._connection.execute(QUERIES["shelve_replayed"], rows)

    async def first_difference(self) -> str | None:
        """The kind and id of a stored record that is not what the replay gave, if there is one."""
        await self._shelve(len(self._at_hand))
        rows = await self._connection.fetch(QUERIES["first_difference"])
        return " ".join(rows[0]) if rows else None
