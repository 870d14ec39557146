"""One request, as a route sees it."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext, suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeVar, cast
from urllib.parse import parse_qsl

from chips.api.exchange import Exchange
from chips.api.node import Node
from chips.client.signing import signed_text
from chips.core.access import Caller, require_unrevoked
from chips.core.draft import Draft
from chips.core.log import Actor, Entry
from chips.core.refusals import InvalidEvent, Refusal, Unauthorized
from chips.core.schema import parse, sendable
from chips.core.submit import once
from chips.core.wire import read_body
from chips.live.fanout import Wants
from chips.live.waits import V, wait

T = TypeVar("T")

LARGE_BODY_BYTES = 64 * 1024
_USUAL_QUERY_BYTES = 16


class Request:
    __slots__ = ("caller", "exchange", "ignored", "is_proven", "node", "raw_body")
    caller: Caller

    def __init__(self, node: Node, exchange: Exchange) -> None:
        self.node = node
        self.exchange = exchange
        self.raw_body = b""
        self.ignored: Sequence[str] = ()
        self.is_proven = False

    @property
    def actor(self) -> Actor:
        return self.caller.actor

    def header(self, name: bytes) -> str:
        return self.exchange.header(name)

    async def receive(self) -> None:
        if self.exchange.scope["method"] != "GET":
            self.raw_body = await self.exchange.body()

    async def identify(self) -> None:
        credentials = self.node.credentials
        if device_id := self.header(b"x-chips-device"):
            await self.receive()
            scope, timestamp = self.exchange.scope, self.header(b"x-chips-timestamp")
            query = scope["query_string"]
            target = (scope["raw_path"] + (query and b"?" + query)).decode("latin-1")
            key = self.header(b"idempotency-key")
            text = signed_text(scope["method"], target, timestamp, key, self.raw_body)
            signature = self.header(b"x-chips-signature")
            self.caller = await credentials.person(device_id, timestamp, signature, text)
        elif authorization := self.header(b"authorization"):
            self.caller = await credentials.harness(authorization)
            await self.receive()
        else:
            raise Unauthorized(
                "Send a harness's token as `Authorization: Bearer`, or sign as a device."
            )

    def turn(self) -> AbstractAsyncContextManager[Any]:
        """A sender's large bodies are worked on one at a time, so others get in between them."""
        is_large = len(self.raw_body) > LARGE_BODY_BYTES
        return self.node.turns[self.actor.id] if is_large else nullcontext()

    async def do(self, work: Callable[[Draft], T]) -> T:
        """Run `work` on the current state, if the caller's credential still holds in that state."""

        def checked(draft: Draft) -> T:
            require_unrevoked(draft, self.caller)
            return work(draft)

        self.is_proven = True
        return await self.node.appender.do(checked, self.actor.id, len(self.raw_body))

    async def once(self, key: str, write: Callable[[Draft], Entry]) -> tuple[Entry, bool]:
        """Like `do`, unless the caller has used `key`. Also returns whether this is a repeat."""
        return await self.do(lambda draft: once(draft, self.actor, key, lambda: write(draft)))

    async def prove(self) -> int:
        """Check only the credential. Returns the head's seq."""
        return await self.do(lambda draft: draft.head.seq)

    def wait(
        self,
        topics: tuple[str, ...],
        read: Callable[[], Awaitable[V]],
        timeout: Decimal | int,
        wants: Wants | None = None,
    ) -> Awaitable[V]:
        """Wait on the log, for as long as the caller stays on the line."""
        return wait(self.node.fanout, topics, read, float(timeout), self.exchange.watch, wants)

    def fields(self, may_be_empty: bool = False) -> dict[str, Any]:
        """The body's fields, with the Idempotency-Key header standing in for a missing key."""
        fields = {} if may_be_empty and not self.raw_body else read_body(self.raw_body)
        if not isinstance(fields, dict):
            raise InvalidEvent(
                "The body must be a JSON object.",
                issues=[{"path": "", "message": "must be an object"}],
            )
        key = self.header(b"idempotency-key").encode("latin-1")
        if key and fields.get("idempotency_key") is None:
            fields["idempotency_key"] = key.decode(errors="surrogateescape")
        return fields

    def parse(self, cls: type[T], fields: dict[str, Any]) -> T:
        if "idempotency_key" not in sendable(cls):
            fields.pop("idempotency_key", None)
        elif fields.get("idempotency_key") is None:
            raise InvalidEvent.at(
                "idempotency_key", "is required, in the body or as an Idempotency-Key header"
            )
        parsed, self.ignored = parse(cls, fields)
        return parsed

    def query(self, cls: type[T]) -> T:
        sent = self.exchange.scope["query_string"]
        # Agents send the same few short queries again and again.
        read = _read_usual_query if len(sent) <= _USUAL_QUERY_BYTES else _read_query
        return cast(T, read(cls, sent))


def _read_query(cls: type, sent: bytes) -> Any:
    """A query is all text, so numbers and flags in it are read as the JSON that they spell."""
    known = sendable(cls)
    fields: dict[str, Any] = dict(parse_qsl(sent.decode()))
    for name, text in fields.items():
        if known.get(name) in (int, Decimal, bool):
            with suppress(Refusal):
                fields[name] = read_body(text.lower().encode())
    return parse(cls, fields)[0]


_read_usual_query = lru_cache(maxsize=64)(_read_query)
