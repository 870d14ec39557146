"""The server's processes. The first serves, and keeps the others alive."""

import gc
import json
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import trio
from attrs import asdict, field, frozen

from chips.api.node import Node, Settings
from chips.client.errors import Failure
from chips.local.logins import home
from chips.server.failures import run
from chips.server.http import serve
from chips.server.logs import start_logging
from chips.server.node import open_node

logger = logging.getLogger("chips")

_LAST_MOMENT_SECONDS = 4.5
_RESPAWN_PAUSE_SECONDS = 1


@frozen(kw_only=True)
class Launch:
    """What every process needs. It reaches a worker on stdin, where `ps` cannot show it."""

    database_url: str = field(repr=False)
    public_url: str
    metrics_token: str | None = field(repr=False)
    push_hosts: list[str]
    certfile: str | None
    keyfile: str | None
    log_level: str


async def lead(
    launch: Launch,
    sockets: list[socket.socket],
    workers: int,
    settle_in: Callable[[Node], Awaitable[None]],
) -> None:
    start_logging(launch.log_level)
    async with _node_until_signal(launch) as (node, stop), trio.open_nursery() as nursery:
        await settle_in(node)
        for _ in range(workers - 1):
            nursery.start_soon(_keep_a_worker, launch, sockets, stop)
        await _serve(node, launch, sockets, stop)


async def _serve(
    node: Node, launch: Launch, sockets: list[socket.socket], stop: trio.Event
) -> None:
    # What start-up made stays for good, and a request's objects mostly die without the collector.
    # By default it would walk every parked wait again and again.
    gc.freeze()
    gc.set_threshold(50_000, 10, 50)
    # Hypercorn takes the sockets over, and a replacement worker still needs them. `socket.dup`
    # would make the listener blocking for a moment, in every process that shares it.
    copies = [socket.socket(fileno=os.dup(each.fileno())) for each in sockets]
    await serve(node, copies, stop, launch.certfile, launch.keyfile)


@asynccontextmanager
async def _node_until_signal(launch: Launch) -> AsyncIterator[tuple[Node, trio.Event]]:
    stop = trio.Event()
    node: Node | None = None

    async def await_signal(signals: AsyncIterator[int]) -> None:
        await anext(signals)
        _exit_at_the_latest()
        stop.set()
        if node is None:
            raise KeyboardInterrupt

    settings = Settings(
        database_url=launch.database_url,
        public_url=launch.public_url,
        home=home(),
        metrics_token=launch.metrics_token,
        push_hosts=tuple(launch.push_hosts),
    )
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(await_signal, signals)
            async with open_node(settings) as node:
                yield node, stop
            nursery.cancel_scope.cancel()


def _exit_at_the_latest() -> None:
    """A stalled database or client must not hold up the exit. What was acknowledged is durable."""

    def leave() -> None:
        logger.warning("Exiting without waiting any longer.")
        os._exit(0)

    timer = threading.Timer(_LAST_MOMENT_SECONDS, leave)
    timer.daemon = True
    timer.start()


async def _keep_a_worker(launch: Launch, sockets: list[socket.socket], stop: trio.Event) -> None:
    descriptors = [each.fileno() for each in sockets]
    while not stop.is_set():
        worker = await trio.lowlevel.open_process(
            [sys.executable, "-P", "-m", __name__, *map(str, descriptors)],
            stdin=subprocess.PIPE,
            pass_fds=descriptors,
            process_group=0,  # Ctrl-C is for the first process, which passes it on.
        )
        assert worker.stdin
        async with worker.stdin, trio.open_nursery() as nursery:
            with suppress(trio.BrokenResourceError):
                await worker.stdin.send_all(json.dumps(asdict(launch)).encode() + b"\n")
            nursery.start_soon(_dismiss, worker, stop)
            status = await worker.wait()
            nursery.cancel_scope.cancel()
        if not stop.is_set():
            logger.warning("Worker %d ended with status %d. Replacing it.", worker.pid, status)
            with trio.move_on_after(_RESPAWN_PAUSE_SECONDS):
                await stop.wait()


async def _dismiss(worker: trio.Process, stop: trio.Event) -> None:
    await stop.wait()
    worker.terminate()


def _work(descriptors: list[str]) -> None:
    launch = Launch(**json.loads(sys.stdin.readline()))
    sockets = [socket.socket(fileno=int(each)) for each in descriptors]

    def follow_the_first_process() -> None:
        os.read(0, 1)  # Returns when that process is gone, even by `kill -9`.
        os.kill(os.getpid(), signal.SIGTERM)

    async def main() -> None:
        async with _node_until_signal(launch) as (node, stop):
            logger.info("Worker ready.")
            await _serve(node, launch, sockets, stop)

    threading.Thread(target=follow_the_first_process, daemon=True).start()
    start_logging(launch.log_level)
    try:
        with suppress(KeyboardInterrupt):
            run(main)
    except Failure as failure:
        logger.error("%s", failure.message)
        sys.exit(1)


if __name__ == "__main__":
    _work(sys.argv[1:])
