"""ASGI middleware that ends each response itself, once Quart has finished.

Hypercorn readies a connection for its next request as a response ends, and Quart cancels its own
task at that same moment. Left alone, that loses the connection's idle timer, so idle sockets stay
open for good. And hanging up on a body that is still arriving resets the connection, so a client
that was refused early would never read why.
"""

from typing import Any

import trio
from attrs import define, frozen
from hypercorn.typing import ASGIFramework, ASGIReceiveCallable, ASGISendCallable, Scope

LINGER_SECONDS = 2


@define
class _Exchange:
    _receive: ASGIReceiveCallable
    _send: ASGISendCallable
    _is_arriving: bool = True
    _ending: Any = None

    async def receive(self) -> Any:
        message = await self._receive()
        self._is_arriving = bool(message.get("more_body"))
        return message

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
            await self.receive()


@frozen
class CleanEndings:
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
