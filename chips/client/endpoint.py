"""The one HTTP client: JSON requests to Chips, what their answers mean, and trying again."""

import os
import time

from chips.client.errors import Failure, Refused, Unreachable
from chips.client.flows import Wait, block
from chips.client.transport import Answer, Host, NotSent
from chips.client.values import Digits, Record, cut, decode, encode, text_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from chips.client.flows import Flow

    T = TypeVar("T")
    # The headers that prove a request's sender, from its method, target, key and body.
    Credential = Callable[[str, str, str, bytes], dict[str, str]]

ROUND_SECONDS = 25  # Of one wait. Short enough for proxies, which end a silent request.
_PATIENCE_SECONDS = 10
_MOST_PATIENCE_SECONDS = 20
_HEADERS = {"Content-Type": "application/json", "User-Agent": "chips"}


class Endpoint:
    """Chips at one address. Paths are given without the leading /v1.

    `patience` is how long Chips may be silent or away. `fraction` reads a number such as 0.1.
    """

    def __init__(
        self,
        url: str,
        certfile: str | None = None,
        credential: "Credential" = lambda *_: {},
        fraction: "Callable[[str], object]" = Digits,
    ) -> None:
        self.url = url
        self.patience = min(seconds_in("CHIPS_PATIENCE", _PATIENCE_SECONDS), _MOST_PATIENCE_SECONDS)
        self._host = Host(url, certfile)
        self._credential = credential
        self._fraction = fraction

    def deadline(self) -> float:
        return time.time() + self.patience

    def request(
        self, method: str, path: str, body: Record | None = None, deadline: float | None = None
    ) -> Record:
        return block(self.requesting(method, path, body, deadline or self.deadline()))

    def requesting(
        self, method: str, path: str, body: Record | None, deadline: float, key: str = ""
    ) -> "Flow[Record]":
        """One try. `key` is sent as the Idempotency-Key."""
        answer = yield from self.opening(method, path, body, deadline, key)
        if (record := (yield from self._reading(answer))) is None:
            raise self._not_chips(answer)
        return record

    def opening(
        self, method: str, path: str, body: Record | None, deadline: float, key: str = ""
    ) -> "Flow[Answer]":
        """One try, as far as the head of an answer that is not a refusal."""
        target, content = f"/v1{path}", b"" if body is None else encode(body)
        headers = _HEADERS | self._credential(method, target, key, content)
        if key:
            headers["Idempotency-Key"] = key
        try:
            answer = yield from self._host.asking(method, target, headers, content, deadline)
        except (OSError, ValueError) as error:
            raise self.silence(error) from None
        status = answer.status
        if 200 <= status < 300:
            return answer
        envelope = (yield from self._reading(answer)) or {}
        if not (message := cut(text_in(envelope.get("error"), "message"), 2000)):
            raise self._not_chips(answer)
        if 400 <= status < 500 and status != 429:
            words = f"Chips refused the request ({status}): {message}"
            raise Refused(words, status, envelope["error"])
        raise Unreachable(f"Chips at {self.url} cannot do this now: {message}", status)

    def unreachable(self, cause: str, status: int | None = None, sent: bool = True) -> Unreachable:
        return Unreachable(f"Chips at {self.url} is unreachable ({cause}).", status, sent)

    def silence(self, error: Exception) -> Unreachable:
        return self.unreachable(cause_of(error), sent=not isinstance(error, NotSent))

    def _reading(self, answer: Answer) -> "Flow[Record | None]":
        try:
            data = yield from answer.reading()
        except (OSError, ValueError) as error:
            raise self.silence(error) from None
        try:
            return decode(data, self._fraction)
        except ValueError:
            return None

    def _not_chips(self, answer: Answer) -> Unreachable:
        return self.unreachable(f"a {answer.status} answer that is not from Chips", answer.status)


def retrying(
    attempt: "Callable[[], Flow[T]]",
    deadline: float,
    worth_it: "Callable[[Unreachable], bool]" = lambda _: True,
) -> "Flow[T]":
    """Try until Chips answers or the deadline passes. A write must carry its own key."""
    pause = 0.05
    while True:
        try:
            return (yield from attempt())
        except Unreachable as failure:
            if not worth_it(failure) or time.time() + pause >= deadline:
                raise
        yield Wait(pause)
        pause = min(pause * 2, 1)


def retry_until(attempt: "Callable[[], T]", deadline: float) -> "T":
    """`retrying`, for an attempt that blocks."""

    def attempting() -> "Flow[T]":
        result: T = yield attempt
        return result

    return block(retrying(attempting, deadline))


def cause_of(error: Exception) -> str:
    return cut(getattr(error, "strerror", None) or str(error), 200)


def seconds_in(variable: str, default: float) -> float:
    try:
        seconds = float(os.environ.get(variable) or default)
    except ValueError:
        seconds = 0
    if not 0 < seconds < float("inf"):
        raise Failure(f"{variable} must be a number of seconds above 0.")
    return seconds
