"""JSON that passes through exactly: every digit is kept, and a repeated key is refused.

This stands on the C half of `json`, because the Python half imports `re` and `enum`, which take
as long as all the rest of a hook.
"""

import sys
from _json import encode_basestring, encode_basestring_ascii, make_scanner

TYPE_CHECKING = False  # Importing typing would cost each tool call several milliseconds.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

Record = dict[str, "Any"]

_SPACE = " \t\n\r"


class Digits(float):
    """A number with a fraction, which is written back with the digits that it was read from."""

    def __init__(self, text: str) -> None:
        self.text = text


def encode(value: object) -> bytes:
    """Raises TypeError or ValueError for what JSON cannot hold."""
    # A lone surrogate comes out as \udXXX, which is its JSON escape too.
    return _written(value, encode_basestring, "").encode(errors="backslashreplace")


def indented(value: object) -> str:
    """For reading. It is ASCII, so as safe on a terminal as in a pipe."""
    return _written(value, encode_basestring_ascii, "\n")


def _written(value: object, quoted: "Callable[[str], str]", newline: str) -> str:
    if isinstance(value, str):
        return quoted(value)
    if not isinstance(value, (dict, list, tuple)):
        return _literal(value)
    inner, colon = (newline + "  ", ": ") if newline else ("", ":")
    if isinstance(value, dict):
        start, end = "{}"
        items = [quoted(key) + colon + _written(each, quoted, inner) for key, each in value.items()]
    else:
        start, end = "[]"
        items = [_written(each, quoted, inner) for each in value]
    return f"{start}{inner}{(',' + inner).join(items)}{newline}{end}" if items else start + end


def _literal(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, Digits):
        return value.text
    if isinstance(value, float):
        text = float.__repr__(value)
    elif "decimal" in sys.modules and isinstance(value, sys.modules["decimal"].Decimal):
        text = str(value)
    else:
        raise TypeError(f"JSON cannot hold a {type(value).__name__}")
    return text if text.lstrip("-")[0].isdigit() else _refuse_constant(text)


def _refuse_constant(text: str) -> str:
    raise ValueError(f"JSON has no {text}")


def refuse_repeated_keys(pairs: list[tuple[str, object]]) -> Record:
    # Readers disagree on which copy counts, so a card could show one and a harness run the other.
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("an object gives the same key twice")
    return fields


class _Reading:
    """What the scanner expects of a `json.JSONDecoder`."""

    strict, object_hook, parse_int = True, None, int

    def __init__(self, fraction: "Callable[[str], object]") -> None:
        self.parse_float = fraction
        self.parse_constant = _refuse_constant
        self.object_pairs_hook = refuse_repeated_keys


def decode(data: bytes, fraction: "Callable[[str], object]" = Digits) -> Record:
    """Raises ValueError for anything but one JSON object."""
    text = data.decode(errors="surrogatepass").removeprefix("\ufeff").strip(_SPACE)
    try:
        value, end = make_scanner(_Reading(fraction))(text, 0)  # type: ignore[arg-type]
    except RecursionError:
        raise ValueError("nested too deeply") from None
    except (StopIteration, SystemError):  # Without `json` loaded, it cannot word its own errors.
        raise ValueError("not JSON") from None
    if end < len(text) or not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return value


def text_in(record: object, *names: str) -> str:
    """The first of the named fields that holds text, else the empty string."""
    values = (record.get(name) for name in names) if isinstance(record, dict) else ()
    return next((value for value in values if value and isinstance(value, str)), "")


def cut_between_words(text: str, limit: int) -> str:
    """For text that goes to Chips, which would not know half of a secret and so not mask it."""
    if len(text) <= limit:
        return text
    *whole_words, _ = (text[:limit] + ".").rsplit(None, 1)
    return "".join(whole_words) + "…"


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
