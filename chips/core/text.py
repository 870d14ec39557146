"""Makes an agent's text safe to show: what a screen would obey or hide becomes an escape."""

import re

# Letters, marks and symbols that draw nothing, which `str.isprintable` lets through.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0e\uffa0"
    "\U000e0100-\U000e01ef]|(?<![\u2100-\u2bff\U0001f000-\U0001faff])\ufe0f"
)
_NOT_PLAIN_ASCII = re.compile("[^ -~]")


def _escape(character: str) -> str:
    return character.encode("unicode_escape").decode()


def visible(text: str, keep_newlines: bool = False) -> str:
    if text.isascii() and text.isprintable():
        return text

    def show(match: re.Match[str]) -> str:
        character = match[0]
        kept = character.isprintable() or (keep_newlines and character in "\n\t")
        return character if kept else _escape(character)

    return _NOT_PLAIN_ASCII.sub(show, _BLANK.sub(lambda match: _escape(match[0]), text))


def one_line(text: str, limit: int = 200) -> str:
    """The start of `text`, visibly, ending in an ellipsis if there is more."""
    shown = visible(text[: limit + 1])
    return shown if len(shown) <= limit else shown[: limit - 1] + "…"


def searchable(text: str) -> str:
    """The form in which text is stored for searching, and searched for."""
    return visible(" ".join(text.split())).casefold()
