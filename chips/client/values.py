"""JSON objects, and the small things that every module does with them."""

import json
import os

TYPE_CHECKING = False  # Importing typing would cost each tool call several milliseconds.
if TYPE_CHECKING:
    from typing import Any

Record = dict[str, "Any"]

_CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"


def new_id(prefix: str) -> str:
    bits = int.from_bytes(os.urandom(16))
    return f"{prefix}_" + "".join(_CROCKFORD[bits >> shift & 31] for shift in range(125, -1, -5))


def encode(value: object) -> bytes:
    # A lone surrogate comes out as \udXXX, which is its JSON escape too.
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")


def decode(data: bytes) -> Record:
    """Raises ValueError for anything but one JSON object."""
    try:
        value = json.loads(data)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return value


def text_in(record: object, *names: str) -> str:
    """The first of the named fields that holds text, else the empty string."""
    values = (record.get(name) for name in names) if isinstance(record, dict) else ()
    return next((value for value in values if value and isinstance(value, str)), "")


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
