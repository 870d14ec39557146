"""An asyncio loop that runs inside Trio, in the same thread, whenever it has something to do.

A loop blocks in one place, its selector. This selector never blocks: when the loop would sleep, it
stops the loop instead, and Trio sleeps on the selector's own file descriptor and the loop's next
timer. trio-asyncio does this job more generally, but does not import on Python 3.14 and costs
several trips through Trio's scheduler for each query.
"""

import asyncio
import selectors
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from contextvars import Context
from math import inf
from typing import Any, TypeVar

import trio

from chips.core.exception_groups import lone_error

T = TypeVar("T")


class _Selector(selectors.DefaultSelector):
    on_idle: Callable[[float], None]

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        ready = super().select(0)
        if not ready and timeout != 0:
            self.on_idle(inf if timeout is None else timeout)
        return ready


class GuestLoop:
    def __init__(self) -> None:
        self._selector = _Selector()
        self._selector.on_idle = self._pause
        self._loop = asyncio.SelectorEventLoop(self._selector)
        self._sleep = trio.CancelScope()
        self._next_timer = inf

    def _pause(self, seconds: float) -> None:
        self._loop.stop()
        self._sleep.deadline = self._next_timer = trio.current_time() + seconds

    def turn(self) -> None:
        """Run the loop until it is idle. Call this after touching anything of asyncio's."""
        if not self._loop.is_closed():
            self._loop.run_forever()

    async def _attend(self) -> None:
        while True:
            with trio.CancelScope(deadline=self._next_timer) as self._sleep:
                await trio.lowlevel.wait_readable(self._selector.fileno())
            self.turn()

    def start(
        self, work: Coroutine[Any, Any, T], when_done: Callable[[], None] = lambda: None
    ) -> "asyncio.Task[T]":
        """Begin asyncio code, which goes on whenever Trio has a moment."""

        def finish(task: "asyncio.Task[T]") -> None:
            if not task.cancelled():
                task.exception()  # Seen, even if nobody is waiting any more.
            when_done()

        # An empty context, or a connection would keep alive the request that opened it.
        task = self._loop.create_task(work, context=Context())
        task.add_done_callback(finish)
        self.turn()
        return task

    async def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Await asyncio code from Trio. Cancelling this cancels that."""
        done = trio.Event()
        task = self.start(work, done.set)
        try:
            await done.wait()
        finally:
            if task.cancel():
                self.turn()
        return task.result()


@asynccontextmanager
async def open_guest_loop() -> AsyncIterator[GuestLoop]:
    guest = GuestLoop()
    try:
        with lone_error():
            async with trio.open_nursery() as nursery:
                nursery.start_soon(guest._attend)
                yield guest
                nursery.cancel_scope.cancel()
    finally:
        guest.turn()
        guest._loop.close()
