"""Brings a database up to this release's schema, once, however many nodes start together."""

import logging

import asyncpg

from chips.core.refusals import Unavailable
from chips.store.bridge import BadDatabase, Connection, Database
from chips.store.sql import DIRECTORY, QUERIES

_LOCK = 0x6368697073  # "chips"

logger = logging.getLogger("chips")

MIGRATIONS = {int(path.name[:3]): path for path in sorted(DIRECTORY.glob("[0-9][0-9][0-9]_*.sql"))}


async def migrate(database: Database) -> None:
    try:
        async with database.connection() as connection:
            await connection.execute("BEGIN")
            await apply_migrations(connection)
            await connection.execute("COMMIT")
            if (await connection.fetch("SHOW fsync"))[0][0] != "on":
                logger.warning("This PostgreSQL has fsync off: a power cut can lose answers.")
    except (asyncpg.PostgresError, Unavailable) as error:
        raise BadDatabase(f"Cannot set up the database: {error.args[0]}") from error


async def apply_migrations(connection: Connection, up_to: int = max(MIGRATIONS)) -> None:
    """Runs in the caller's transaction."""
    await connection.execute(
        f"SELECT pg_advisory_xact_lock({_LOCK});"
        "CREATE TABLE IF NOT EXISTS chips_schema (version integer PRIMARY KEY)"
    )
    current = await require_known_schema(connection)
    due = {version: path for version, path in MIGRATIONS.items() if current < version <= up_to}
    if due and not (await connection.fetch(QUERIES["is_unattended"]))[0][0]:
        raise BadDatabase("An older Chips is still using this database. Stop it, then upgrade.")
    for version, path in due.items():
        await connection.execute(path.read_text(encoding="utf-8"))
        await connection.execute("INSERT INTO chips_schema VALUES ($1)", version)


async def require_known_schema(connection: Connection) -> int:
    rows = await connection.fetch("SELECT coalesce(max(version), 0) FROM chips_schema")
    current: int = rows[0][0]
    if current > max(MIGRATIONS):
        raise BadDatabase(
            f"This database has schema {current}, from a newer Chips; this one knows"
            f" {max(MIGRATIONS)}. Upgrade Chips."
        )
    return current
