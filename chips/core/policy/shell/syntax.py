"""The shapes of shell text that Chips understands."""

from typing import Literal

from attrs import define, field, frozen

# Unquoted characters that may turn out to be syntax, marked until the whole word is known.
OPEN_BRACE, COMMA, CLOSE_BRACE, OPEN_CLASS, CLOSE_CLASS = "\x06\x07\x08\x0e\x0f"


class Unreadable(Exception):
    """Says why the text cannot be read with certainty."""


class TooMuch(Unreadable):
    """A limit was reached, so some of the text was never looked at."""


@frozen
class Variable:
    name: str
    quoted: bool
    altered: bool = False  # as in ${name%.py}
    operand: "Word" = ""


@frozen
class Substitution:
    script: "Script"
    quoted: bool
    as_file: bool = False  # <(...) or >(...)


@frozen
class Arithmetic:
    expression: "Word"


Piece = str | Variable | Substitution | Arithmetic
Word = str | tuple[Piece, ...]


@frozen
class Assignment:
    text: str
    name: str
    values: tuple[Word, ...]


@define
class Redirect:
    text: str
    operator: str
    target: Word  # for a here-document, its body


@define
class Simple:
    text: str = ""
    assignments: list[Assignment] = field(factory=list)
    words: list[Word] = field(factory=list)
    redirects: list[Redirect] = field(factory=list)


@define
class Compound:
    """Its `words` are a loop's values, a test's operands, a case's patterns or an expression."""

    kind: Literal["group", "subshell", "while", "for", "function", "test", "arithmetic"]
    text: str = ""
    name: str = ""
    words: list[Word] = field(factory=list)
    body: "Script" = field(factory=list)
    redirects: list[Redirect] = field(factory=list)


@frozen
class Entry:
    joint: str  # what joins it to the command before: ; & && || or |
    negated: bool
    command: Simple | Compound


Script = list[Entry]
