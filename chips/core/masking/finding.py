"""Where the secrets in one text are."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from chips.core.masking import files, names, shapes
from chips.core.masking.spans import Span
from chips.core.refusals import TooLarge

# Each mask is longer than the shortest secret, so this bounds how much masking adds.
MOST_MASKS = 20_000


def _any_of(words: list[str]) -> str:
    """A pattern that tries each first letter once, which is several times as fast."""
    if "" in words:
        return ""
    firsts = dict.fromkeys(word[0] for word in words)
    rests = (re.escape(f) + _any_of([w[1:] for w in words if w[0] == f]) for f in firsts)
    return f"(?:{'|'.join(rests)})"


_HINT = re.compile(_any_of([*files.HINTS, *names.HINTS, *shapes.HINTS]))


def _lower(text: str) -> str:
    """Each character keeps its place, which `str.lower` promises only of ASCII."""
    return (text if text.isascii() else text.encode("ascii", "replace").decode()).lower()


def may_hold_secret(text: str) -> bool:
    return len(text) > 4096 or bool(_HINT.search(_lower(text)))


def find(text: str, *, is_command: bool, is_secret_file: bool, named: str | None) -> list[Span]:
    """In order, and apart. `named` is the kind of secret that the text's own name says it is."""
    found: list[Iterator[Span]] = []
    if may_hold_secret(text):
        lower = _lower(text)
        found += shapes.by_shape(text, lower, is_command), names.by_name(text, lower, is_command)
        found.append(files.by_destination(text, lower))
    if named and "\n" not in text.strip():
        found.append(names.in_literal(text, 0, len(text), named, is_plain=False))
    if is_secret_file:
        found.append(files.in_secret_file(text))
    spans = list(islice(chain(*found), 4 * MOST_MASKS + 1))
    if len(spans) > 4 * MOST_MASKS:
        raise too_many()
    apart: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if apart and span.start < apart[-1].end:
            apart[-1] = apart[-1]._replace(end=max(span.end, apart[-1].end))
        else:
            apart.append(span)
    return apart


def too_many() -> TooLarge:
    return TooLarge(f"This holds more than {MOST_MASKS:,} secrets to mask. Send less of it.")
