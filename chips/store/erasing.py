"""Erases text from the log, and from the records, in one transaction while nodes go on writing.

The log is replayed as it will be, so the records that result are the very ones that the audit will
expect, wherever a projection has copied a text to. Only the last step holds the head's lock.
"""

from collections.abc import AsyncGenerator, Callable
from datetime import datetime

import trio
from attrs import define, field, frozen

from chips.core.catalog import EVENT_TYPES, project
from chips.core.chain import Chain, Remains, marked_as_erased
from chips.core.draft import Draft
from chips.core.events.erasure import LogErased, Purpose
from chips.core.ids import digest
from chips.core.log import Actor, Head
from chips.core.masking.erasers import ERASED, Eraser, rules_broken_by_erasure
from chips.core.masking.masks import OPENS_IN_JSON
from chips.core.refusals import Conflict
from chips.core.wire import dumps, loads
from chips.store import replay
from chips.store.audit import Progress, snapshot_head
from chips.store.bridge import Connection, Database
from chips.store.replay import Replay, UnknownEvent, pages
from chips.store.rows import EventRow, event_row

MOST_NAMED = 1000
# A settled ask or run that is this many events old is not about to be written to.
_LONG_AGO = 10_000

QUERIES = replay.queries_in("erasing.sql")


@frozen(kw_only=True)
class Erased(Progress):
    """`seqs` are the first thousand of `count` events. The head is the log's afterwards."""

    count: int
    seqs: tuple[int, ...]
    types: dict[str, int]
    head_seq: int
    head_hash: str


@define
class _Pass:
    """One walk along the log, which checks it too: an erasure must not vouch for a forgery."""

    _eraser: Eraser
    chain: Chain = field(factory=Chain)
    remains: Remains = field(factory=Remains)
    seqs: list[int] = field(factory=list)
    types: dict[str, int] = field(factory=dict)

    def erase(self, page: list[EventRow]) -> list[EventRow]:
        return [row._replace(body=self._body_of(row)) for row in page]

    def _body_of(self, row: EventRow) -> str:
        self.chain.add(row.seq, row.type, row.body, row.digest, row.hash)
        body, flat = row.body, loads(row.body)
        if flat["type"] not in EVENT_TYPES:
            raise UnknownEvent(row.seq, flat["type"])
        is_erased = flat.pop("erased", None) is not None
        if (left := self._eraser(flat)) != flat:
            body, is_erased = marked_as_erased(dumps(left)), True
            self.types[row.type] = self.types.get(row.type, 0) + 1
            if len(self.seqs) < MOST_NAMED:
                self.seqs.append(row.seq)
        if is_erased:
            self.remains.add(row.seq, digest(body))
        return body

    def result(self, head_seq: int, head_hash: str) -> Erased:
        return Erased(
            checked=self.chain.seq,
            total=self.chain.seq,
            count=sum(self.types.values()),
            seqs=tuple(self.seqs),
            types=self.types,
            head_seq=head_seq,
            head_hash=head_hash,
        )


async def open_asks(database: Database) -> set[str]:
    return {row[0] for row in await database.fetch(QUERIES["open_asks"])}


async def survey(database: Database, eraser: Eraser) -> AsyncGenerator[Progress]:
    """A dry run. Yields progress, and last what would be `Erased`."""
    async with database.connection() as connection:
        head_seq, head_hash = await snapshot_head(connection)
        walk = _Pass(eraser)
        async for page in pages(connection):
            await trio.to_thread.run_sync(walk.erase, page)
            yield Progress(checked=walk.chain.seq, total=head_seq)
    walk.chain.require_whole(head_seq, head_hash)
    yield walk.result(head_seq, head_hash)


async def erase(
    database: Database, eraser: Eraser, purpose: Purpose, by: Actor, clock: Callable[[], datetime]
) -> AsyncGenerator[Progress]:
    """Yields progress, and last what was `Erased`. Until then, nothing is."""
    async with database.connection() as connection:
        await connection.execute(QUERIES["begin"])
        [(total,)] = await connection.fetch("SELECT seq FROM head")
        walk, records = _Pass(eraser), await Replay.begin(connection)

        async def catch_up(until: int) -> AsyncGenerator[Progress]:
            async for page in pages(connection, walk.chain.seq, until):
                erased = await trio.to_thread.run_sync(walk.erase, page)
                await records.rewrite(page, erased)
                yield Progress(checked=walk.chain.seq, total=max(total, until))

        for _ in range(2):  # The second time, for what was written during the first.
            [(until,)] = await connection.fetch("SELECT seq FROM head")
            async for progress in catch_up(until):
                yield progress
        await records.shelve_all()
        await connection.execute(QUERIES["note_touched"])
        while await connection.fetch(QUERIES["store_settled"], until, until - _LONG_AGO):
            yield Progress(checked=until, total=until)

        # Nothing is yielded under the lock, where a slow reader would hold up every writer.
        await connection.execute(QUERIES["hurry"])
        head = Head(*(await connection.fetch(QUERIES["lock_head"]))[0])
        async for _progress in catch_up(head.seq):
            pass
        walk.chain.require_whole(head.seq, head.hash)
        if walk.seqs:
            await records.shelve_all()
            await _require_rules_intact(connection, until)
            await connection.execute(QUERIES["store_the_rest"], head.seq + 1, until)
            await connection.execute(QUERIES["store_renamed"])
            head = await _log(connection, walk, purpose, by, Draft(_none, project, head, clock()))
        await connection.execute("COMMIT" if walk.seqs else "ROLLBACK")
        yield Progress(checked=head.seq, total=head.seq)
        if walk.seqs:
            await connection.execute(QUERIES["resample"])
    yield walk.result(head.seq, head.hash)


def _none(_: object) -> None:
    """Logging an erasure reads no record."""


async def _require_rules_intact(connection: Connection, replayed_before_lock: int) -> None:
    erased = f"{OPENS_IN_JSON}{ERASED}:"
    for (body,) in await connection.fetch(QUERIES["policies"], erased, replayed_before_lock):
        for rule in rules_broken_by_erasure(loads(body)):
            raise Conflict(
                f"A rule that {'denies' if rule['decision'] == 'deny' else 'asks about'}"
                f" {rule['match']} names this text, and would stop matching. Remove or reword the"
                " rule first. Nothing was erased."
            )


async def _log(
    connection: Connection, walk: _Pass, purpose: Purpose, by: Actor, draft: Draft
) -> Head:
    count, seqs = sum(walk.types.values()), tuple(walk.seqs)
    draft.append(
        by, LogErased(purpose=purpose, count=count, seqs=seqs, remains=walk.remains.digest)
    )
    await connection.execute(QUERIES["append"], list(map(event_row, draft.appended)))
    return draft.head
