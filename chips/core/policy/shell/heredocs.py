"""Finds here-documents, which the grammar often gets wrong, and hides them from it.

What is found here is a guess. It counts only once the lexer meets the `<<` as an operator and the
body at the next real line break.
"""

import re
from itertools import accumulate

from attrs import frozen

from chips.core.policy.shell.syntax import TooMuch, Unreadable

MAX_HEREDOCS = 50

_OPERATOR = re.compile(
    r"""(?<!<)<<(-?)[ \t]*(?:'([^'\n]{1,80})'|"([^"\n\\$`]{1,80})"|(\\?)([\w.-]{1,80}))"""
    r"(?=[ \t\n;|&<>)])"
)


@frozen
class Heredoc:
    operator_end: int
    line_end: int
    end: int
    delimiter: str
    body: str
    expands: bool

    def check(self, in_substitution: bool) -> None:
        """Refuse a body that some bash would end at another place."""
        joined = self.body.replace("\\\n", "")
        moved = self.expands and (
            self.body.endswith("\\\n")
            or (joined != self.body and self.delimiter in map(str.strip, joined.split("\n")))
        )
        if moved or (in_substitution and self._may_close_substitution()):
            raise Unreadable("shells disagree on where its here-document ends")

    def _may_close_substitution(self) -> bool:
        if any(line.lstrip("\t").startswith(self.delimiter) for line in self.body.split("\n")):
            return True
        # The bash that macOS ships counts brackets without knowing of here-documents.
        depths = accumulate(1 if found == "(" else -1 for found in re.findall("[()]", self.body))
        return -1 in depths and bool(re.search(r"[$`\"]", self.body))


def find_heredocs(text: str) -> dict[int, Heredoc]:
    """Each one by where its `<<` stands."""
    found: dict[int, Heredoc] = {}
    at = 0
    for _ in range(MAX_HEREDOCS + 1):
        operator = _OPERATOR.search(text, at)
        if not operator or (line_end := text.find("\n", operator.end())) < 0:
            return found
        dash, single, double, backslash, bare = operator.groups()
        delimiter = single or double or bare
        indent = "\t*" if dash else ""
        last = re.compile(rf"\n{indent}{re.escape(delimiter)}(?=\n|\Z)").search(text, line_end)
        at = last.end() if last else operator.end()
        if last:
            body = text[line_end + 1 : last.start() + 1]
            expands = bool(bare and not backslash)
            found[operator.start()] = Heredoc(
                operator.end(), line_end, at, delimiter, body, expands
            )
    raise TooMuch(f"it has more than {MAX_HEREDOCS} here-documents")


def hide(text: str, heredocs: dict[int, Heredoc]) -> str:
    """The text with a plain redirection for each here-document, and everything else in place."""
    pieces, at = [], 0
    for start, heredoc in heredocs.items():
        pieces += [text[at:start], "<".ljust(heredoc.operator_end - start, "x")]
        pieces += [text[heredoc.operator_end : heredoc.line_end + 1]]
        pieces += [" " * (heredoc.end - heredoc.line_end - 1)]
        at = heredoc.end
    return "".join(pieces) + text[at:]
