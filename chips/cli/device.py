"""A person's device, speaking to Chips. Paths are given without the leading /v1."""

import base64
import http.client
import secrets
import ssl
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Self
from urllib.parse import quote, urlencode, urlsplit

from attrs import define, field
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from chips.client.errors import Failure
from chips.core import wire
from chips.core.ids import read_id
from chips.core.signing import signed_text
from chips.local.logins import public_half, saved_logins

Record = dict[str, Any]

PAGE = 1000
WAIT_ROUND_SECONDS = 25  # Short enough for proxies, which end a silent request.
_SILENCE_SECONDS = 60
_PAUSES_BEFORE_RETRY = (0, 0.3, 1, 2)
_DROPPED = (ConnectionResetError, BrokenPipeError, ssl.SSLEOFError, http.client.IncompleteRead)
_WORTH_RETRYING = (502, 503, 504)


class Unreachable(Failure):
    """Chips gave no answer."""


class Refused(Failure):
    """Chips said no. `error` is what its envelope held."""

    def __init__(self, message: str, status: int, error: Record) -> None:
        super().__init__(message)
        self.status = status
        self.error = error


@define
class Client:
    """Holds one connection open, so each thread needs its own: see `attrs.evolve`."""

    url: str
    device_id: str | None = None
    key: Ed25519PrivateKey | None = field(default=None, repr=False)
    certfile: str | None = None
    _connection: http.client.HTTPConnection | None = field(default=None, init=False, repr=False)

    @classmethod
    def load(cls) -> Self:
        """This terminal's device."""
        for login in saved_logins():
            return cls(login.url, login.device_id, login.key, login.certfile)
        raise Failure(
            "This terminal is not paired. Start Chips with `chips up`,"
            " or join one with `chips login URL CODE`."
        )

    @classmethod
    def pair(cls, url: str, code: str, name: str, certfile: str | None = None) -> Self:
        """A new device, whose key is only in memory."""
        key = Ed25519PrivateKey.generate()
        body = {"code": code, "name": name, "public_key": public_half(key)}
        device_id = cls(url, certfile=certfile).post("/pair", body)["device_id"]
        return cls(url, device_id, key, certfile)

    def get(self, path: str, **query: Any) -> Record:
        return self.request("GET", path, **query)

    def post(self, path: str, body: Record | None = None, **query: Any) -> Record:
        return self.request("POST", path, body or {}, **query)

    def put(self, path: str, body: Record) -> Record:
        return self.request("PUT", path, body)

    def delete(self, path: str) -> Record:
        return self.request("DELETE", path)

    def send(self, event_type: str, /, **fields: Any) -> Record:
        """Append one event. Fields that are None are left out."""
        given = {name: value for name, value in fields.items() if value is not None}
        return self.post("/events", {"type": event_type, **given})

    def items(self, path: str, most: int | None = None, **query: Any) -> Iterator[Record]:
        """The records of a list such as `/runs`, page after page."""
        name, cursor = path.rpartition("/")[2], None
        while most is None or most > 0:
            page = self.get(path, limit=min(most or PAGE, PAGE), cursor=cursor, **query)
            yield from page[name]
            if (cursor := page.get("next_cursor")) is None:
                return
            most = most and most - len(page[name])

    def stream(self, path: str, **query: Any) -> http.client.HTTPResponse:
        """An answer to read line by line."""
        return self._ask("GET", _target(path, query), b"", "")[0]

    def harness(self, name_or_id: str) -> Record:
        live = self.harnesses()
        return find("harness", name_or_id, live, "harness_id", "name", "chips harnesses")

    def harnesses(self) -> list[Record]:
        return list(self.items("/harnesses"))

    def space(self, title_or_id: str) -> Record:
        spaces = self.get("/spaces")["spaces"]
        return find("space", title_or_id, spaces, "space_id", "title", "chips spaces")

    def person(self, name_or_id: str) -> Record:
        people = [each for each in self.participants() if each["kind"] == "person"]
        return find("person", name_or_id, people, "id", "name", "chips people")

    def participant(self, name_or_id: str) -> Record:
        """A person or a harness."""
        everyone = self.participants()
        return find("person or harness", name_or_id, everyone, "id", "name", "chips people")

    def participants(self) -> list[Record]:
        return list(self.items("/participants"))

    def request(self, method: str, path: str, body: Any = None, /, **query: Any) -> Record:
        """Each retry carries the same idempotency key, so a write lands once."""
        content = b"" if body is None else wire.dumps(body).encode()
        key = secrets.token_hex(16) if method == "POST" else ""
        answer = self._ask(method, _target(path, query), content, key, read=True)[1]
        try:
            record: Record = wire.loads(answer)
        except ValueError:
            raise Failure(f"What answers at {self.url} is not Chips.") from None
        return record

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    __del__ = close

    def _ask(
        self, method: str, target: str, body: bytes, key: str, read: bool = False
    ) -> tuple[http.client.HTTPResponse, bytes]:
        pauses = iter(_PAUSES_BEFORE_RETRY)
        may_have_landed = False
        while True:
            try:
                response = self._exchange(method, target, body, key)
                if response.status < 300:
                    return response, response.read() if read else b""
                failure: Failure = self._refusal(response)
                if response.status not in _WORTH_RETRYING:
                    raise failure
            except (OSError, http.client.HTTPException) as error:
                self.close()
                dropped = isinstance(error, _DROPPED)
                may_have_landed |= method != "GET" and (dropped or isinstance(error, TimeoutError))
                failure = self._silence(error, may_have_landed)
                # Only a write that may have landed is worth waiting out a restart for.
                if not (dropped or (may_have_landed and isinstance(error, ConnectionRefusedError))):
                    raise failure from None
            if (pause := next(pauses, None)) is None:
                raise failure
            time.sleep(pause)

    def _exchange(
        self, method: str, target: str, body: bytes, key: str
    ) -> http.client.HTTPResponse:
        headers = {"Content-Type": "application/json"} if body else {}
        if key:
            headers["Idempotency-Key"] = key
        if self.key and self.device_id:
            timestamp = str(time.time_ns() // 1_000_000)
            signature = self.key.sign(signed_text(method, target, timestamp, key, body))
            headers["X-Chips-Device"] = self.device_id
            headers["X-Chips-Timestamp"] = timestamp
            headers["X-Chips-Signature"] = base64.b64encode(signature).decode()
        self._connection = self._connection or self._connect()
        self._connection.request(method, target, body or None, headers)
        return self._connection.getresponse()

    def _connect(self) -> http.client.HTTPConnection:
        address = urlsplit(self.url)
        if address.scheme != "https":
            return http.client.HTTPConnection(address.netloc, timeout=_SILENCE_SECONDS)
        tls = ssl.create_default_context()
        if self.certfile:
            tls.load_verify_locations(self.certfile)
        return http.client.HTTPSConnection(address.netloc, timeout=_SILENCE_SECONDS, context=tls)

    def _refusal(self, response: http.client.HTTPResponse) -> Refused:
        error = {"message": f"{self.url} answered {response.status} {response.reason}."}
        with suppress(ValueError, LookupError, TypeError):  # A proxy's page has no envelope.
            error |= wire.loads(response.read())["error"]
        message = error["message"]
        if response.status == 401 and self.device_id:
            message += " To pair again: `chips login URL CODE`, or `chips recover` on the server."
        return Refused(message, response.status, error)

    def _silence(self, error: Exception, unsure: bool) -> Unreachable:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        message = f"No answer from Chips at {self.url} ({cause})."
        if unsure:
            return Unreachable(f"{message} It may have done what you asked: see `chips log`.")
        if isinstance(error, ConnectionRefusedError):
            return Unreachable(f"{message} Start it with `chips up`.")
        return Unreachable(message)


def _target(path: str, query: Record) -> str:
    given = {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in query.items()
        if value is not None
    }
    search = "?" + urlencode(given, errors="surrogateescape") if given else ""
    return "/v1" + quote(path, errors="surrogateescape") + search


def find(
    noun: str, typed: str, records: list[Record], id_field: str, name_field: str, listing: str
) -> Record:
    """The one record that `typed` names: by id, by name in any case, or by the end of its id."""
    wanted = typed.strip().casefold()
    if read_id(wanted, wanted[:3]):
        found = [each for each in records if each[id_field].casefold() == wanted]
    else:
        found = (
            [each for each in records if each[name_field] == typed]
            or [each for each in records if (each[name_field] or "").casefold() == wanted]
            or [e for e in records if len(wanted) >= 6 and e[id_field].casefold().endswith(wanted)]
        )
    if not found:
        raise Failure(f"There is no {noun} “{typed}”. See `{listing}`.")
    if len(found) > 1:
        ids = ", ".join(each[id_field] for each in found[:5])
        raise Failure(f"More than one {noun} fits “{typed}”. Give its id: {ids}.")
    return found[0]
