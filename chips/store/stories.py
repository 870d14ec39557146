"""Reads a run backwards, a page at a time, so that memory does not grow with its length."""

from collections.abc import AsyncGenerator, Sequence
from typing import Any

from chips.core.story.rows import Happening
from chips.core.wire import loads
from chips.store.bridge import Database
from chips.store.sql import named_queries

_QUERIES = named_queries("stories.sql")


async def happenings(
    database: Database, run_id: str, before: int, types: Sequence[str], page: int
) -> AsyncGenerator[Happening]:
    """Newest first."""
    while True:
        rows = await database.fetch(_QUERIES["happenings"], run_id, before, types, page)
        for event, ask in rows:
            happening = Happening(loads(event), ask and loads(ask))
            before = happening.event["seq"]
            yield happening
        if len(rows) < page:
            return


async def steps_from(database: Database, run_id: str, seq: int, most: int) -> list[dict[str, Any]]:
    """Oldest first."""
    rows = await database.fetch(_QUERIES["steps_from"], run_id, seq, most)
    return [loads(body) for (body,) in rows]
