"""Whether a command has certain arguments, in any of the ways that they can be spelled."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

from chips.core.policy.words import (
    NUMBER,
    ONE,
    PLAIN_NAME,
    SPLIT,
    UNKNOWN,
    is_literal,
    may_be,
    may_hide_option,
)

_SAME_OPTION = {"--force": "-f", "--recursive": "-r", "-R": "-r"}


class Fit(IntEnum):
    NO = 0
    MAYBE = 1  # it depends on something that only the shell will know
    YES = 2


def has_arguments(arguments: Sequence[str], wanted: Sequence[str]) -> Fit:
    """The wanted operands must come first among the operands; options may stand anywhere."""
    operands = [word for word in wanted if not word.startswith("-")]
    fit = _has_operands(arguments, operands)
    if fit and len(operands) < len(wanted):
        given = set(_options_in(arguments))
        if not all(_has_option(given, option) for option in _options_in(wanted)):
            return Fit.MAYBE if any(map(may_hide_option, arguments)) else Fit.NO
    return fit


def _has_operands(arguments: Sequence[str], wanted: Sequence[str]) -> Fit:
    found, after_option = 0, False
    for word in arguments:
        if found == len(wanted):
            break
        if not is_literal(word) and _may_become(word, wanted[found]):
            return Fit.MAYBE
        if word.rstrip("/") == wanted[found].rstrip("/"):
            found += 1
        elif not (word.startswith(("-", "+")) or after_option):
            return Fit.NO
        after_option = word.startswith("-") and "=" not in word
    return Fit.YES if found == len(wanted) else Fit.NO


def _may_become(word: str, wanted: str) -> bool:
    """Or vanish, or turn into an option, and so let the next word take its place."""
    if word == PLAIN_NAME or SPLIT in word or NUMBER in word:
        return True
    return may_be(word, wanted) or word.startswith((UNKNOWN, ONE))


def _options_in(words: Sequence[str]) -> Iterator[str]:
    for word in words:
        if word.startswith("--"):
            name = word.partition("=")[0]
            yield _SAME_OPTION.get(name, name)
        elif word.startswith("-"):
            yield from (_SAME_OPTION.get(f"-{letter}", f"-{letter}") for letter in set(word[1:]))


def _has_option(given: set[str], option: str) -> bool:
    # Most programs take the start of a long option for the whole.
    spellings = [option, *(long for long, short in _SAME_OPTION.items() if short == option)]
    starts = (spelling[:end] for spelling in spellings for end in range(3, len(spelling)))
    return option in given or not given.isdisjoint(starts)
