"""Checking the hash chain, through events that have had text erased.

An erased event keeps its first `digest`, so every hash stays as it was. Its new body ends in
`erased`, a checksum of the rest, and the last `log.erased` holds a digest of all such bodies.
"""

import hashlib

from chips.core.events.erasure import LogErased
from chips.core.ids import digest
from chips.core.log import GENESIS, chain
from chips.core.wire import loads

_ERASED = ',"erased":"'
_CHECKSUM_LENGTH = 16


class Broken(Exception):
    """The log is not as Chips left it."""

    def __init__(self, problem: str, seq: int | None = None) -> None:
        super().__init__(problem)
        self.problem, self.seq = problem, seq


def altered(seq: int) -> Broken:
    return Broken(f"Event {seq} was altered.", seq)


def missing(seq: int) -> Broken:
    return Broken(f"Event {seq} is missing.", seq)


def marked_as_erased(body: str) -> str:
    return f'{body[:-1]}{_ERASED}{digest(body)[:_CHECKSUM_LENGTH]}"}}'


class Remains:
    """A digest of erased events, in order."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self.count = 0

    def add(self, seq: int, body_digest: str) -> None:
        self._hash.update(f"{seq}:{body_digest}\n".encode())
        self.count += 1

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()


class Chain:
    """Takes each event in turn, and raises `Broken` at the first that is out of place."""

    def __init__(self) -> None:
        self.seq, self.hash = 0, GENESIS
        self.remains = Remains()
        self.last_erasure: int | None = None
        self._vouched_for = self.remains.digest

    def add(self, seq: int, type_: str, body: str, first_digest: str, hash_: str) -> None:
        if seq != self.seq + 1:
            raise missing(self.seq + 1)
        if hash_ != chain(self.hash, seq, first_digest):
            raise altered(seq)
        if (body_digest := digest(body)) != first_digest:
            if body != marked_as_erased(body.rpartition(_ERASED)[0] + "}"):
                raise altered(seq)
            self.remains.add(seq, body_digest)
        elif type_ == LogErased.type:
            self.last_erasure, self._vouched_for = seq, loads(body).get("remains")
        self.seq, self.hash = seq, hash_

    def require_whole(self, head_seq: int, head_hash: str) -> None:
        if self.seq < head_seq:
            raise missing(self.seq + 1)
        if (self.seq, self.hash) != (head_seq, head_hash):
            raise Broken(f"The head does not match event {self.seq}, the last.", self.seq)
        if self.remains.digest == self._vouched_for:
            return
        if self.last_erasure is None:
            raise Broken("An event was altered to look erased, but no erasure is logged.")
        raise Broken(
            f"An event was altered: the erased ones are not as event {self.last_erasure} left them."
        )
