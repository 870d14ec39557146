"""A link on loopback that can go quiet, or lose replies."""

import asyncio
import socket
from contextlib import closing, suppress
from threading import Thread


class Proxy:
    """Forwards to `target`: a port on loopback, the path of a socket, or None to hang up.

    While `stalled`, bytes are held, and arrive late even if their sender has given up.
    While `drops_replies`, a request gets through, and the connection is cut as its reply comes.
    """

    def __init__(self, target=None):
        self.target = target
        self.stalled = self.drops_replies = False
        self.dropped = 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._is_closed = False
        self._thread = Thread(target=lambda: asyncio.run(self._serve()), daemon=True)
        self._thread.start()

    def close(self):
        self._is_closed = True
        self._thread.join()

    async def _serve(self):
        with closing(await asyncio.start_server(self._forward, sock=self._listener)):
            while not self._is_closed:
                await asyncio.sleep(0.05)

    async def _forward(self, from_client, to_client):
        with closing(to_client), suppress(OSError, asyncio.CancelledError):
            if (target := self.target) is None:
                return
            from_server, to_server = await (
                asyncio.open_connection("127.0.0.1", target)
                if isinstance(target, int)
                else asyncio.open_unix_connection(target)
            )
            await asyncio.gather(
                self._pump(from_client, to_server, is_reply=False),
                self._pump(from_server, to_client, is_reply=True),
            )

    async def _pump(self, source, sink, is_reply):
        with closing(sink), suppress(OSError):
            while True:
                data = await source.read(65536)
                while self.stalled:
                    await asyncio.sleep(0.01)
                if not data:
                    return
                if is_reply and self.drops_replies:
                    self.dropped += 1
                    return
                sink.write(data)
                await sink.drain()
