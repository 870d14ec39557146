"""Which characters of a secret a mask may stand for. Whatever a shell could obey stays in sight."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# The characters of a word that no shell gives a meaning to. Masks' own brackets are not among them.
INERT = r"""[^\0- \x7f-\xa0\u2028\u2029"'`$;&|<>()\\{}\[\]*?\u2039\u203a]"""

_KEPT = r"\\[nrt]|\$\$|\$\{[^}\s]{0,200}\}|\$[A-Z_][A-Z0-9_]*+(?![a-z])"
_PIECES = re.compile(rf"{_KEPT}|({INERT}++)")
_PIECES_IF_EXPANDED = re.compile(rf"{_KEPT}|\$\w++|({INERT}++)")
_RUNS_A_COMMAND = re.compile(r"\$\(|`")
_READS_AS_A_COMMAND = re.compile(r"\s(?:--?[A-Za-z]|[/~]|\.\.?/)|://[^\s:]{0,500}+\s|\s\S{0,20}://")
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[\w+/=-]{30,}")
_NO_SECRET = re.compile(
    r"""(?: true|false|null|none|nil|undefined|yes|no|on|off|required|optional|redacted
          | str|string|bool|boolean|int|number|bytes|any|text|object|x+|[*.]+ ) \Z
      | \$[A-Za-z_{(] | [<%]\w | \{ | --?[a-z][a-z-]*\Z | [~.]{0,2}/ | [a-z+]+://""",
    re.VERBOSE | re.IGNORECASE,
)

_WINDOW, _OVERLAP = 1 << 17, 1 << 12


class Span(NamedTuple):
    start: int
    end: int
    kind: str


def matches(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Like `finditer`, a window at a time, because no other thread runs during one search."""
    at = 0
    while len(text) - at > _WINDOW:
        near = pattern.search(text, at, at + _WINDOW + _OVERLAP)
        if near is None or near.start() >= at + _WINDOW:
            at += _WINDOW
        elif whole := pattern.match(text, near.start()):
            yield whole
            at = whole.end()
        else:
            at = near.start() + 1
    yield from pattern.finditer(text, at)


def could_be_secret(value: str) -> bool:
    """Whether it is no switch, placeholder, variable, option, path or address."""
    return len(value) > 2 and (not _NO_SECRET.match(value) or bool(_RANDOM.fullmatch(value[:200])))


def literal_end(text: str, start: int, end: int) -> int:
    """Where a value stops being text, because a command's output goes in."""
    command = _RUNS_A_COMMAND.search(text, start, end)
    return command.start() if command else end


def pieces(text: str, start: int, end: int, kind: str, expands: bool = False) -> Iterator[Span]:
    """The inert stretches of a value. `expands` says that a shell would read `$name` in it."""
    end = literal_end(text, start, end)
    if not _READS_AS_A_COMMAND.search(text, start, end):
        for piece in (_PIECES_IF_EXPANDED if expands else _PIECES).finditer(text, start, end):
            if piece[1]:
                yield Span(*piece.span(), kind)
