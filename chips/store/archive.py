"""Backups. Each is one gzip stream, whose checksum shows a file that is damaged or cut short.

Inside are a signature and then frames, each a length and that many bytes: first the contents as
JSON, then each table's rows as PostgreSQL's COPY text, with an empty frame after each table.
"""

import gzip
import json
import re
import zlib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from typing import IO, Self

import asyncpg
from attrs import asdict, frozen

from chips.core.records.secrets import Withheld
from chips.store.bridge import BadDatabase, Connection, Database, Raw
from chips.store.migrations import MIGRATIONS, apply_migrations, upgrade

Report = Callable[[int, int], None]  # Rows done, and rows in all.

_SIGNATURE = b"Chips backup 1\n"
_LARGEST_FRAME = 1 << 20
_CUT_SHORT = "The backup is cut short, so nothing was restored."
_DAMAGED = "The backup is damaged, so nothing was restored."
_NO_TIME_LIMITS = "SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0"
_TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
_COLUMNS = """
    SELECT attname FROM pg_attribute
    WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    ORDER BY attnum
"""


class BadArchive(Exception):
    """The backup cannot be written or read. The message is one line for the operator."""


class NotEmpty(BadDatabase):
    """The database to restore into already holds something."""


@frozen
class Contents:
    schema: int
    head_seq: int
    head_hash: str
    rows: int
    columns: dict[str, list[str]]  # By table, in the order of their frames.


async def _own_tables(connection: Connection) -> list[str]:
    """Those of the database's tables that a migration made, in the order that they were made."""
    made = (
        name
        for path in MIGRATIONS.values()
        for name in re.findall(r"^CREATE TABLE (\w+)", path.read_text("utf-8"), re.MULTILINE)
    )
    present = {row[0] for row in await connection.fetch(_TABLES)}
    return [name for name in dict.fromkeys(made) if name in present]


def _kept(table: str) -> str:
    """The rows of a table that a backup takes."""
    return f"{table} WHERE kind <> '{Withheld.stored_as}'" if table == "records" else table


@contextmanager
def _explained(verb: str) -> Iterator[None]:
    try:
        yield
    except asyncpg.PostgresError as error:
        raise BadDatabase(f"Cannot {verb} the database: {error.args[0]}") from error


async def back_up(database: Database, file: IO[bytes], report: Report) -> Contents:
    """Write one snapshot of every table, holding up no writer."""
    async with database.connection() as connection:
        with _explained("back up"), gzip.GzipFile("", "wb", 1, file) as stream:
            await connection.execute(_NO_TIME_LIMITS)
            await connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            contents = await _survey(connection)
            done = 0

            def put(frame: bytes) -> None:
                try:
                    stream.write(len(frame).to_bytes(4) + frame)
                except OSError as error:  # The bridge would take it for the database's.
                    raise BadArchive(f"Cannot write the backup: {error.strerror}.") from None

            async def put_rows(rows: bytes) -> None:
                nonlocal done
                for start in range(0, len(rows), _LARGEST_FRAME):
                    put(rows[start : start + _LARGEST_FRAME])
                done += rows.count(b"\n")
                report(done, contents.rows)

            async def put_tables(raw: Raw) -> None:
                for table, columns in contents.columns.items():
                    names = ", ".join(f'"{name}"' for name in columns)
                    await raw.copy_from_query(
                        f"SELECT {names} FROM {_kept(table)}", output=put_rows
                    )
                    put(b"")

            stream.write(_SIGNATURE)
            put(json.dumps(asdict(contents)).encode())
            await connection.call(put_tables)
    return contents


async def _survey(connection: Connection) -> Contents:
    tables = await _own_tables(connection)
    if "head" not in tables:
        raise BadDatabase("This database holds no Chips workspace.")
    [(schema,)] = await connection.fetch("SELECT max(version) FROM chips_schema")
    if schema > max(MIGRATIONS):
        raise BadDatabase("This database is from a newer Chips. Back it up with that one.")
    [(head_seq, head_hash)] = await connection.fetch("SELECT seq, hash FROM head")
    counts = [await connection.fetch(f"SELECT count(*) FROM {_kept(table)}") for table in tables]
    columns = {
        table: [row[0] for row in await connection.fetch(_COLUMNS, table)] for table in tables
    }
    return Contents(schema, head_seq, head_hash, sum(rows[0][0] for rows in counts), columns)


@frozen
class Archive:
    """A backup whose contents have been read, and whose rows have not."""

    _stream: gzip.GzipFile
    contents: Contents

    @classmethod
    def open(cls, file: IO[bytes]) -> Self:
        stream = gzip.GzipFile("", "rb", fileobj=file)
        try:
            if stream.read(len(_SIGNATURE)) != _SIGNATURE:
                raise ValueError
            contents = Contents(**json.loads(_frame(stream)))
        except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, TypeError):
            raise BadArchive("That is not a backup made by `chips backup`.") from None
        if contents.schema > max(MIGRATIONS):
            raise BadArchive("That backup is from a newer Chips. Upgrade this one first.")
        return cls(stream, contents)

    async def restore(self, database: Database, report: Report) -> None:
        """All of it, in one transaction, or none."""
        done = 0

        async def rows() -> AsyncIterator[bytes]:
            nonlocal done
            while frame := _frame(self._stream):
                yield frame
                done += frame.count(b"\n")
                report(done, self.contents.rows)

        async def copy_tables(raw: Raw) -> None:
            try:
                for table, columns in self.contents.columns.items():
                    await raw.copy_to_table(table, columns=columns, source=rows())
            except (asyncpg.DataError, asyncpg.IntegrityConstraintViolationError):
                raise BadArchive(_DAMAGED) from None

        async with database.connection() as connection:
            with _explained("restore"):
                await connection.execute(_NO_TIME_LIMITS)
                await connection.execute("BEGIN")
                tables = ", ".join(await self._lay_out(connection))
                await connection.execute(f"TRUNCATE {tables}")  # Of the rows that migrations add.
                await connection.call(copy_tables)
                if _read(self._stream, 1):  # Reading past the end is what checks the checksum.
                    raise BadArchive(_DAMAGED)
                await upgrade(connection, is_restored=True)
                await connection.execute(f"ANALYZE {', '.join(await _own_tables(connection))}")
                await connection.execute("COMMIT")

    async def _lay_out(self, connection: Connection) -> list[str]:
        """Give an empty database the backup's schema."""
        await apply_migrations(connection, up_to=0)  # Its lock keeps a starting node out.
        if len(await connection.fetch(_TABLES)) > 1:
            raise NotEmpty("That database is not empty, and a restore never overwrites.")
        await apply_migrations(connection, up_to=self.contents.schema)
        tables = await _own_tables(connection)
        if set(tables) != set(self.contents.columns):
            raise BadArchive(_DAMAGED)
        return tables


def _read(stream: gzip.GzipFile, size: int) -> bytes:
    try:
        return stream.read(size)
    except EOFError:
        raise BadArchive(_CUT_SHORT) from None
    except (gzip.BadGzipFile, zlib.error):
        raise BadArchive(_DAMAGED) from None
    except OSError as error:
        raise BadArchive(f"Cannot read the backup: {error.strerror}.") from None


def _frame(stream: gzip.GzipFile) -> bytes:
    prefix = _read(stream, 4)
    size = int.from_bytes(prefix)
    if size > _LARGEST_FRAME:
        raise BadArchive(_DAMAGED)
    frame = _read(stream, size)
    if len(prefix) + len(frame) < 4 + size:
        raise BadArchive(_CUT_SHORT)
    return frame
