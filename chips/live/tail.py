"""The one task in each process that follows the log and fans it out.

Why no entry is skipped, repeated or reordered: the tail keeps a cursor, which is the `seq` and hash
of the last entry that it delivered, and delivers only an entry that chains onto that hash. Entries
reach it in two ways. This process's appender hands over what it has just committed, which saves a
query. Anything else is read from the cursor. A notification only says when to read: the heartbeat
reads regardless, so a lost one delays a wake by a heartbeat at most.

If the log no longer holds the cursor's hash, it was restored or failed over. What subscribers have
seen may then be untrue, so the tail starts again from the head and they all read again.
"""

import logging
from collections import deque
from collections.abc import Callable, Sequence
from math import inf
from typing import Protocol

import trio

from chips.core.log import Head, Link
from chips.core.refusals import Unavailable
from chips.live.fanout import Fanout

HEARTBEAT = 1.0

logger = logging.getLogger("chips")


class Feed(Protocol):
    # The feed calls this with the log's new length, when it hears of one.
    on_growth: Callable[[int], None]

    async def head(self) -> Head: ...

    async def after(self, seq: int, hash_: str) -> list[Link] | None:
        """Some of the entries that follow, or None if the log has another hash at `seq`."""


class Tail:
    def __init__(self, feed: Feed, fanout: Fanout) -> None:
        self._feed = feed
        self._fanout = fanout
        self.seq, self._hash = 0, ""
        self._handed: deque[Link] = deque(maxlen=1024)
        self._heard_of = 0
        self._roused = trio.Event()
        self._is_cut_off = False
        feed.on_growth = self._hear

    def hand_over(self, links: Sequence[Link]) -> None:
        self._handed.extend(links)
        self._hear(links[-1].entry.seq)

    def _hear(self, seq: int) -> None:
        if seq > self.seq:
            self._heard_of = max(self._heard_of, seq)
            self._roused.set()

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        await self._start_from_head()
        task_status.started()
        next_beat = trio.current_time() + HEARTBEAT
        while True:
            with trio.move_on_at(next_beat):
                await self._roused.wait()
            self._roused = trio.Event()
            while self._handed:
                self._deliver(self._handed.popleft())
            if self._heard_of > self.seq or trio.current_time() >= next_beat:
                await self._catch_up()
                next_beat = trio.current_time() + HEARTBEAT

    def _deliver(self, link: Link) -> None:
        if link.previous_hash == self._hash:
            self.seq, self._hash = link.entry.seq, link.hash
            self._fanout.deliver(link.entry)

    async def _start_from_head(self) -> None:
        head = await self._feed.head()
        self.seq, self._hash = head.seq, head.hash

    async def _catch_up(self) -> None:
        # Forgotten first, so that a notification from before a restore cannot keep this reading.
        goal, self._heard_of = self._heard_of if self._heard_of > self.seq else inf, 0
        try:
            while links := await self._feed.after(self.seq, self._hash):
                for link in links:
                    self._deliver(link)
                if self.seq >= goal:
                    break
            if links is None:
                logger.warning("The log was restored or replaced at or before seq %d.", self.seq)
                await self._start_from_head()
                self._fanout.tell_to_reread()
        except Unavailable:
            if not self._is_cut_off:
                logger.warning("The database is away. Waits stay parked, and requests get 503.")
            self._is_cut_off = True
        else:
            if self._is_cut_off:
                logger.warning("The database is back.")
            self._is_cut_off = False
