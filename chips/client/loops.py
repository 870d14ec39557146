"""Running a flow under asyncio or Trio, whichever is running the caller."""

import asyncio
from typing import TYPE_CHECKING, TypeVar

from chips.client.flows import Wait

if TYPE_CHECKING:
    from chips.client.flows import Flow, Need

T = TypeVar("T")


async def drive(flow: "Flow[T]", shielded: bool = False) -> T:
    """A cancelled flow is shielded from then on, so that it can clean up. Deadlines bound that."""
    loop = _Asyncio() if _in_asyncio() else _Trio()
    try:
        need = next(flow)
        while True:
            try:
                result = await loop.meet(need, shielded)
            except BaseException as error:
                shielded |= not isinstance(error, Exception)
                need = flow.throw(error)
            else:
                need = flow.send(result)
    except StopIteration as end:
        value: T = end.value
    if loop.postponed:
        raise loop.postponed
    return value


def _in_asyncio() -> bool:
    try:
        return asyncio.current_task() is not None
    except RuntimeError:
        return False


class _Asyncio:
    """asyncio delivers a cancellation only once, so one that meets the shield is `postponed`."""

    postponed: BaseException | None = None

    async def meet(self, need: "Need", shielded: bool) -> object:
        loop = asyncio.get_running_loop()
        if not isinstance(need, Wait):
            return await self._result(loop.run_in_executor(None, need), shielded)
        ready: asyncio.Future[object] = loop.create_future()

        def wake(is_ready: bool) -> None:
            if not ready.done():
                ready.set_result(is_ready)

        watch, unwatch = (
            (loop.add_writer, loop.remove_writer)
            if need.writing
            else (loop.add_reader, loop.remove_reader)
        )
        timer = loop.call_later(need.seconds, wake, False)
        if need.fd is not None:
            watch(need.fd, wake, True)
        try:
            return await self._result(ready, shielded)
        finally:
            timer.cancel()
            if need.fd is not None:
                unwatch(need.fd)

    async def _result(self, future: asyncio.Future[object], shielded: bool) -> object:
        while shielded and not future.done():
            try:
                await asyncio.wait([future])
            except asyncio.CancelledError as cancelled:
                self.postponed = cancelled
        return await future


class _Trio:
    postponed = None

    async def meet(self, need: "Need", shielded: bool) -> object:
        import trio

        with trio.CancelScope(shield=shielded):
            if not isinstance(need, Wait):
                return await trio.to_thread.run_sync(need)
            with trio.move_on_after(need.seconds):
                if need.fd is None:
                    await trio.sleep_forever()
                elif need.writing:
                    await trio.lowlevel.wait_writable(need.fd)
                else:
                    await trio.lowlevel.wait_readable(need.fd)
                return True
        return False
