"""Reads the whole log, to export it or to check it. Memory does not grow with the log."""

from collections.abc import AsyncGenerator

from attrs import frozen

from chips.core.chain import Broken, Chain, altered, missing
from chips.core.log import GENESIS
from chips.store.bridge import Connection, Database
from chips.store.replay import QUERIES, Replay, UnknownEvent, Unreadable, pages


@frozen(kw_only=True)
class Progress:
    checked: int
    total: int


@frozen(kw_only=True)
class Finding(Progress):
    """`erased` counts the events that have had text erased, last by the event `last_erasure`."""

    shows_nulls = True
    ok: bool
    head_seq: int
    head_hash: str
    problem: str | None
    problem_seq: int | None
    erased: int
    last_erasure: int | None


async def export(database: Database, since: int, until: int) -> AsyncGenerator[str]:
    """JSON Lines. A line is the stored body with `digest` and `hash` added as its last fields."""
    while rows := await database.fetch(QUERIES["exported"], since, until):
        yield "".join([f'{row[1][:-1]},"digest":"{row[2]}","hash":"{row[3]}"}}\n' for row in rows])
        since = rows[-1]["seq"]


async def hash_at(database: Database, seq: int) -> str | None:
    rows = await database.fetch("SELECT hash FROM events WHERE seq = $1", seq)
    return rows[0][0] if rows else None if seq else GENESIS


async def snapshot_head(connection: Connection) -> tuple[int, str]:
    """Begins a transaction that sees the log only up to the head that this returns."""
    await connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    [(seq, hash_)] = await connection.fetch("SELECT seq, hash FROM head")
    return seq, hash_


async def verify(database: Database, kept: tuple[int, str] | None) -> AsyncGenerator[Progress]:
    """Yields progress, and last a `Finding`. `kept` is a head that was noted elsewhere."""
    async with database.connection() as connection:
        head_seq, head_hash = await snapshot_head(connection)
        replay, chain, checked = await Replay.begin(connection), Chain(), 0
        broken = None
        try:
            async for rows in pages(connection):
                for row in rows:
                    chain.add(row.seq, row.type, row.body, row.digest, row.hash)
                    if await replay.apply(row) != row:
                        raise altered(row.seq)
                    checked = row.seq
                    if kept and kept[0] == checked and kept[1] != row.hash:
                        problem = f"The log up to event {checked} is not the one that you kept."
                        raise Broken(problem, checked)
                yield Progress(checked=checked, total=head_seq)
            if kept and checked < kept[0]:
                raise missing(checked + 1)
            chain.require_whole(head_seq, head_hash)
            if difference := await replay.first_difference():
                raise Broken(f"The stored {difference} is not what the log gives.")
        except Broken as error:
            broken = error
        except UnknownEvent as error:
            broken = Broken(str(error), checked + 1)
        except Unreadable:
            broken = altered(checked + 1)
    yield Finding(
        ok=broken is None,
        checked=checked,
        total=head_seq,
        head_seq=head_seq,
        head_hash=head_hash,
        problem=broken.problem if broken else None,
        problem_seq=broken.seq if broken else None,
        erased=chain.remains.count,
        last_erasure=chain.last_erasure,
    )
