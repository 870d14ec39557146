"""Reminds, escalates and expires each ask on time. Every process tries, and the first one wins.

Deadlines are wall-clock times, and Trio's clock stops while a laptop sleeps. So no sleep here is
longer than a heartbeat, and the append checks the time again.
"""

import logging
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime, timedelta
from heapq import heapify, heappop, heappush

import trio

from chips.core.events.asks import Answering, ApprovalJudged, ApprovalRequest, Asking
from chips.core.events.base import Event
from chips.core.log import Entry
from chips.core.records.asks import delay
from chips.core.refusals import Unavailable
from chips.live.fanout import ASKS, Fanout
from chips.live.tail import HEARTBEAT

BATCH = 50
RETRY_AFTER = timedelta(seconds=5)

logger = logging.getLogger("chips")


def _delays(event: Event) -> list[timedelta]:
    """How long after it was asked an approval reminds or escalates."""
    judgement = event.judgement if isinstance(event, ApprovalRequest | ApprovalJudged) else None
    if judgement is None:
        return []
    escalations = (panel.signoff.escalate_after for panel in judgement.panels or ())
    return [delay(each) for each in (judgement.remind_after, *escalations) if each]


class Expiry:
    def __init__(
        self,
        fanout: Fanout,
        clock: Callable[[], datetime],
        read_deadlines: Callable[[], Awaitable[dict[str, datetime]]],
        expire: Callable[[Sequence[str]], Awaitable[Sequence[str]]],
    ) -> None:
        """`expire` does what is due for some asks, and returns those that are now closed."""
        self._fanout = fanout
        self._clock = clock
        self._read_deadlines = read_deadlines
        self._expire = expire
        self._open: dict[str, datetime] = {}
        self._soonest_first: list[tuple[datetime, str]] = []
        self._must_read = True
        self._during_a_read: list[Entry] | None = None

    @property
    def open_asks(self) -> int:
        return len(self._open)

    async def run(self) -> None:
        with self._fanout.subscribe(ASKS, wants=self._note) as subscription:
            while True:
                try:
                    if self._must_read:
                        await self._read()
                    await self._expire_due()
                except Unavailable:
                    await trio.sleep(HEARTBEAT)
                    continue
                with trio.move_on_after(self._seconds_to_sleep()):
                    try:
                        if await subscription.receive() is None:
                            self._must_read = True
                    except trio.EndOfChannel:
                        return

    async def _read(self) -> None:
        meanwhile = self._during_a_read = []
        try:
            self._open = await self._read_deadlines()
        finally:
            self._during_a_read = None
        self._must_read = False
        self._sort()
        for entry in meanwhile:
            self._note(entry)

    def _note(self, entry: Entry) -> bool:
        """Called as each entry is delivered. Returns whether the task must wake sooner for it."""
        event = entry.event
        if self._during_a_read is not None:
            self._during_a_read.append(entry)
        elif isinstance(event, Asking):
            assert event.expires_at
            due = min([event.expires_at, *(entry.ts + each for each in _delays(event))])
            self._open[event.ask_id] = due
            heappush(self._soonest_first, (due, event.ask_id))
            return (due - entry.ts).total_seconds() <= HEARTBEAT
        elif isinstance(event, Answering):
            self._open.pop(event.ask_id, None)
            if len(self._soonest_first) > 2 * len(self._open) + 1000:
                self._sort()
        elif _delays(event):
            self._must_read = True
            return True
        return False

    def _sort(self) -> None:
        self._soonest_first = [(due, ask_id) for ask_id, due in self._open.items()]
        heapify(self._soonest_first)

    def _seconds_to_sleep(self) -> float:
        if self._must_read or not self._soonest_first:
            return 0.001 if self._must_read else HEARTBEAT
        left = (self._soonest_first[0][0] - self._clock()).total_seconds()
        return min(max(left, 0.001), HEARTBEAT)

    async def _expire_due(self) -> None:
        heap, now = self._soonest_first, self._clock()
        due: dict[str, datetime] = {}
        while heap and heap[0][0] <= now and len(due) < BATCH:
            deadline, ask_id = heappop(heap)
            if ask_id in self._open:
                due[ask_id] = deadline
        try:
            await self._meet(list(due))
        finally:
            for ask_id in due.keys() & self._open.keys():
                heappush(heap, (self._open[ask_id], ask_id))

    async def _meet(self, ask_ids: list[str]) -> None:
        """A batch that fails is halved, so an ask that cannot be closed holds up no other."""
        try:
            closed = await self._expire(ask_ids) if ask_ids else ()
        except Unavailable:
            raise
        except Exception:
            if half := len(ask_ids) // 2:
                await self._meet(ask_ids[:half])
                await self._meet(ask_ids[half:])
            elif ask_ids[0] in self._open:
                logger.exception("Could not expire %s. It will be tried again.", ask_ids[0])
                self._open[ask_ids[0]] = self._clock() + RETRY_AFTER
            return
        for ask_id in closed:
            self._open.pop(ask_id, None)
        # The others were reminded or escalated, and have a later deadline now.
        self._must_read |= len(closed) < len(ask_ids)
