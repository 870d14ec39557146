"""Exact JSON: decimals, huge integers, NULs, lone surrogates and key order all survive."""

import re
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

import msgspec
import simplejson

from chips.client.values import refuse_repeated_keys
from chips.core.refusals import InvalidFrame, TooLarge

MAX_BODY_BYTES = 8 * 1024 * 1024
MAX_DEPTH = 100
# Millions of tiny values fit in a body, and would hold up every other request for seconds.
MAX_VALUES = 250_000

_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?')


@lru_cache(maxsize=256)  # A time is written several times over, in an event and its records.
def timestamp(moment: datetime) -> str:
    """A UTC time as it is written everywhere."""
    return moment.isoformat(timespec="milliseconds")[:23] + "Z"


def _read_fraction(text: str) -> Decimal | int:
    # 5e0 is written back as 5, so it is read as 5 is, within the same limit on digits.
    number = Decimal(text)
    return number if number.as_tuple().exponent else int(str(number))


_quick_encoder = msgspec.json.Encoder(decimal_format="number")
_escaping_encoder = simplejson.JSONEncoder(
    separators=(",", ":"), namedtuple_as_object=False, check_circular=False
)
_quick_decoder = msgspec.json.Decoder(float_hook=Decimal)
_decoder = simplejson.JSONDecoder(parse_float=Decimal)
_wary_decoder = simplejson.JSONDecoder(
    parse_float=_read_fraction, object_pairs_hook=refuse_repeated_keys
)


def dumps(value: Any) -> str:
    """The output is ASCII, which PostgreSQL's `text` stores whatever the strings hold.

    msgspec is seven times as fast, but cannot escape, so it writes only what needs no escaping.
    """
    try:
        return _quick_encoder.encode(value).decode("ascii")
    except UnicodeError:
        return _escaping_encoder.encode(value)


def loads(text: bytes | str) -> Any:
    """Read JSON that Chips wrote. msgspec refuses a lone surrogate."""
    try:
        return _quick_decoder.decode(text)
    except ValueError:
        return _decoder.decode(text.decode() if isinstance(text, bytes) else text)


def read_body(body: bytes) -> Any:
    """Read JSON that a caller sent, or refuse it."""
    if _has_too_many_values(body):
        raise TooLarge(f"The body holds more than {MAX_VALUES:,} JSON values.")
    too_deep = f"The body nests more than {MAX_DEPTH} deep."
    try:
        value = _wary_decoder.decode(body.decode("utf-8-sig"))
    except RecursionError:
        raise TooLarge(too_deep) from None
    except ArithmeticError:
        raise InvalidFrame("The body holds a number whose exponent is out of range.") from None
    except ValueError as error:
        cause = str(error) if body.strip() else "it is empty"
        raise InvalidFrame(f"The body is not JSON: {cause}.") from None
    if body.count(b"[") + body.count(b"{") > MAX_DEPTH and _depth(value) > MAX_DEPTH:
        raise TooLarge(too_deep)
    return value


def _has_too_many_values(body: bytes) -> bool:
    def openings(text: bytes) -> int:
        return text.count(b",") + text.count(b"[") + text.count(b"{")

    # What is inside a string does not count. Each value has at most two strings, with its key.
    return (
        openings(body) > MAX_VALUES
        and openings(_STRING.sub(b"", body, 2 * MAX_VALUES + 1)) > MAX_VALUES
    )


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [c for item in level for c in (item.values() if isinstance(item, dict) else item)]
    return depth


def abridge(fields: dict[str, Any]) -> dict[str, Any]:
    """A short form of a large object, for lists. It says that it is one."""
    return {name: _cut(value, 30) for name, value in fields.items()} | {"truncated": True}


def _cut(value: Any, items: int) -> Any:
    # Each level keeps fewer items than the one above, which bounds the whole.
    if isinstance(value, str):
        return value if len(value) <= 300 else value[:300] + "…"
    if isinstance(value, list | tuple):
        return [_cut(item, items // 4) for item in value[:items]]
    if isinstance(value, dict):
        kept = zip(range(items), value.items(), strict=False)
        return {name[:300]: _cut(item, items // 4) for _, (name, item) in kept}
    return value
