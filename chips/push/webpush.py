"""Web Push: delivery (RFC 8030), encryption (RFC 8291) and the server's identity (RFC 8292)."""

import base64
import json
from datetime import datetime, timedelta
from math import ceil
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from chips.core.refusals import InvalidEvent
from chips.core.wire import timestamp
from chips.push.addresses import Address
from chips.push.messages import Message
from chips.push.posting import Post
from chips.store.push import Route

_CURVE = ec.SECP256R1()
_PRIVATE_DOMAINS = (".localhost", ".local", ".lan", ".internal", ".arpa", ".test", ".invalid")
# Apple wants a token renewed at most hourly, and none may last over a day.
_TOKEN_IS_USED_FOR = timedelta(hours=6)


def new_vapid_key() -> str:
    return f"{ec.generate_private_key(_CURVE).private_numbers().private_value:064x}"


def read_keys(p256dh: str, auth: str) -> tuple[bytes, bytes]:
    """A subscription's public key and secret, from base64 of either alphabet."""
    try:
        point, secret = (base64.urlsafe_b64decode(text + "==") for text in (p256dh, auth))
        ec.EllipticCurvePublicKey.from_encoded_point(_CURVE, point)
    except ValueError:
        point = secret = b""
    if (len(point), len(secret)) != (65, 16):
        raise InvalidEvent.at(
            "keys", "must be a P-256 point (p256dh) and 16 bytes (auth), in base64url"
        )
    return point, secret


class Vapid:
    def __init__(self, key: str, public_url: str) -> None:
        self._key = ec.derive_private_key(int(key, 16), _CURVE)
        point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self.public_key = base64.urlsafe_b64encode(point).decode().rstrip("=")
        host = urlsplit(public_url).hostname or ""
        # Apple refuses a contact that is no public domain name, such as localhost.
        is_domain = "." in host and host[-1].isalpha() and not host.endswith(_PRIVATE_DOMAINS)
        self._contact = f"https://{host}" if is_domain else "mailto:chips@example.com"
        self._tokens: dict[str, tuple[datetime, str]] = {}

    def authorization(self, origin: str, now: datetime) -> str:
        from py_vapid import jwt

        held = self._tokens.get(origin)
        if held is None or abs(now - held[0]) >= _TOKEN_IS_USED_FOR:
            expiry = int((now + 2 * _TOKEN_IS_USED_FOR).timestamp())
            claims = {"aud": origin, "exp": expiry, "sub": self._contact}
            held = self._tokens[origin] = now, jwt.sign(claims, self._key)
        return f"vapid t={held[1]}, k={self.public_key}"


def to_browser(
    message: Message, route: Route, address: Address, vapid: Vapid, now: datetime
) -> Post:
    import http_ece

    fields = {
        "kind": message.kind,
        "id": message.id,
        "title": message.title,
        "body": message.detail,
        "url": message.path,
        "tag": message.id,
        "decidable": message.decidable,
        "expires_at": timestamp(message.expires_at),
    }
    sealed = http_ece.encrypt(
        json.dumps(fields, ensure_ascii=False).encode(),
        private_key=ec.generate_private_key(_CURVE),
        dh=route.p256dh,
        auth_secret=route.auth,
        version="aes128gcm",
    )
    headers = {
        "Authorization": vapid.authorization(address.origin, now),
        "Content-Encoding": "aes128gcm",
        "Content-Type": "application/octet-stream",
        "TTL": str(max(ceil((message.expires_at - now).total_seconds()), 1)),
        # No Topic: Google takes it for a collapse key, and rations messages that have one.
        "Urgency": "high" if message.is_urgent else "normal",
    }
    return Post(address.url, headers, sealed)
