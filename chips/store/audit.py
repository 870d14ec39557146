"""Reads the whole log, to export it or to check it. Memory does not grow with the log."""

from collections.abc import AsyncGenerator

import trio
from attrs import frozen

from chips.core.ids import digest
from chips.core.log import GENESIS, chain
from chips.store.bridge import Database
from chips.store.replay import Replay, UnknownEvent, Unreadable, pages
from chips.store.rows import EventRow
from chips.store.sql import QUERIES


@frozen(kw_only=True)
class Progress:
    checked: int
    total: int


@frozen(kw_only=True)
class Finding(Progress):
    shows_nulls = True
    ok: bool
    head_seq: int
    head_hash: str
    problem: str | None
    problem_seq: int | None


class _Broken(Exception):
    def __init__(self, problem: str, seq: int | None = None) -> None:
        self.problem, self.seq = problem, seq


async def export(database: Database, since: int, until: int) -> AsyncGenerator[str]:
    """JSON Lines. A line is the stored body with `digest` and `hash` added as its last fields."""
    async for rows in pages(database, since, until):
        yield "".join(
            f'{row.body[:-1]},"digest":"{row.digest}","hash":"{row.hash}"}}\n' for row in rows
        )


async def verify(database: Database, kept: tuple[int, str] | None) -> AsyncGenerator[Progress]:
    """Yields progress, and last a `Finding`. `kept` is a head that was noted elsewhere."""
    async with database.connection() as connection:
        await connection.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        head_seq, head_hash, _ = (await connection.fetch(QUERIES["head"]))[0]
        replay, checked, last_hash = await Replay.begin(connection), 0, GENESIS
        broken = None
        try:
            async for rows in pages(connection):
                for row in rows:
                    await _check(row, checked + 1, last_hash, replay)
                    checked, last_hash = row.seq, row.hash
                    if kept and kept[0] == checked and kept[1] != last_hash:
                        problem = f"The log up to event {checked} is not the one that you kept."
                        raise _Broken(problem, checked)
                    if checked % 4 == 0:
                        await trio.lowlevel.checkpoint()
                yield Progress(checked=checked, total=head_seq)
            if checked < max(head_seq, kept[0] if kept else 0):
                raise _Broken(f"Event {checked + 1} is missing.", checked + 1)
            if (checked, last_hash) != (head_seq, head_hash):
                raise _Broken(f"The head does not match event {checked}, the last.", checked)
            if difference := await replay.first_difference():
                raise _Broken(f"The stored {difference} is not what the log gives.")
        except _Broken as error:
            broken = error
    yield Finding(
        ok=broken is None,
        checked=checked,
        total=head_seq,
        head_seq=head_seq,
        head_hash=head_hash,
        problem=broken.problem if broken else None,
        problem_seq=broken.seq if broken else None,
    )


async def _check(row: EventRow, seq: int, previous_hash: str, replay: Replay) -> None:
    if row.seq != seq:
        raise _Broken(f"Event {seq} is missing.", seq)
    altered = _Broken(f"Event {seq} was altered.", seq)
    if row.digest != digest(row.body) or row.hash != chain(previous_hash, seq, row.digest):
        raise altered
    try:
        if await replay.apply(row) != row:
            raise altered
    except UnknownEvent as error:
        raise _Broken(str(error), seq) from None
    except Unreadable:
        raise altered from None
