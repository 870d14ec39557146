"""A harness's way to Chips: where it is, the token, and requests that are safe to repeat."""

import os
import time
from collections.abc import Callable

from chips.client.home import chips_home
from chips.client.transport import exchange
from chips.client.values import Record, cut, decode, encode, text_in

EIGHT_HOURS = 8 * 3600
ROUND_SECONDS = 25  # Short enough for proxies, which end a silent request.
_REPORT_SECONDS = 2
_PATIENCE_SECONDS = 10
_MOST_PATIENCE_SECONDS = 20
_SLOW_UPLINK_BYTES_PER_SECOND = 100_000
_VARIABLES = ("url", "harness_id", "harness_token", "space_id")


class Trouble(Exception):
    """Why Chips gave no decision, in words for a person."""


class Unreachable(Trouble):
    """Chips is down, stalled or talking nonsense."""


class Refused(Trouble):
    """Chips said no. `error` is what its envelope held."""

    def __init__(self, status: int, error: Record) -> None:
        super().__init__(f"Chips refused the request ({status}): {cut(str(error['message']), 500)}")
        self.status = status
        self.error = error


def connection_path(name: str) -> str:
    return os.path.join(chips_home(), "harnesses", f"{name}.json")


class Connection:
    def __init__(self, fields: Record, path: str | None = None) -> None:
        self.fields = fields
        self.path = path
        self.url = text_in(fields, "url").strip().rstrip("/")
        self.harness_id = text_in(fields, "harness_id").strip()
        self.space_id = text_in(fields, "space_id").strip()
        self._token = text_in(fields, "harness_token").strip()
        source = path or "the environment"
        if not self.url.lower().startswith(("http://", "https://")):
            raise Trouble(f"The URL of Chips in {source} must start with http:// or https://.")
        if not (self.harness_id and self._token and self._token.isprintable()):
            raise Trouble(f"The harness's id or token in {source} is missing or damaged.")
        self.patience = min(_seconds("CHIPS_PATIENCE", _PATIENCE_SECONDS), _MOST_PATIENCE_SECONDS)

    @classmethod
    def from_file(cls, path: str) -> "Connection":
        try:
            with open(path, "rb") as file:
                return cls(decode(file.read()), path)
        except (OSError, ValueError) as error:
            raise Trouble(f"Cannot read the token in {path} ({_cause(error)}).") from None

    @classmethod
    def from_environment(cls) -> "Connection | None":
        fields = {name: os.environ.get(f"CHIPS_{name.upper()}") for name in _VARIABLES}
        if not (fields["harness_id"] or fields["harness_token"]):
            return None
        for name in _VARIABLES[:3]:
            if not fields[name]:
                raise Trouble(f"CHIPS_{name.upper()} is not set, but its fellow variables are.")
        return cls(fields)

    def expires_in(self, default: float) -> float:
        """How long an ask lasts: never longer than the hooks' timeouts were installed for."""
        installed: float | None = self.fields.get("expires_in")
        wanted = _seconds("CHIPS_EXPIRES_IN", installed or default)
        return min(wanted, installed or wanted)

    def deadline(self) -> float:
        return time.time() + self.patience

    def report_deadline(self) -> float:
        """For what is not worth keeping anyone waiting."""
        return time.time() + min(_REPORT_SECONDS, self.patience)

    def request(self, method: str, path: str, body: Record | None, deadline: float) -> Record:
        content = b"" if body is None else encode(body)
        deadline += min(len(content) // _SLOW_UPLINK_BYTES_PER_SECOND, self.patience)
        url, certfile = f"{self.url}/v1{path}", self.fields.get("certfile")
        try:
            status, data = exchange(method, url, self._token, content, deadline, certfile)
        except (OSError, ValueError) as error:
            raise self.unreachable(_cause(error)) from None
        try:
            answer = decode(data)
        except ValueError:
            answer = {}
        if status in (200, 201) and answer:
            return answer
        message = text_in(answer.get("error"), "message")
        if message and 400 <= status < 500 and status != 429:
            raise Refused(status, answer["error"])
        raise self.unreachable(cut(message, 300) or f"a {status} answer that is not from Chips")

    def unreachable(self, cause: str) -> Unreachable:
        return Unreachable(f"Chips at {self.url} is unreachable ({cause}).")


def retry_until(attempt: Callable[[], Record], deadline: float) -> Record:
    """Try until Chips answers or the deadline passes. A write must carry its own key."""
    pause = 0.05
    while True:
        try:
            return attempt()
        except Unreachable:
            if time.time() + pause >= deadline:
                raise
        time.sleep(pause)
        pause = min(pause * 2, 1)


def _cause(error: Exception) -> str:
    return cut(getattr(error, "strerror", None) or str(error), 200)


def _seconds(variable: str, default: float) -> float:
    try:
        seconds = float(os.environ.get(variable) or default)
    except ValueError:
        seconds = 0
    if not 0 < seconds < float("inf"):
        raise Trouble(f"{variable} must be a number of seconds above 0.")
    return seconds
