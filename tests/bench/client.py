"""A keep-alive HTTP client that costs next to nothing, since it shares the server's cores."""

import asyncio
import json
import re
import uuid
from time import perf_counter
from typing import NamedTuple

_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)


class Reply(NamedTuple):
    status: int
    body: bytes
    arrived: float

    def expect(self, status, **fields):
        """The body as JSON, once it is known to have this status and these fields."""
        assert self.status == status, (self.status, self.body[:500])
        answer = json.loads(self.body)
        assert all(answer[name] == value for name, value in fields.items()), (fields, answer)
        return answer


def request(caller, method, target, fields=None, key=None):
    """The bytes of a request. `caller` gives credentials, or is None. A write gets a key."""
    body = b"" if fields is None else json.dumps(fields).encode()
    headers = {}
    if method in ("POST", "PUT"):
        key = key or uuid.uuid4().hex
        headers = {"Content-Type": "application/json", "Content-Length": len(body)}
        headers["Idempotency-Key"] = key
    if caller:
        headers |= caller.credentials(method, target, key or "", body)
    lines = "".join([f"{name}: {value}\r\n" for name, value in headers.items()])
    return f"{method} {target} HTTP/1.1\r\nHost: 127.0.0.1\r\n{lines}\r\n".encode() + body


class Link(asyncio.Protocol):
    """One connection to a port on loopback, with one request at a time."""

    def __init__(self):
        self._received = bytearray()
        self._reply = None

    @classmethod
    async def open(cls, port):
        return (await asyncio.get_running_loop().create_connection(cls, "127.0.0.1", port))[1]

    def send(self, data):
        """Sends at once, and returns a future of the `Reply`."""
        if self._transport.is_closing():
            raise ConnectionResetError("The server hung up.")
        self._reply = asyncio.get_running_loop().create_future()
        self._transport.write(data)
        return self._reply

    def connection_made(self, transport):
        self._transport = transport

    def data_received(self, data):
        received = self._received
        received += data
        start = received.find(b"\r\n\r\n") + 4
        if start > 3 and len(received) >= start + int(_LENGTH.search(received, 0, start)[1]):
            reply = Reply(int(received[9:12]), bytes(received[start:]), perf_counter())
            received.clear()
            if not self._reply.done():
                self._reply.set_result(reply)

    def connection_lost(self, error):
        if self._reply and not self._reply.done():
            self._reply.set_exception(ConnectionResetError("The server hung up."))

    def close(self):
        if self._reply:
            self._reply.cancel()
        self._transport.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
