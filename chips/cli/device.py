"""A person's device, speaking to Chips. Paths are given without the leading /v1."""

import io
import time
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar
from urllib.parse import quote, urlencode

from attrs import define, field
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from chips.client.endpoint import Endpoint, retrying
from chips.client.errors import Failure, Refused, Unreachable
from chips.client.flows import block
from chips.client.ids import new_id
from chips.client.signing import signed_headers
from chips.client.transport import Answer
from chips.client.values import Record as Record
from chips.core.ids import read_id
from chips.install.connections import harness_meant
from chips.local.addresses import is_loopback
from chips.local.logins import public_half, saved_logins

if TYPE_CHECKING:
    from chips.client.flows import Flow

T = TypeVar("T")

PAGE = 1000
_RESTART_SECONDS = 4
_PASSING = (None, 502, 503, 504)  # No answer at all, or a proxy's or a database's bad moment.
_PATIENCES_FOR_WORK = 6  # A write or a stream may have more to do than a read.
_PAIRING_AGAIN = (
    " To pair again: `chips login URL CODE`, with a code from another device of yours or from an"
    " admin (`chips people code NAME`). The owner can run `chips recover` on the server."
)


@define
class Client:
    """A person is waiting, so it fails at once if Chips is down. Threads may share one."""

    url: str
    device_id: str | None = None
    key: Ed25519PrivateKey | None = field(default=None, repr=False)
    certfile: str | None = None
    token: str | None = field(default=None, repr=False)  # An auditor's, in place of a device.
    _chips: Endpoint = field(init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        if self.token and not self.token.strip().isprintable():
            raise Failure("The token is damaged.")
        self._chips = Endpoint(self.url, self.certfile, self._credential, fraction=Decimal)

    def _credential(self, method: str, target: str, key: str, body: bytes) -> dict[str, str]:
        if self.device_id and self.key:
            return signed_headers(self.device_id, self.key.sign, method, target, key, body)
        return {"Authorization": f"Bearer {self.token.strip()}"} if self.token else {}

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

    def stream(self, path: str, body: Record | None = None, **query: Any) -> "Stream":
        """An answer to read line by line. Reading raises OSError if it breaks off."""
        method, key = ("GET", "") if body is None else ("POST", new_id("key"))
        opening = partial(self._chips.opening, method, _target(path, query), body, key=key)
        answer = self._ask(opening, self._chips.patience + _waited(query), is_write=False)
        return Stream(answer, self._chips.patience * _PATIENCES_FOR_WORK + _waited(query))

    def harness(self, name_or_id: str) -> Record:
        live = self.harnesses()
        meant = harness_meant(name_or_id, live)
        return find("harness", meant, live, "harness_id", "name", "chips harnesses")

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
        meant = harness_meant(name_or_id, [each | {"harness_id": each["id"]} for each in everyone])
        return find("person or harness", meant, everyone, "id", "name", "chips people")

    def participants(self) -> list[Record]:
        return list(self.items("/participants"))

    def request(self, method: str, path: str, body: Any = None, /, **query: Any) -> Record:
        """Each retry carries the same idempotency key, so a write lands once."""
        key, is_write = new_id("key") if method == "POST" else "", method != "GET"
        seconds = self._chips.patience * (_PATIENCES_FOR_WORK if is_write else 1)
        requesting = partial(self._chips.requesting, method, _target(path, query), body, key=key)
        return self._ask(requesting, seconds + _waited(query), is_write)

    def _ask(self, attempt: Callable[[float], "Flow[T]"], seconds: float, is_write: bool) -> T:
        may_have_landed = False

        def worth_retrying(failure: Unreachable) -> bool:
            # Only a write that may have landed is worth waiting out a restart for.
            nonlocal may_have_landed
            may_have_landed |= is_write and failure.sent and failure.status is None
            return failure.status in _PASSING and (failure.sent or may_have_landed)

        began = time.time()
        give_up = began + min(seconds, _RESTART_SECONDS)
        try:
            return block(retrying(lambda: attempt(began + seconds), give_up, worth_retrying))
        except Refused as refusal:
            words = refusal.error["message"]
            if refusal.status == 401 and self.device_id:
                words += _PAIRING_AGAIN
            raise Refused(words, refusal.status, refusal.error) from None
        except Unreachable as failure:
            words = failure.message
            if may_have_landed:
                words += " It may have done what you asked: see `chips log`."
            elif not failure.sent and is_loopback(self.url):
                words += " Start it with `chips up`."
            raise Unreachable(words, failure.status, failure.sent) from None


class Stream(io.BufferedReader):
    """A body of any length, whose sender may be silent for `seconds` at a time."""

    def __init__(self, answer: Answer, seconds: float) -> None:
        super().__init__(_Body(answer, seconds), 1 << 16)
        self.headers = {name.title(): value for name, value in answer.headers.items()}


class _Body(io.RawIOBase):
    def __init__(self, answer: Answer, seconds: float) -> None:
        self._answer = answer
        self._seconds = seconds

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._answer.link.deadline = time.time() + self._seconds
        try:
            piece = block(self._answer.reading_a_piece(len(buffer)))
        except ValueError as error:
            raise ConnectionError(str(error)) from None
        buffer[: len(piece)] = piece
        return len(piece)


def _waited(query: Record) -> float:
    """How long the request itself tells Chips to be silent."""
    return float(query.get("timeout") or query.get("wait") or 0)


def _target(path: str, query: Record) -> str:
    given = {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in query.items()
        if value is not None
    }
    search = "?" + urlencode(given, errors="surrogateescape") if given else ""
    return quote(path, errors="surrogateescape") + search


def find(
    noun: str, typed: str, records: list[Record], id_field: str, name_field: str, listing: str
) -> Record:
    """The one record that `typed` names: by id, by name or label, or by the end of its id."""
    wanted = typed.strip().casefold()
    if read_id(wanted, wanted[:3]):
        found = [each for each in records if each[id_field].casefold() == wanted]
    else:
        found = (
            [each for each in records if each[name_field] == typed]
            or _named_loosely(typed, records, name_field)
            or [e for e in records if len(wanted) >= 6 and e[id_field].casefold().endswith(wanted)]
        )
    if not found:
        raise Failure(f"There is no {noun} “{typed}”. See `{listing}`.")
    if len(found) > 1:
        labels = {f"“{each['label']}”" for each in found if "label" in each}
        choices = sorted(labels) if len(labels) == len(found) else [e[id_field] for e in found]
        raise Failure(f"More than one {noun} fits “{typed}”. Say which: {', '.join(choices[:5])}.")
    return found[0]


def _named_loosely(typed: str, records: list[Record], name_field: str) -> list[Record]:
    from chips.core.names import plain  # It loads the whole core, which an exact name is spared.

    def spellings(record: Record) -> set[str]:
        return {plain(record.get(each) or "") for each in (name_field, "label")} - {""}

    return [each for each in records if plain(typed) in spellings(each)]
