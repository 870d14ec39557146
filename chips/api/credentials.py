"""Proves who a caller is.

Whose a token or a key is never changes, so that is remembered. Whether it has been revoked is not:
each job that a request runs checks that again.
"""

import base64
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from chips.core.access import Caller
from chips.core.draft import Draft
from chips.core.ids import digest, read_id
from chips.core.log import Actor
from chips.core.records.workspace import Auditor, Device, Secret, Token
from chips.core.refusals import RateLimited, Unauthorized
from chips.store.appender import Appender

MOST_SKEW = timedelta(minutes=5)
WRONG_CODES_A_MINUTE = 10


class Credentials:
    def __init__(self, appender: Appender, clock: Callable[[], datetime]) -> None:
        self._appender = appender
        self._clock = clock
        self.unsaved_uses: dict[str, datetime] = {}
        self._bearers: dict[str, Caller] = {}
        self._devices: dict[str, tuple[Caller, Ed25519PublicKey]] = {}
        self._guesses: deque[datetime] = deque()

    async def harness(self, authorization: str) -> Caller:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthorized("The Authorization header must be `Bearer` and a harness's token.")
        token_digest = digest(token.strip())

        def look_up(draft: Draft) -> Caller:
            secret = draft.find(Secret, token_digest)
            if secret and (auditor := draft.find(Auditor, secret.subject_id)):
                return Caller(Actor("auditor", auditor.id), auditor.id)
            found = draft.find(Token, secret.subject_id) if secret else None
            if found is None:
                raise Unauthorized("This token is not known here. `chips connect` makes one.")
            return Caller(Actor("harness", found.harness_id), found.id)

        if token_digest not in self._bearers:
            self._bearers[token_digest] = await self._appender.do(look_up, "anyone")
        return self._bearers[token_digest]

    async def person(self, claimed_id: str, timestamp: str, signature: str, text: bytes) -> Caller:
        device_id = read_id(claimed_id, "dev") or ""
        if device_id not in self._devices:
            device = await self._appender.do(lambda draft: draft.find(Device, device_id), "anyone")
            if device is None:
                raise Unauthorized("This device is not known here. Pair it.")
            self._devices[device_id] = (
                Caller(Actor("person", device.participant_id, device.id), device.id),
                Ed25519PublicKey.from_public_bytes(base64.b64decode(device.public_key)),
            )
        (caller, key), now = self._devices[device_id], self._clock()
        try:
            skew_ms = abs(int(timestamp) - int(now.timestamp() * 1000))
            key.verify(base64.b64decode(signature), text)
        except (ValueError, InvalidSignature):
            raise Unauthorized("The signature does not match this request and device.") from None
        if skew_ms > MOST_SKEW.total_seconds() * 1000:
            raise Unauthorized(
                "X-Chips-Timestamp is over five minutes from the server's time. It is in"
                " milliseconds; check this device's clock."
            )
        self.unsaved_uses[device_id] = now
        return caller

    @contextmanager
    def guessing_a_code(self) -> Iterator[None]:
        """Limits wrong codes from everyone together, since no address is trusted."""
        now = self._clock()
        while self._guesses and abs(now - self._guesses[0]) >= timedelta(minutes=1):
            self._guesses.popleft()
        if len(self._guesses) >= WRONG_CODES_A_MINUTE:
            raise RateLimited("Too many wrong pairing codes. Wait a minute.", retry_after=60)
        # Counted before it is checked, or guesses sent together would all get through.
        self._guesses.append(now)
        yield
        if now in self._guesses:
            self._guesses.remove(now)
