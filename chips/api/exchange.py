"""One request and its reply on the wire, in ASGI's messages."""

from collections.abc import AsyncIterator, Awaitable
from contextlib import aclosing
from typing import Any

import trio

from chips.api.table import Reply
from chips.core.exception_groups import lone_error
from chips.core.refusals import TooLarge, TooSlow
from chips.core.wire import MAX_BODY_BYTES
from chips.live.waits import HungUp

BODY_SECONDS = 60
LINGER_SECONDS = 2


class Exchange:
    __slots__ = ("_is_arriving", "_receive", "_send", "scope")

    def __init__(self, scope: Any, receive: Any, send: Any) -> None:
        self.scope, self._receive, self._send = scope, receive, send
        # HTTP/1 announces any body, which spares waiting for a message that says there is none.
        self._is_arriving = scope["http_version"] > "1.1" or any(
            name in (b"content-length", b"transfer-encoding") for name, _ in scope["headers"]
        )

    def header(self, name: bytes) -> str:
        for sent, value in self.scope["headers"]:
            if sent == name:
                text: str = value.decode("latin-1")
                return text
        return ""

    async def body(self) -> bytes:
        """Refused as soon as it is known to be too large, whether or not it says its length."""
        is_counted = self.scope["http_version"] <= "1.1" and not self.header(b"transfer-encoding")
        announced = int(self.header(b"content-length") or 0)
        size, pieces = 0, list[bytes]()
        with trio.move_on_after(BODY_SECONDS):
            while max(size, announced) <= MAX_BODY_BYTES:
                if not self._is_arriving:
                    return b"".join(pieces)
                message = await self._receive()
                self._is_arriving = message.get("more_body", False)
                if message["type"] == "http.disconnect":
                    raise HungUp
                pieces.append(message["body"])
                size += len(pieces[-1])
                self._is_arriving &= not (is_counted and size == announced)
            raise TooLarge(f"The body is over {MAX_BODY_BYTES // 2**20} MiB.")
        raise TooSlow("The body did not arrive in time.")

    async def watch(self) -> None:
        """Raises HungUp when the caller has gone. What is left of the body is dropped."""
        while (message := await self._receive())["type"] != "http.disconnect":
            self._is_arriving &= message["more_body"]
        raise HungUp

    async def reply(self, reply: Reply, request_id: str) -> None:
        headers = {
            "content-type": reply.content_type,
            "x-request-id": request_id,
            "cache-control": "no-store",
        }
        for name, value in (reply.headers or {}).items():
            headers[name.lower()] = value
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        if isinstance(body, bytes):
            headers["content-length"] = str(len(body))
        listed = [(name.encode(), value.encode()) for name, value in headers.items()]
        await self._send({"type": "http.response.start", "status": reply.status, "headers": listed})
        if not isinstance(body, bytes):
            await self._stream(body)
            body = b""
        if self._is_arriving:
            await self._write(body)
            await self._linger()
        else:
            await self._write(body, more=False)

    def _write(self, data: bytes, more: bool = True) -> Awaitable[None]:
        message = {"type": "http.response.body", "body": data, "more_body": more}
        sending: Awaitable[None] = self._send(message)
        return sending

    async def _stream(self, pieces: AsyncIterator[str]) -> None:
        with lone_error():
            async with trio.open_nursery() as nursery, aclosing(pieces):  # type: ignore[type-var]
                nursery.start_soon(self.watch)
                async for piece in pieces:
                    await self._write(piece.encode())
                nursery.cancel_scope.cancel()

    async def _linger(self) -> None:
        """Hanging up on a body that is still arriving would reset the connection, and a client
        that was refused early would never read why."""
        with trio.move_on_after(LINGER_SECONDS):
            await self._discard_body()
        if not self._is_arriving:
            await self._write(b"", more=False)
            return
        # Hypercorn's queue to the application must keep moving, or the ending would block on it.
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._discard_body)
            await self._write(b"", more=False)
            nursery.cancel_scope.cancel()

    async def _discard_body(self) -> None:
        while self._is_arriving:
            self._is_arriving = (await self._receive()).get("more_body", False)
