"""Finds the line of a value in a TOML file, which no parser keeps."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Container, Sequence
from contextlib import suppress
from typing import Any

Keys = Sequence[str | int]

_MAY_START_A_STATEMENT = re.compile(r"""^[ \t]*(?:\[|[\w"'.\- \t]+?=|"[^"\n]*"[ \t]*=)""", re.M)
_MOST_FALSE_STARTS = 20


def _names_in(value: Any) -> Container[str]:
    return value if type(value) is dict else ()


def _depth_reached(value: Any, keys: Keys) -> int:
    for depth, key in enumerate(keys):
        if key not in (range(len(value)) if type(value) is list else _names_in(value)):
            return depth
        value = value[key]
    return len(keys)


def line_of(text: str, keys: Keys) -> int:
    """The line of the statement that brings in the value at `keys`, or else its nearest table.

    That is the first statement which, parsed with those before it, gives a document that has it.
    """
    depth = _depth_reached(tomllib.loads(text), keys)
    starts = [match.start() for match in _MAY_START_A_STATEMENT.finditer(text)] or [0]
    ends = [*starts[1:], len(text)]

    def is_there_after(index: int) -> bool:
        for end in ends[index : index + _MOST_FALSE_STARTS]:
            with suppress(tomllib.TOMLDecodeError):  # The cut fell inside a long value.
                return _depth_reached(tomllib.loads(text[:end]), keys) >= depth
        return True

    first = bisect_left(range(len(starts) - 1), True, key=is_there_after)
    return text.count("\n", 0, starts[first]) + 1
