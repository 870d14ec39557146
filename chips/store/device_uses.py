"""When each device was last used. A request only notes that in memory, among the `unsaved`."""

from contextlib import suppress
from datetime import datetime

import trio

from chips.core.refusals import Unavailable
from chips.store.bridge import Database
from chips.store.sql import named_queries

SAVE_EVERY_SECONDS = 60

_QUERIES = named_queries("devices.sql")


async def last_uses(database: Database, unsaved: dict[str, datetime]) -> dict[str, datetime]:
    await _save(database, unsaved)
    return {row["device_id"]: row["used_at"] for row in await database.fetch(_QUERIES["uses"])}


async def keep_saving_uses(database: Database, unsaved: dict[str, datetime]) -> None:
    try:
        while True:
            await trio.sleep(SAVE_EVERY_SECONDS)
            await _save(database, unsaved)
    finally:
        with trio.move_on_after(0.5, shield=True):
            await _save(database, unsaved)


async def _save(database: Database, unsaved: dict[str, datetime]) -> None:
    if uses := unsaved.copy():
        with suppress(Unavailable):
            await database.fetch(_QUERIES["note_uses"], list(uses), list(uses.values()))
            for device_id, _ in uses.items() & unsaved.items():
                del unsaved[device_id]
