"""Where the server may post. An address comes from a client, so nothing else is reachable by it.

Anyone may use a known public service. A host that the operator names may be inside the network, so
only its named port is open, and only an admin chooses a path there: others get ntfy topics, which
are all published to `/`.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from attrs import field, frozen

from chips.core.events.workspace import Role
from chips.core.refusals import Forbidden, InvalidEvent
from chips.store.push import Kind

KNOWN_HOSTS: dict[Kind, tuple[str, ...]] = {
    "webpush": (
        "fcm.googleapis.com",
        "jmt17.google.com",
        "*.push.apple.com",
        "*.push.services.mozilla.com",
        "*.notify.windows.com",
    ),
    "ntfy": ("ntfy.sh",),
    "webhook": ("hooks.slack.com", "hooks.slack-gov.com", "discord.com"),
}

_DEFAULT_PORTS = {"http": 80, "https": 443}
# Narrower than any URL parser, so that none can find another host in what this accepts.
_URL = re.compile(
    r"(?:(?P<scheme>https?)://)?"
    r"(?P<host>(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}|\[[0-9a-f:]+\])"
    r"(?::(?P<port>[0-9]{1,5}))?"
    r"(?P<path>/[!-~]*)?",
    re.IGNORECASE | re.ASCII,
)
_TOPIC = re.compile(r"/[A-Za-z0-9_-]{1,64}")


@frozen
class Address:
    scheme: str
    host: str
    port: int
    path: str = field(repr=False)

    @property
    def authority(self) -> str:
        is_default = self.port == _DEFAULT_PORTS[self.scheme]
        return self.host if is_default else f"{self.host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def url(self) -> str:
        return self.origin + self.path


def _parse(text: str, usual_scheme: str = "https") -> Address | None:
    if not (match := _URL.fullmatch(text.strip())):
        return None
    scheme = (match["scheme"] or usual_scheme).lower()
    port = int(match["port"] or _DEFAULT_PORTS[scheme])
    return Address(scheme, match["host"].lower(), port, match["path"] or "/")


def read_address(kind: Kind, text: str) -> Address:
    """No refusal repeats the address, which is a secret."""
    name = "endpoint" if kind == "webpush" else "url"
    address = _parse(text)
    if address is None or not 0 < address.port < 2**16:
        raise InvalidEvent.at(name, "must be an http or https address, with no user or password")
    if kind != "ntfy":
        return address
    topic = address.path.rstrip("/")
    if not _TOPIC.fullmatch(topic):
        raise InvalidEvent.at(name, "must be a server and a topic, as in https://ntfy.sh/TOPIC")
    return Address(address.scheme, address.host, address.port, topic)


def require_allowed(kind: Kind, address: Address, role: Role, push_hosts: Sequence[str]) -> None:
    """Each of `push_hosts` is `HOST` or `HOST:PORT`, which a scheme in front narrows."""
    if kind == "webhook" and role == "guest":
        raise Forbidden("A guest may not have a webhook.")
    is_known = any(fnmatchcase(address.host, pattern) for pattern in KNOWN_HOSTS[kind])
    if is_known and (address.scheme, address.port) == ("https", 443):
        return
    named = (_parse(entry, address.scheme) for entry in push_hosts)
    if not any(each and each.origin == address.origin for each in named):
        raise Forbidden(
            f"Chips does not post to {address.origin}. Its operator can allow that with"
            f" `chips up --push-host {address.authority}`."
        )
    if kind != "ntfy" and role not in ("owner", "admin"):
        raise Forbidden(f"At {address.authority}, only an admin may have more than an ntfy topic.")
