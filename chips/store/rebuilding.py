"""Makes all that is derived from the log again, whenever other code derived it."""

import hashlib
import logging
from functools import cache
from pathlib import Path

import chips.core
from chips.store import rows
from chips.store.bridge import Connection
from chips.store.replay import QUERIES, Replay, pages

_WORTH_A_WORD = 10_000  # Events.

logger = logging.getLogger("chips")


@cache
def projection_version() -> str:
    """A digest of the code that could shape a record, so that nobody has a number to forget."""
    sources = [*sorted(Path(chips.core.__file__).parent.rglob("*.py")), Path(rows.__file__)]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


async def is_current(connection: Connection) -> bool:
    return bool((await connection.fetch(QUERIES["projected_by"]))[0][0] == projection_version())


async def rebuild(connection: Connection) -> None:
    """Runs in the caller's transaction, while no node is writing."""
    [(total,)] = await connection.fetch("SELECT seq FROM head")
    if total > _WORTH_A_WORD:
        logger.warning("Rebuilding the records from %s events, once.", f"{total:,}")
    await connection.execute(QUERIES["allow_rewriting"])
    replay = await Replay.begin(connection)
    async for page in pages(connection):
        await replay.rewrite(page, page)
    await replay.replace_records()
    await connection.execute(QUERIES["set_projected_by"], projection_version())
