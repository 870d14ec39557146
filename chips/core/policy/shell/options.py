"""Splits a program's arguments by a list of the options that it is known to take."""

from collections.abc import Sequence
from functools import cache

from attrs import define, field

from chips.core.policy.words import NUMBER, SPLIT, UNKNOWN, is_glob, is_literal, may_hide_option


@define
class Arguments:
    options: list[tuple[str, str]] = field(factory=list)
    operands: list[str] = field(factory=list)
    all_known: bool = True

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]


class Options:
    """From a listing, whose notation `chips.core.policy.tables` explains."""

    def __init__(self, listing: str) -> None:
        self._takes: dict[str, str] = {}
        for entry in listing.split():
            name = entry.rstrip("=~")
            is_word = name.startswith(("--", "-:"))
            names = [name.replace(":", "")] if is_word else [f"-{letter}" for letter in name[1:]]
            self._takes |= dict.fromkeys(names, entry[len(name) :])

    def __contains__(self, option: str) -> bool:
        return option in self._takes

    def split(self, words: Sequence[str], *, options_first: bool = False) -> Arguments:
        found = Arguments()
        rest = iter(words)
        for word in rest:
            if word == "--":
                found.operands += rest
            elif not word.startswith("-") or word == "-":
                found.all_known &= options_first or not may_hide_option(word)
                found.operands.append(word)
                if options_first:
                    found.operands += rest
            elif name := self._take(word, found):
                value = next(rest, "")
                found.options.append((name, value))
                found.all_known &= _is_one_value(name, value)
        return found

    def _take(self, word: str, found: Arguments) -> str | None:
        """Record the options in one word. Gives the name of one that still needs its value."""
        found.all_known &= SPLIT not in word
        name, equals, value = word.partition("=")
        if word.startswith("--") or (len(name) > 2 and name in self._takes):
            found.all_known &= name in self._takes
            if not equals and self._takes.get(name) == "=":
                return name
            found.options.append((name, value))
        elif "-#" not in self._takes or word[1:].strip("0123456789" + NUMBER):
            found.all_known &= len(word) <= 4096
            for index, letter in enumerate(word[1:4096], start=2):
                name = f"-{letter}"
                takes = self._takes.get(name)
                found.all_known &= takes is not None
                if takes == "=" and index == len(word):
                    return name
                found.options.append((name, word[index:] if takes else ""))
                if takes:
                    break
        return None


options_of = cache(Options)


def has_option(words: Sequence[str], listing: str) -> bool:
    """Whether one of these options is given, alone, shortened or among other letters."""
    for option in listing.split():
        for word in words:
            name = word.partition("=")[0]
            if name == option or (len(name) > 4 and name[1] == "-" and option.startswith(name)):
                return True
            # Past its first letters, a long word is more likely an option's value.
            letters = word if len(word) <= 7 and word[1:].isalpha() else word[:4]
            if len(option) == 2 and word[:1] == "-" and word[1:2] != "-" and option[1] in letters:
                return True
    return False


def _is_one_value(option: str, value: str) -> bool:
    # A value that vanished or split would shift the words after it.
    if not is_literal(value):
        is_text = value[0].isalpha() and UNKNOWN in value and not is_glob(value)
        return (is_text or value.startswith(UNKNOWN)) and SPLIT not in value
    # If this program takes no value here after all, an option must not slip by.
    looks_like_option = value.startswith("-") and value[1:2] not in "0123456789"
    return not looks_like_option or option in ("-e", "--regexp")
