"""The log in PostgreSQL, as the tail and expiry read it."""

from collections.abc import Callable
from datetime import datetime

from chips.core.catalog import EVENT_TYPES, read_entry
from chips.core.log import GENESIS, Head, Link
from chips.core.records.clock import Clock
from chips.core.refusals import Unavailable
from chips.core.schema import from_json
from chips.core.wire import loads
from chips.store.bridge import Connection, Database, Row
from chips.store.replay import UnknownEvent
from chips.store.sql import QUERIES


class PostgresFeed:
    """Reads on the connection that listens, so each read also shows that it is still listening."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._connection: Connection | None = None
        self.on_growth: Callable[[int], None] = lambda seq: None

    async def _fetch(self, name: str, *args: int) -> list[Row]:
        try:
            if self._connection is None or self._connection.is_closed:
                self._connection = await self._database.connect(
                    {"application_name": "chips tail", "enable_seqscan": "off"}
                )
                await self._connection.listen("chips_log", self._hear)
            return await self._connection.fetch(QUERIES[name], *args)
        except Unavailable:
            self.close()
            raise

    def _hear(self, notification: str) -> None:
        seq, _, origin = notification.partition(" ")
        if seq.isdecimal() and origin != self._database.origin:
            self.on_growth(int(seq))

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    async def head(self) -> Head:
        return Head(*(await self._fetch("head"))[0])

    async def after(self, seq: int, hash_: str) -> list[Link] | None:
        rows = await self._fetch("tail", seq)
        if seq and not (rows and tuple(rows[0]) == (seq, hash_, None)):
            return None
        links, previous = [], hash_ if seq else GENESIS
        for row in rows[1:] if seq else rows:
            flat = loads(row["body"])
            if flat["type"] not in EVENT_TYPES:  # It may take access away, so it cannot be skipped.
                raise UnknownEvent(row["seq"], flat["type"])
            links.append(Link(read_entry(flat), previous, row["hash"]))
            previous = row["hash"]
        return links

    async def deadlines(self) -> dict[str, datetime]:
        rows = await self._database.fetch(QUERIES["deadlines"])
        stored = await self._database.fetch(QUERIES["every"], Clock.stored_as)
        clock = from_json(Clock, loads(stored[0]["body"])) if stored else Clock()
        return {row["id"]: clock.corrected(row["due"], row["position"]) for row in rows}
