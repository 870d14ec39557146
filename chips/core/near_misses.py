"""An unknown field is dropped, unless it looks like a slip for one that tightens what is sent."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

_ALIKE = 0.8
_LONGEST_SLIP = 40


def _letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


def meant_by(unknown: str, fields: Iterable[str]) -> str | None:
    """The one of `fields` that `unknown` nearly spells, whatever its case and punctuation."""
    if len(unknown) > _LONGEST_SLIP or "." in unknown:
        return None
    typed = _letters(unknown)
    for field in fields:
        right = _letters(field.rpartition(".")[2])
        if sorted(typed) == sorted(right) or SequenceMatcher(None, typed, right).ratio() >= _ALIKE:
            return field
    return None
