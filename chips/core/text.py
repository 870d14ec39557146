"""Makes an agent's text safe to show: what a screen would obey or hide becomes an escape.

Some of what these functions return is stored. So they spell out their own sets of characters, and
ask Python's Unicode tables, which each version of Python extends, only what can never change.
"""

import re

_HIDDEN = (
    # Controls, separators and spaces, formatting, surrogates and private use.
    "\0-\x08\x0b-\x1f\x7f-\xa0\xad\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u1680"
    "\u2000-\u200f\u2028-\u202f\u205f-\u206f\u3000\ud800-\uf8ff\ufeff\ufff0-\ufffb"
    "\U000110bd\U000110cd\U00013430-\U00013440\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    # Letters, marks and symbols that draw nothing.
    "\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    # Noncharacters, and the planes that hold only tags, selectors and private use.
    "\ufdd0-\ufdef\ufffe\uffff\U0001fffe\U0001ffff\U0002fffe\U0002ffff\U0003fffe-\U0010ffff"
)
_UNLESS_AN_EMOJIS_SELECTOR = "(?<![\u2100-\u2bff\U0001f000-\U0001faff]\ufe0f)"
_ESCAPED_IN_LINES = re.compile(f"[{_HIDDEN}]{_UNLESS_AN_EMOJIS_SELECTOR}")
_ESCAPED = re.compile(f"[\t\n{_HIDDEN}]{_UNLESS_AN_EMOJIS_SELECTOR}")

_SPACES = re.compile("[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")
# All of these were assigned by Unicode 14, and an assigned character's folding is stable.
_FOLDABLE = re.compile(
    "[\0-\u0377\u037a-\u037f\u0384-\u038a\u038c\u038e-\u03a1\u03a3-\u052f\u0531-\u0556\u0587"
    "\u10a0-\u10c5\u10c7\u10cd\u13f8-\u13fd\u1c80-\u1c88\u1c90-\u1cba\u1cbd-\u1cbf\u1e00-\u1f15"
    "\u1f18-\u1f1d\u1f20-\u1f45\u1f48-\u1f4d\u1f50-\u1f57\u1f59\u1f5b\u1f5d\u1f5f-\u1f7d"
    "\u1f80-\u1fb4\u1fb6-\u1fc4\u1fc6-\u1fd3\u1fd6-\u1fdb\u1fdd-\u1fef\u1ff2-\u1ff4\u1ff6-\u1ffe"
    "\u2100-\u218b\u24b6-\u24cf\u2c00-\u2cf3\ua640-\ua6f7\ua700-\ua7ca\ua7d0\ua7d6\ua7d8\ua7f5"
    "\uab70-\uabbf\ufb00-\ufb06\ufb13-\ufb17\uff21-\uff3a\U00010400-\U00010427"
    "\U000104b0-\U000104d3\U00010570-\U0001057a\U0001057c-\U0001058a\U0001058c-\U00010592"
    "\U00010594\U00010595\U00010c80-\U00010cb2\U000118a0-\U000118bf\U00016e40-\U00016e5f"
    "\U0001e900-\U0001e921]+"
)


def _escape(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()


def visible(text: str, keep_newlines: bool = False) -> str:
    if text.isascii() and text.isprintable():
        return text
    return (_ESCAPED_IN_LINES if keep_newlines else _ESCAPED).sub(_escape, text)


def one_line(text: str, limit: int = 200) -> str:
    """The start of `text`, visibly, ending in an ellipsis if there is more."""
    shown = visible(text[: limit + 1])
    return shown if len(shown) <= limit else shown[: limit - 1] + "…"


def folded(text: str) -> str:
    """`text` without regard to case or to how its words are spaced."""
    if text.isascii():
        return " ".join(text.split()).lower()
    return _FOLDABLE.sub(lambda match: match[0].casefold(), _SPACES.sub(" ", text).strip(" "))


def searchable(text: str) -> str:
    """The form in which text is stored for searching, and searched for."""
    return visible(folded(text))
