"""The tree-sitter grammar, kept within bounds.

It is given an outline of the command, with every character at its own offset. An outline that
misleads it does no harm, because the parser checks the tree against the real text.
"""

import re

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from chips.core.policy.shell.heredocs import Heredoc, hide
from chips.core.policy.shell.syntax import TooMuch

MAX_OUTSIDE_HEREDOCS = 32 * 1024
# Recovering from an error takes time and memory by the square of their number.
MAX_OPERATORS = 600

_BASH = Language(tree_sitter_bash.language())
_CHUNK = 256
_OPERATORS = "|&;<>()[{`"
# Text that is not ASCII, a brace that starts no group, and what is left of here-documents.
_CONFUSING = re.compile(r"[^\t\n -~]|(?<!\$)\{(?![ \t\n])|(?<=<)<")
_PLAIN_QUOTE = re.compile(r"""\\.|'[^']*+'|"(?:[^"\\$`]|\\.|\$(?!\())*+["$`]?""", re.DOTALL)


def tree_of(text: str, heredocs: dict[int, Heredoc]) -> Node:
    hidden = sum(len(heredoc.body) for heredoc in heredocs.values())
    if len(text) - hidden > MAX_OUTSIDE_HEREDOCS:
        limit = MAX_OUTSIDE_HEREDOCS // 1024
        raise TooMuch(f"it is longer than {limit} KB, not counting here-documents")
    outline = _CONFUSING.sub("x", hide(text, heredocs))
    if len(outline) <= _CHUNK:
        return Parser(_BASH).parse(outline.encode()).root_node
    if _is_too_busy(outline):
        outline = _PLAIN_QUOTE.sub(_emptied, outline)
    if _is_too_busy(outline):
        raise TooMuch(f"it has more than {MAX_OPERATORS} operators and brackets")
    return _parse_in_chunks(outline.encode())


def _is_too_busy(outline: str) -> bool:
    return sum(map(outline.count, _OPERATORS)) > MAX_OPERATORS


def _emptied(quote: re.Match[str]) -> str:
    text = quote[0]
    return text[0] + "x" * (len(text) - 2) + text[-1] if len(text) > 2 else text


def _parse_in_chunks(source: bytes) -> Node:
    """Each call back lets other threads run, and a grammar that keeps rereading is cut off."""
    reads_left = 1000 + 8 * len(source) // _CHUNK

    def read(offset: int, _: object) -> bytes:
        nonlocal reads_left
        reads_left -= 1
        return source[offset : offset + _CHUNK] if reads_left > 0 else b""

    root = Parser(_BASH).parse(read).root_node
    if reads_left <= 0:
        raise TooMuch("it takes too long to parse")
    return root
