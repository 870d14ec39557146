"""Reads words as bash does: quotes, escapes and expansions."""

import re
from abc import ABC, abstractmethod

from chips.core.policy.shell.syntax import (
    CLOSE_BRACE,
    CLOSE_CLASS,
    COMMA,
    OPEN_BRACE,
    OPEN_CLASS,
    Arithmetic,
    Piece,
    Script,
    Substitution,
    TooMuch,
    Unreadable,
    Variable,
    Word,
)
from chips.core.policy.words import NUMBER, ONE, STAR, UNKNOWN

MAX_DEPTH = 24

WORD_ENDS = frozenset(" \t\n;&|<>()") | {""}
find_control = re.compile("[\x00-\x08\x0e\x0f]").search

_PLAIN_WORD = re.compile(r"""[^ \t\n;&|<>()'"\\$`{\[*?]++(?=[ \t\n;&|)]|\Z)""")
_UNQUOTED = re.compile(r"""[^ \t\n;&|<>()'"\\$`]+""")
_MARKED = str.maketrans(
    "*?{,}[]", STAR + ONE + OPEN_BRACE + COMMA + CLOSE_BRACE + OPEN_CLASS + CLOSE_CLASS
)
_QUOTED = re.compile(r'[^"\\$`]+')
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]")
_BRACED = re.compile(
    r"\{(#(?=\w))?([A-Za-z_][A-Za-z0-9_]*|[0-9]+|[@*#?$])"
    r"((?:\[(?:[@*]|-?[0-9]+)\])?(?::(?: -)?[0-9]+(?::-?[0-9]+)?(?=\}))?)"
    r"(?:\}|(:?[-+?]|[#%/^,]))"
)
_OPERAND = re.compile(r"""(?:[^{}()'"\\$`\n]|\\[^\n'"])+""")
_EXPRESSION = re.compile(r"[A-Za-z0-9_ \t+\-*/%<>=!&|^~?:,;]+")
_C_STRING = re.compile(r"'((?:[^'\\]|\\.)*+)'", re.DOTALL)
_C_ESCAPES_LIKE_PYTHON = re.compile(
    r"""(?:[ -\[\]-~]|\\(?:[fnrtv\\'"]|x[0-7][0-9a-fA-F]|[01][0-7]{2}))*+"""
)


class Lexer(ABC):
    def __init__(self, text: str, depth: int) -> None:
        self.text = text
        self.at = 0
        self.depth = depth
        self.check_depth()

    def check_depth(self) -> None:
        if self.depth > MAX_DEPTH:
            raise TooMuch(f"it nests more than {MAX_DEPTH} deep")

    @abstractmethod
    def substitution(self) -> Script:
        """Read the `$(...)`, `<(...)` or `>(...)` that starts here."""

    @abstractmethod
    def script_in(self, text: str) -> Script:
        """Read other text as a script."""

    def peek(self, length: int = 1) -> str:
        return self.text[self.at : self.at + length]

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def at_word(self) -> bool:
        return self.peek() not in WORD_ENDS or self.peek(2) in ("<(", ">(")

    def word(self) -> Word:
        if plain := self.take(_PLAIN_WORD):
            return plain[0]
        if not self.at_word():
            raise Unreadable("it is not valid shell")
        pieces: list[Piece] = []
        while self.at_word():
            character = self.peek()
            if character == "'":
                pieces.append(self._up_to("'"))
            elif character == '"':
                pieces += self._double_quoted()
            elif character == "\\":
                pieces.append(self._escaped())
            elif character in "$`":
                pieces.append(self._expansion(quoted=False))
            elif character in "<>":
                pieces.append(Substitution(self.substitution(), quoted=True, as_file=True))
            elif run := self.take(_UNQUOTED):
                pieces.append(run[0].translate(_MARKED))
        return tuple(pieces)

    def quoted_text(self, end: str) -> list[Piece]:
        """The inside of double quotes or, with no `end`, all of a here-document's body."""
        pieces: list[Piece] = [""]
        while (character := self.peek()) != end:
            if run := self.take(_QUOTED):
                pieces.append(run[0])
            elif not character:
                raise Unreadable("a quote is never closed")
            elif character in "$`":
                pieces.append(self._expansion(quoted=True))
            elif character == "\\" and (escaped := self.peek(2)[1:]) in ("$", "`", "\\", "\n", '"'):
                pieces.append(escaped.strip("\n"))
                self.at += 2
            else:
                pieces.append(character)
                self.at += 1
        return pieces

    def arithmetic(self) -> Arithmetic:
        """From `((` to its `))`. Subscripts are refused, since bash runs what they hold."""
        self.at += 2
        pieces: list[Piece] = []
        depth = 0
        while depth or self.peek(2) != "))":
            character = self.peek()
            if run := self.take(_EXPRESSION):
                pieces.append(run[0])
            elif character == "$":
                pieces.append(self._expansion(quoted=True))
            elif character == "(" or (character == ")" and depth):
                depth += 1 if character == "(" else -1
                pieces.append(character)
                self.at += 1
            else:
                raise Unreadable("its arithmetic could run a command")
        self.at += 2
        return Arithmetic(tuple(pieces))

    def _up_to(self, closer: str) -> str:
        start, end = self.at + 1, self.text.find(closer, self.at + 1)
        if end < 0:
            raise Unreadable("a quote is never closed")
        self.at = end + 1
        return self.text[start:end]

    def _double_quoted(self) -> list[Piece]:
        self.at += 1
        pieces = self.quoted_text('"')
        self.at += 1
        return pieces

    def _escaped(self) -> str:
        escaped = self.peek(2)[1:]
        self.at += 2
        # Bash joins the lines first, so the halves could form an operator or an assignment.
        if not escaped or (escaped == "\n" and self.peek() not in (" ", "\t", "\n")):
            raise Unreadable("a word is broken across lines")
        return escaped.strip("\n")

    def _expansion(self, quoted: bool) -> Piece:
        self.depth += 1
        self.check_depth()
        piece = self._after_sign(quoted)
        self.depth -= 1
        return piece

    def _after_sign(self, quoted: bool) -> Piece:
        if self.peek() == "`":
            inside = self._up_to("`")
            if "\\" in inside:
                raise Unreadable("it has a backslash inside backticks")
            return Substitution(self.script_in(inside), quoted)
        if self.peek(3) == "$((":
            self.at += 1
            return self.arithmetic()
        if self.peek(2) == "$(":
            return Substitution(self.substitution(), quoted)
        self.at += 1
        if self.peek() == "{":
            return self._braced_variable(quoted)
        if not quoted and (string := self.take(_C_STRING)):
            return _decode_c_string(string[1])
        name = self.take(_NAME)
        # What follows could still become part of the name, or of an expansion that zsh has.
        joins = "{,}" if name else '{,}"=~^+'
        if (
            self.peek(2) == "\\\n"
            or self.peek() == "["
            or (not quoted and self.peek() and self.peek() in joins)
        ):
            raise Unreadable("it has an unusual expansion")
        return Variable(name[0], quoted) if name else "$"

    def _braced_variable(self, quoted: bool) -> Piece:
        head = self.take(_BRACED)
        if not head or (head[1] and head[4]):
            raise Unreadable("it has a ${...} that could run a command or set a variable")
        length, name, selection, operator = head.groups()
        operand: list[Piece] = []
        while operator and self.peek() != "}":
            if run := self.take(_OPERAND):
                operand.append(run[0])
            elif self.peek() == '"' and not quoted:
                operand += self._double_quoted()
            elif self.peek() in ("$", "`") and self.peek(2) not in ("$'", '$"'):
                operand.append(self._expansion(quoted=True))
            else:
                raise Unreadable("it has a ${...} too intricate to follow")
        self.at += bool(operator)
        if length:
            return NUMBER
        splits = not quoted or "@" in selection
        return Variable(name, not splits, bool(selection or operator), tuple(operand))


def _decode_c_string(inside: str) -> str:
    if not _C_ESCAPES_LIKE_PYTHON.fullmatch(inside):
        return UNKNOWN
    text = inside.encode().decode("unicode_escape")
    return UNKNOWN if find_control(text) else text
