"""The one task in each process that runs the rules and commits what they admit.

A job is a pure function of a `Draft`: it reads records, perhaps appends, and returns or refuses.
The appender takes whatever jobs are queued and runs them in order against its `Memory`, supposing
that what it remembers is current and that what it has not seen does not exist. Then one statement
commits the whole group, on condition that the head and every supposition are true. If one is not,
nothing is written: the appender fetches the corrections and runs the jobs again. While other
processes are writing, it takes the head's lock and fetches them first. A group that appends nothing
is proved by the same fetch.

Why this is right:

- No job's outcome is released until one snapshot, taken after the job was queued, has confirmed all
  that the job read. So reads, refusals and credential checks are as fresh as writes, on every node.
- Every write moves the head, so a write conditional on the head follows that snapshot directly.
  That makes `seq` gapless and in commit order.
- An outcome is released only after the commit returns. If the link fails instead, the group gets
  `Unavailable`, and its idempotency keys make sending it again safe.
- The commit runs in this task, so a caller who hangs up cannot cancel it.
"""

import logging
from collections import Counter, deque
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, Generic, TypeVar

import outcome
import trio
from attrs import define, field

from chips.core.admission.clock import Expected, notice_setback
from chips.core.catalog import project
from chips.core.draft import Draft
from chips.core.log import GENESIS, Head, Link
from chips.core.records.base import Record
from chips.core.records.workspace import Secret
from chips.core.refusals import RateLimited, Unavailable
from chips.core.state import Key, Stored
from chips.store.bridge import BadDatabase, Connection, Database
from chips.store.memory import Memory
from chips.store.migrations import require_known_schema
from chips.store.rows import CLASSES, event_row, read_row, record_row
from chips.store.sql import QUERIES

T = TypeVar("T")

MAX_GROUP = 128
MAX_GROUP_BYTES = 8 * 1024 * 1024
MAX_QUEUED_PER_SENDER = 2000
MAX_QUEUED_BYTES_PER_SENDER = 64 * 1024 * 1024

SESSION = {
    # The plans are made once, perhaps while the tables are empty, and must suit a large log.
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    # A node that stalls while it holds the head's lock must not stop the others.
    "idle_in_transaction_session_timeout": "3s",
}

logger = logging.getLogger("chips")


@define(eq=False)
class _Job(Generic[T]):
    work: Callable[[Draft], T]
    size: int
    done: trio.Event = field(factory=trio.Event)
    result: "outcome.Maybe[T] | None" = None


class Appender:
    def __init__(
        self,
        database: Database,
        clock: Callable[[], datetime],
        committed: Callable[[Sequence[Link]], None],
        guarded_paths: tuple[str, ...] = (),
    ) -> None:
        self._database = database
        self._clock = clock
        self._committed = committed
        self._guarded_paths = guarded_paths
        self._connection: Connection | None = None
        self._memory = Memory()
        self._head = Head(0, GENESIS, datetime.fromtimestamp(0, UTC))
        self._has_rivals = False
        # The wall clock, Trio's steady one and the head's seq, when a group last succeeded.
        self._last_seen: tuple[datetime, float, int] | None = None
        self._ran_at = self._head.ts, 0.0
        self._to_forget: set[type[Stored] | None] = set()
        self._queues: dict[str, deque[_Job[Any]]] = {}
        self._queued_bytes = Counter[str]()
        self._arrival = trio.Event()

    @property
    def queued(self) -> int:
        return sum(map(len, self._queues.values()))

    async def do(self, work: Callable[[Draft], T], sender: str = "system", size: int = 0) -> T:
        """Queue a job and return its proven outcome. `work` may run more than once."""
        if (
            len(self._queues.get(sender, ())) >= MAX_QUEUED_PER_SENDER
            or self._queued_bytes[sender] + size > MAX_QUEUED_BYTES_PER_SENDER
        ):
            raise RateLimited("Too many of your requests are in progress. Send fewer at once.")
        job = _Job(work, size)
        self._queues.setdefault(sender, deque()).append(job)
        self._queued_bytes[sender] += size
        self._arrival.set()
        await job.done.wait()
        assert job.result is not None
        return job.result.unwrap()

    def forget(self, kind: type[Stored] | None = None) -> None:
        """Drop remembered records of one kind, or of all, once the group in hand is done."""
        self._to_forget.add(kind)
        self._arrival.set()

    async def run(self) -> None:
        try:
            while True:
                while self._to_forget:
                    self._memory.forget_all(self._to_forget.pop())
                if self._queues:
                    await self._finish(self._take_group())
                    self._memory.trim()
                else:
                    self._arrival = trio.Event()
                    await self._arrival.wait()
        finally:
            self._hang_up()

    def _take_group(self) -> list[_Job[Any]]:
        """One job from each sender in turn, so that a flood from one delays no other."""
        group: list[_Job[Any]] = []
        size = 0
        while self._queues and len(group) < MAX_GROUP and size < MAX_GROUP_BYTES:
            sender = next(iter(self._queues))
            queue = self._queues.pop(sender)
            group.append(queue.popleft())
            size += group[-1].size
            self._queued_bytes[sender] -= group[-1].size
            if queue:
                self._queues[sender] = queue
            else:
                del self._queued_bytes[sender]
        return group

    async def _finish(self, group: list[_Job[Any]]) -> None:
        try:
            await self._settle(group)
            self._last_seen = *self._ran_at, self._head.seq
        except Unavailable as error:
            self._hang_up()
            # Those still queued would each wait out the same silence.
            while self._queues:
                group += self._take_group()
            for job in group:
                job.result = outcome.Error(Unavailable(error.message))
        except Exception as error:
            self._hang_up()
            if len(group) > 1:
                logger.warning("A group failed (%r), so each of its jobs runs alone.", type(error))
                for job in group:
                    await self._finish([job])
                return
            group[0].result = outcome.Error(error)
        for job in group:
            job.done.set()

    def _hang_up(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    async def _connected(self) -> Connection:
        if self._connection is None or self._connection.is_closed:
            self._connection = await self._database.connect(SESSION)
            await self._connection.execute(QUERIES["attend"])
            try:
                await require_known_schema(self._connection)
            except BadDatabase as error:
                raise Unavailable(str(error)) from None
            # After a restore or a failover, a remembered version could name another record.
            self._memory = Memory()
        return self._connection

    async def _settle(self, group: list[_Job[Any]]) -> None:
        connection, locked = await self._connected(), False
        proven: set[Key] | None = None
        draft = self._run_jobs(group)
        while True:
            is_proven = proven is not None and self._memory.consulted <= proven
            if not draft.appended:
                if is_proven:
                    break
            elif self._has_rivals and not locked:
                await connection.execute(QUERIES["lock_head"])
                locked, self._has_rivals = True, False
            elif (is_proven or not locked) and await self._write(connection, draft, locked):
                return
            proven = self._memory.consulted | (proven or set())
            if await self._correct(connection, proven):
                draft = self._run_jobs(group)
        if locked:
            await connection.execute("ROLLBACK")

    def _run_jobs(self, group: list[_Job[Any]]) -> Draft:
        self._memory.consulted = set()
        now, steady = self._ran_at = self._clock(), trio.current_time()
        draft = Draft(self._memory.recall, project, self._head, now, self._guarded_paths)
        expected = None
        if self._last_seen:
            then, steady_then, seq = self._last_seen
            expected = Expected(then + timedelta(seconds=steady - steady_then), seq)
        notice_setback(draft, expected)
        for job in group:
            try:
                job.result = outcome.Value(draft.attempt(job.work))
            except Exception as error:
                job.result = outcome.Error(error)
        return draft

    async def _write(self, connection: Connection, draft: Draft, locked: bool) -> bool:
        memory, head = self._memory, draft.head
        secrets, changed = [], []
        for key, stored in draft.changes.items():
            if isinstance(stored, Secret):
                secrets.append((stored.id, stored.subject_id))
            elif isinstance(stored, Record):
                changed.append((key, stored, record_row(stored, head.seq)))
        if not await connection.fetch(
            QUERIES["append"],
            *memory.assumed_versions(memory.consulted),
            self._head.hash,
            head.seq,
            head.hash,
            head.ts,
            [event_row(sealed) for sealed in draft.appended],
            [row for _, _, row in changed],
            secrets,
            self._database.origin,
        ):
            return False
        if locked:
            await connection.execute("COMMIT")
        self._head = head
        for key, record, row in changed:
            memory.learn(key, record, head.seq, len(row.body))
        self._committed([sealed.link for sealed in draft.appended])
        return True

    async def _correct(self, connection: Connection, keys: set[Key]) -> bool:
        """Bring the head and `keys` up to one snapshot. Returns whether anything was wrong."""
        rows = await connection.fetch(QUERIES["corrections"], *self._memory.assumed_versions(keys))
        was, self._head = self._head, Head(rows[0]["seq"], rows[0]["hash"], rows[0]["ts"])
        self._has_rivals |= was != self._head
        for _, _, _, kind, record_id, version, body in rows:
            if body is not None:
                self._memory.learn(*read_row(kind, record_id, body), version, len(body))
            elif kind is not None:
                self._memory.forget((CLASSES[kind], record_id))
        return was != self._head or rows[0]["kind"] is not None
