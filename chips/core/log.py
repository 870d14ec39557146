"""The log's entries, and the hash chain that binds each to the one before."""

from datetime import datetime
from typing import Any, ClassVar, Literal

from attrs import frozen

from chips.core.events.base import Event
from chips.core.ids import digest
from chips.core.schema import to_json
from chips.core.wire import timestamp

GENESIS = "0" * 64


@frozen
class Actor:
    kind: Literal["person", "harness", "auditor", "system"]
    id: str
    device_id: str | None = None


SYSTEM = Actor("system", "system")


@frozen
class Head:
    """The end of the log."""

    seq: int
    hash: str
    ts: datetime


@frozen
class Entry:
    """An event with its place in the log."""

    stored_as: ClassVar[str] = "entry"

    id: str
    seq: int
    ts: datetime
    actor: Actor
    event: Event

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "seq": self.seq,
            "ts": timestamp(self.ts),
            "type": self.event.type,
            "actor": to_json(self.actor),
            **to_json(self.event),
        }

    @property
    def receipt(self) -> str | None:
        key = self.event.idempotency_key
        return None if key is None else receipt_for(self.actor, key)


@frozen
class Link:
    """An entry with the hashes that chain it."""

    entry: Entry
    previous_hash: str
    hash: str


def receipt_for(sender: Actor, key: str) -> str:
    """What a repeat of a write is recognised by. A key is its sender's own."""
    return digest(f"{sender.id}\n{key}")[:32]


def chain(previous_hash: str, seq: int, body_digest: str) -> str:
    """Covers the body's digest, so that a body could be erased without breaking the chain."""
    return digest(f"{previous_hash}\n{seq}\n{body_digest}")
