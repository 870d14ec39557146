"""Expires each ask at its deadline. Every process knows every deadline, and the first one wins.

Deadlines are wall-clock times, and Trio's clock stops while a laptop sleeps. So no sleep here is
longer than a heartbeat, and the append checks the time again.
"""

from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from heapq import heapify, heappop, heappush

import trio

from chips.core.events.asks import Answering, Asking
from chips.core.log import Entry
from chips.core.refusals import Unavailable
from chips.live.fanout import ASKS, Fanout
from chips.live.tail import HEARTBEAT

BATCH = 100


class Expiry:
    def __init__(
        self,
        fanout: Fanout,
        clock: Callable[[], datetime],
        read_deadlines: Callable[[], Awaitable[dict[str, datetime]]],
        expire: Callable[[Sequence[str]], Awaitable[Sequence[str]]],
    ) -> None:
        """`expire` returns those of its asks that are now closed."""
        self._fanout = fanout
        self._clock = clock
        self._read_deadlines = read_deadlines
        self._expire = expire
        self._open: dict[str, datetime] = {}
        self._soonest_first: list[tuple[datetime, str]] = []
        self._must_read = True

    @property
    def open_asks(self) -> int:
        return len(self._open)

    async def run(self) -> None:
        with self._fanout.subscribe(ASKS, capacity=4096) as subscription:
            while True:
                try:
                    if self._must_read:
                        self._open = await self._read_deadlines()
                        self._must_read = False
                        self._sort()
                    await self._expire_due()
                except Unavailable:
                    await trio.sleep(HEARTBEAT)
                    continue
                with trio.move_on_after(self._seconds_to_sleep()):
                    try:
                        self._note(await subscription.receive())
                    except trio.EndOfChannel:
                        return

    def _note(self, entry: Entry | None) -> None:
        if entry is None:
            self._must_read = True
        elif isinstance(entry.event, Asking):
            assert entry.event.expires_at
            self._open[entry.event.ask_id] = entry.event.expires_at
            heappush(self._soonest_first, (entry.event.expires_at, entry.event.ask_id))
        elif isinstance(entry.event, Answering):
            self._open.pop(entry.event.ask_id, None)
            if len(self._soonest_first) > 2 * len(self._open) + 1000:
                self._sort()

    def _sort(self) -> None:
        self._soonest_first = [(due, ask_id) for ask_id, due in self._open.items()]
        heapify(self._soonest_first)

    def _seconds_to_sleep(self) -> float:
        if not self._soonest_first:
            return HEARTBEAT
        left = (self._soonest_first[0][0] - self._clock()).total_seconds()
        return min(max(left, 0.001), HEARTBEAT)

    async def _expire_due(self) -> None:
        heap, now = self._soonest_first, self._clock()
        due: dict[str, datetime] = {}
        while heap and heap[0][0] <= now and len(due) < BATCH:
            deadline, ask_id = heappop(heap)
            if ask_id in self._open:
                due[ask_id] = deadline
        if not due:
            return
        try:
            for ask_id in await self._expire(list(due)):
                del due[ask_id], self._open[ask_id]
        finally:
            for ask_id, deadline in due.items():
                heappush(heap, (deadline, ask_id))
