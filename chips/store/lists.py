"""Queries that list many things. Large lists stay the JSON that they were stored as."""

from collections.abc import Sequence
from datetime import date
from typing import TypeVar

from attrs import frozen

from chips.core.bulk import restored
from chips.core.catalog import read_entry
from chips.core.records.asks import Ask
from chips.core.records.base import Record, Work
from chips.core.records.workspace import Space
from chips.core.schema import from_json
from chips.core.text import searchable
from chips.core.wire import loads
from chips.store.bridge import Database
from chips.store.sql import QUERIES, named_queries

R = TypeVar("R", bound=Record)
A = TypeVar("A", bound=Ask)

_ASKS = named_queries("asks.sql")


@frozen
class Page:
    bodies: list[str]
    next_cursor: int | None = None


@frozen
class Lists:
    _database: Database

    async def space_ids(self, member_id: str) -> list[str]:
        return [row[0] for row in await self._database.fetch(QUERIES["spaces_of"], member_id)]

    async def waiting(self, harness_id: str | None) -> list[str]:
        """The open approvals of one harness or of all, oldest first."""
        return [row[0] for row in await self._database.fetch(_ASKS["waiting"], harness_id)]

    async def whole(self, ask: A, after_seq: int = 0) -> A:
        """An ask with what its record leaves to the log, or to the part of it after a seq."""
        for seq in {seq for seq in ask.in_log.values() if seq > after_seq}:
            [(body,)] = await self._database.fetch(_ASKS["event"], seq)
            ask = restored(ask, read_entry(loads(body)))
        return ask

    async def spaces(self, *member_ids: str) -> list[Space]:
        """The spaces that all of these are in."""
        rows = await self._database.fetch(QUERIES["spaces"], member_ids)
        return [from_json(Space, loads(row[0])) for row in rows]

    async def every(self, kind: type[R]) -> list[R]:
        rows = await self._database.fetch(QUERIES["every"], kind.stored_as)
        return [from_json(kind, loads(row[0])) for row in rows]

    async def spend(
        self, since: date, until: date, space_ids: Sequence[str], harness_ids: Sequence[str]
    ) -> Page:
        days = since.toordinal(), until.toordinal()
        rows = await self._database.fetch(QUERIES["spend"], *days, space_ids, harness_ids)
        return Page([row[0] for row in rows])

    async def work(
        self,
        kind: type[Work],
        space_ids: Sequence[str],
        *,
        limit: int,
        before: int | None,
        states: Sequence[str] | None,
        run_id: str | None,
        harness_id: str | None,
        for_people: bool | None,
        text: str | None,
        by_answer: bool = False,
    ) -> Page:
        filters = before, states, run_id, harness_id, for_people, text and searchable(text)
        rows = await self._database.fetch(
            _ASKS["answered" if by_answer else "work"],
            kind.stored_as,
            space_ids,
            *filters,
            limit + 1,
        )
        cursor = rows[limit - 1]["position"] if len(rows) > limit else None
        return Page([row["body"] for row in rows[:limit]], cursor)

    async def events(
        self,
        space_ids: Sequence[str],
        *,
        reader_id: str | None,
        is_admin: bool,
        since: int,
        until: int,
        run_id: str | None,
        types: Sequence[str] | None,
        brief: bool,
        limit: int,
        newest: bool,
    ) -> Page:
        """With no `reader_id`, events that have no space are left out."""
        scope = since, until, space_ids, reader_id, is_admin
        rows = await self._database.fetch(
            QUERIES["events"], *scope, run_id, types, brief, limit, newest
        )
        shown = [row for row in rows if row["body"] is not None]
        cursor = shown[-1]["seq"] if len(shown) < len(rows) else None
        return Page([row["body"] for row in shown], cursor)
