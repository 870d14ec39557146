"""Looks commands up in the tables, by how they start."""

from collections.abc import Iterator, Sequence

from chips.core.policy.shell.options import options_of
from chips.core.policy.tables.routine import LEADING_OPTIONS
from chips.core.policy.words import is_literal


def entries_in(listing: str) -> Iterator[list[list[str]]]:
    """Each entry of a table, as the choices for each of its words."""
    return ([word.split("|") for word in entry.split()] for entry in listing.split(","))


class Starts:
    def __init__(self, listing: str) -> None:
        self._by_program: dict[str, list[list[list[str]]]] = {}
        for programs, *choices in entries_in(listing):
            for program in programs:
                self._by_program.setdefault(program, []).append(choices)
        for entries in self._by_program.values():
            entries.sort(key=len, reverse=True)

    def __contains__(self, program: str) -> bool:
        return program in self._by_program

    def length(self, program: str, words: Sequence[str]) -> int | None:
        """How many of the words the longest entry that fits spells out."""
        for choices in self._by_program.get(program, ()):
            if len(choices) <= len(words) and all(map(_is_among, words, choices)):
                return len(choices)
        return None


def _is_among(word: str, choices: list[str]) -> bool:
    return word in choices or (
        not word.startswith("-")
        and is_literal(word)
        and any(each[-1] == "*" and word.startswith(each[:-1]) for each in choices)
    )


def from_subcommand(name: str, words: Sequence[str]) -> Sequence[str]:
    """The words without the known options that stand before the subcommand."""
    if name == "cargo" and words and words[0].startswith("+"):
        words = words[1:]
    if words and words[0].startswith("-") and name in LEADING_OPTIONS:
        found = options_of(LEADING_OPTIONS[name]).split(words, options_first=True)
        words = found.operands if found.all_known else words
    if name == "yarn" and words and words[0] == "workspace":
        return words[2:]
    if words and f"{name} {words[0]}" in LEADING_OPTIONS:
        return [words[0], *from_subcommand(f"{name} {words[0]}", words[1:])]
    return words
