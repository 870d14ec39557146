"""ASGI middleware that bounds a request's body, and ends the response once Quart has finished.

- Quart 0.23 holds all of a chunked body before it checks the size, so here it is given no more
  than it takes to refuse.
- Hypercorn readies a connection for its next request as a response ends, and Quart cancels its own
  task at that same moment. That would lose the idle timer, and idle sockets would stay for good.
- Hanging up on a body that is still arriving resets the connection, so a client that was refused
  early would never read why.
"""

from collections.abc import Awaitable
from typing import Any

import trio
from attrs import define, frozen
from hypercorn.typing import ASGIFramework, ASGIReceiveCallable, ASGISendCallable, Scope

from chips.core.wire import MAX_BODY_BYTES

LINGER_SECONDS = 2


@define
class _Exchange:
    _receive: ASGIReceiveCallable
    _send: ASGISendCallable
    _is_arriving: bool = True
    _size: int = 0
    _ending: Any = None

    def receive(self) -> Awaitable[Any]:
        # A parked wait stays in this call, and a frame of ours would cost each 300 bytes.
        return self._receive_body() if self._is_arriving else self._receive()

    async def _receive_body(self) -> Any:
        while True:
            message: Any = await self._receive()
            self._is_arriving = message.get("more_body", False)
            if self._size <= MAX_BODY_BYTES or message["type"] != "http.request":
                break
        self._size += len(message.get("body", b""))
        return message | {"more_body": False} if self._size > MAX_BODY_BYTES else message

    async def send(self, message: Any) -> None:
        if message["type"] == "http.response.body" and not message["more_body"]:
            self._ending = message
        else:
            await self._send(message)

    async def end(self) -> None:
        if self._ending is None:
            return
        if self._is_arriving:
            with trio.move_on_after(LINGER_SECONDS):
                await self._discard_body()
        if not self._is_arriving:
            await self._send(self._ending)
            return
        # Hypercorn's queue to the application must keep moving, or the ending would block on it.
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._discard_body)
            await self._send(self._ending)
            nursery.cancel_scope.cancel()

    async def _discard_body(self) -> None:
        while self._is_arriving:
            self._is_arriving = bool((await self._receive()).get("more_body"))


@frozen
class Exchanges:
    _app: ASGIFramework

    async def __call__(
        self, scope: Scope, receive: ASGIReceiveCallable, send: ASGISendCallable
    ) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        exchange = _Exchange(receive, send)
        await self._app(scope, exchange.receive, exchange.send)
        await exchange.end()
