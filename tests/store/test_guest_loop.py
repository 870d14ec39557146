import asyncio
import socket

import pytest
import trio

from chips.store.guest_loop import open_guest_loop


async def test_timers_threads_and_sockets_all_wake_the_loop():
    async def work():
        loop = asyncio.get_running_loop()
        near, far = socket.socketpair()
        with near, far:
            near.setblocking(False)
            loop.call_later(0.001, far.send, b"timer")
            return await loop.sock_recv(near, 5), await asyncio.to_thread(lambda: "thread")

    async with open_guest_loop() as guest:
        assert await guest.run(work()) == (b"timer", "thread")


async def test_an_error_comes_back_as_itself():
    async def work():
        raise KeyError("lost")

    with pytest.raises(KeyError):
        async with open_guest_loop() as guest:
            await guest.run(work())


async def test_cancelling_from_trio_cancels_the_work(autojump_clock):
    record = []

    async def work():
        try:
            await asyncio.Event().wait()
        except asyncio.CancelledError:
            record.append("cancelled")
            raise

    async with open_guest_loop() as guest:
        with trio.move_on_after(5):
            await guest.run(work())
        assert record == ["cancelled"]
