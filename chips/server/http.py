"""Serves a node with Hypercorn."""

import decimal
import logging
import os
import resource
import socket
import sys
import time

import trio
from hypercorn.config import Config
from hypercorn.trio import serve as run_hypercorn

from chips.api.app import App
from chips.api.node import Node

# Longer than a client's round of 25 s, so that a connection is not closed as it is reused.
IDLE_SECONDS = 30.0
IDLE_SECONDS_IN_A_CROWD = 2.0
STALLED_SECONDS = 60.0
_STDERR = 2


class _Config(Config):
    def __init__(self) -> None:
        super().__init__()
        self._dated: tuple[int, list[tuple[bytes, bytes]]] = 0, []

    @property
    def keep_alive_timeout(self) -> float:  # type: ignore[override]
        """Read as each connection falls idle. The last quarter of the files must change hands
        quickly, or idle sockets would keep everyone else out."""
        try:
            os.close(lowest_free := os.dup(_STDERR))
        except OSError:
            return IDLE_SECONDS_IN_A_CROWD
        limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        return IDLE_SECONDS_IN_A_CROWD if 0 < 0.75 * limit < lowest_free else IDLE_SECONDS

    def response_headers(self, protocol: str) -> list[tuple[bytes, bytes]]:
        """Only the date is among them, so they are made once a second."""
        if self._dated[0] != (second := int(time.time())):
            self._dated = second, super().response_headers(protocol)
        return self._dated[1]


async def serve(
    node: Node,
    sockets: list[socket.socket],
    stop: trio.Event,
    certfile: str | None = None,
    keyfile: str | None = None,
) -> None:
    """Takes over `sockets` and serves until `stop` is set. Open waits are then answered."""
    for each in sockets if sys.platform == "linux" else ():
        # A reader that stops reading would hold its page in memory. Hypercorn shields each write
        # from cancellation, so the kernel has to end it.
        each.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(STALLED_SECONDS * 1000))
    config = _Config()
    config.bind = [f"fd://{each.detach()}" for each in sockets]
    config.certfile, config.keyfile = certfile, keyfile
    config.backlog = 16384
    config.graceful_timeout = 3.5
    config.include_server_header = False
    config.keep_alive_max_requests = 1_000_000
    config.ssl_handshake_timeout = 10
    config.errorlog = logging.getLogger("hypercorn.error")

    # Requests inherit this. Otherwise each that reads a number would make, and keep, its own.
    decimal.getcontext()

    async def stopped() -> None:
        await stop.wait()
        node.fanout.close()

    await run_hypercorn(App(node), config, shutdown_trigger=stopped)
