"""Ids and secrets. Ids are random, so only `seq` orders anything."""

import hashlib
import re
import secrets

from chips.client.ids import digits
from chips.client.ids import new_id as new_id

ID_TAIL = "[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}"
TOKEN_PREFIX = "chips_at_"

_ID = re.compile(f"([A-Za-z]{{3}})_({ID_TAIL})")
_LOOKALIKES = str.maketrans("OIL", "011")


def read_id(text: str, *prefixes: str) -> str | None:
    """The id in its canonical case, or None if `text` is no id with one of these prefixes."""
    match = _ID.fullmatch(text)
    if match and match[1].lower() in prefixes:
        return f"{match[1].lower()}_{match[2].upper()}"
    return None


def new_token() -> str:
    return TOKEN_PREFIX + secrets.token_hex(32)


def new_code() -> str:
    """A pairing code: 60 bits, in groups that a person can type."""
    return "-".join(digits(secrets.token_bytes(4)) for _ in range(3))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def code_digest(typed: str) -> str:
    """The same digest however the code was typed: any case, any separators, O for 0."""
    return digest("".join(filter(str.isalnum, typed.upper())).translate(_LOOKALIKES))
