"""Brings a database up to this release's schema, once, however many nodes start together."""

import logging

import asyncpg

from chips.core.refusals import Unavailable
from chips.store.bridge import BadDatabase, Connection, Database
from chips.store.rebuilding import is_current, rebuild
from chips.store.sql import DIRECTORY, QUERIES

_LOCK = 0x6368697073  # "chips"

logger = logging.getLogger("chips")

MIGRATIONS = {int(path.name[:3]): path for path in sorted(DIRECTORY.glob("[0-9][0-9][0-9]_*.sql"))}


async def migrate(database: Database) -> None:
    try:
        async with database.connection() as connection:
            await connection.execute("BEGIN")
            await upgrade(connection)
            await connection.execute("COMMIT")
            if (await connection.fetch("SHOW fsync"))[0][0] != "on":
                logger.warning("This PostgreSQL has fsync off: a power cut can lose answers.")
    except (asyncpg.PostgresError, Unavailable) as error:
        raise BadDatabase(f"Cannot set up the database: {error.args[0]}") from error


async def upgrade(connection: Connection, *, is_restored: bool = False) -> None:
    """Bring the tables and the records up to this release, in the caller's transaction."""
    was_migrated = await apply_migrations(connection)
    if was_migrated or is_restored or not await is_current(connection):
        await _require_unattended(connection)
        await rebuild(connection)


async def apply_migrations(connection: Connection, up_to: int = max(MIGRATIONS)) -> bool:
    """Runs in the caller's transaction. Returns whether any were due."""
    await connection.execute(
        f"SELECT pg_advisory_xact_lock({_LOCK});"
        "CREATE TABLE IF NOT EXISTS chips_schema (version integer PRIMARY KEY)"
    )
    current = await _known_schema(connection)
    due = {version: path for version, path in MIGRATIONS.items() if current < version <= up_to}
    for version, path in due.items():
        await _require_unattended(connection)
        await connection.execute(path.read_text(encoding="utf-8"))
        await connection.execute("INSERT INTO chips_schema VALUES ($1)", version)
    return bool(due)


async def _require_unattended(connection: Connection) -> None:
    if not (await connection.fetch(QUERIES["is_unattended"]))[0][0]:
        raise BadDatabase(
            "An older Chips is still using this database, or a newer one is. Stop it, and run the"
            " same release on every node."
        )


async def require_known_schema(connection: Connection) -> None:
    """A node that was away may come back to a database that another release has taken over."""
    await _known_schema(connection)
    if not await is_current(connection):
        raise BadDatabase("Another release of Chips has taken over this database. Run that one.")


async def _known_schema(connection: Connection) -> int:
    rows = await connection.fetch("SELECT coalesce(max(version), 0) FROM chips_schema")
    current: int = rows[0][0]
    if current > max(MIGRATIONS):
        raise BadDatabase(
            f"This database has schema {current}, from a newer Chips; this one knows"
            f" {max(MIGRATIONS)}. Upgrade Chips."
        )
    return current
