"""Secrets that their name gives away: in an assignment, an option, a header or a query."""

import re
from collections.abc import Iterator
from functools import lru_cache

from chips.core.masking.spans import INERT, Span, could_be_secret, literal_end, matches, pieces

HINTS = ("pass", "pwd", "secret", "token", "credential", "key", "auth", "cookie", "sig", "_pat")

_NAME_ENDS = re.compile(
    rf"""(?:{"|".join(HINTS)}) [a-z0-9_.-]{{0,40}}+
    (?P<link> (?:\\?["'])? \]? [ \t]{{0,40}}+ (?::[ ]?str[ ]=|:=|=>|=(?!=)|:(?!:)) [ \t]{{0,40}}+
            | > | [ ]is:?[ ] | [ \t]{{1,40}}+ )""",
    re.VERBOSE,
)
_NAME_BACKWARDS = re.compile(r"[A-Za-z0-9_.-]*")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_QUOTED = re.compile(
    r"""'([^'\n]{1,4000})'|"((?:[^"\\\n]|\\.){1,4000}+)"|\\"([^"\\\n]{1,4000})\\\""""
)
_BARE = re.compile(r"""[^\s"'`;&|<>()\\]+""")
_FIRST_PIECE = re.compile(f"{INERT}+")
_SCHEME = re.compile(r"(?i:bearer|basic|token|bot|api-?key|key|negotiate) +")
_COOKIE = re.compile(rf"(?:; ?)?[\w.-]{{1,100}}=({INERT}+)")
_LINE_ENDS = re.compile(r"[ \t\r]*(?:\n|\Z|[ \t]#)")
_IDENTIFIER = re.compile(
    r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|_*[A-Za-z]+\d{0,3}(?:_[A-Za-z]+\d{0,3})+"
)
_MENTIONS = re.compile("pass|secret|token|key|credential", re.IGNORECASE)
_DIGIT = re.compile(r"[0-9]")

_KINDS = {
    **dict.fromkeys(("password", "passwd", "passphrase", "requirepass"), "password"),
    **dict.fromkeys(("apikey", "secretkey", "accesskey", "privatekey"), "key"),
    **dict.fromkeys(("credential", "credentials", "authorization"), "credential"),
    "secret": "secret",
    "token": "token",
}
_WHOLE_WORDS = {"pass": "password", "pwd": "password", "auth": "credential", "pat": "token"}
_SECRET_KEYS = {"api", "access", "secret", "private", "signing", "encryption", "master", "license"}
_SECRET_KEYS |= {"auth", "account", "app", "client", "service", "subscription", "admin", "deploy"}
_OPEN_KEYS = {"public", "pub", "publishable", "idempotency", "cache", "primary", "foreign", "gpg"}
# These may follow the telling word, where any other would make it the name of something else.
_QUALIFIERS = {"base", "value", "data", "prod", "production", "staging", "dev", "test", "live"}
_QUALIFIERS |= {"old", "new", "confirm", "confirmation", "b", "hex", "raw"}


@lru_cache(maxsize=1024)
def kind_named(name: str) -> str | None:
    """What a value under this name is. A `maybe-key` is a secret only if it looks random."""
    words: list[str] = [word.lower() for word in _WORDS.findall(name)]
    while words and words[-1] in _QUALIFIERS:
        words.pop()
    if not words or words[0] in ("no", "has", "is", "use", "max", "next", "page", "ask"):
        return None
    last, before = words[-1], words[-2] if len(words) > 1 else ""
    if last == "key" and before in _SECRET_KEYS:
        return "key"
    if last == "key" and before not in _OPEN_KEYS and name.isupper():
        return "maybe-key"
    if last == "cookie":
        return last
    by_ending = (kind for ending, kind in _KINDS.items() if last.endswith(ending))
    return _WHOLE_WORDS.get(last) or next(by_ending, None)


def _looks_random(value: str) -> bool:
    return len(value) >= 12 and bool(_DIGIT.search(value)) and not _IDENTIFIER.fullmatch(value)


def in_literal(
    text: str, start: int, end: int, kind: str, is_plain: bool = True, expands: bool = False
) -> Iterator[Span]:
    """The secret in a value that is surely text. Unless it is plain, it may be code's label."""
    if kind == "cookie":
        while cookie := _COOKIE.match(text, start, end):
            yield Span(*cookie.span(1), kind)
            start = cookie.end()
        return
    if scheme := kind != "password" and _SCHEME.match(text, start, end):
        start, is_plain = scheme.end(), True
    value = text[start : literal_end(text, start, end)]
    if " " in value and (kind not in ("password", "secret") or _MENTIONS.search(value)):
        return  # A sentence about one.
    if kind == "maybe-key":
        kind, is_secret = "key", _looks_random(value)
    elif kind == "password":
        is_secret = True
    else:
        is_secret = (is_plain and not value.isdigit()) or len(value) >= 16 or _looks_random(value)
        is_secret |= len(value) >= 6 and bool(_DIGIT.search(value)) and not value.isdigit()
    if is_secret and could_be_secret(value.replace("$", "S") if _is_hash(value) else value):
        yield from pieces(text, start, end, kind, expands)


def _is_hash(value: str) -> bool:
    return value.startswith(("$argon2", "$y$", "$pbkdf2", "$apr1$"))


class _Quotes:
    """Whether a quote opens a string or closes one, by the count of those before it on its line."""

    def __init__(self, text: str) -> None:
        self._text, self._at, self._counts = text, 0, {"'": 0, '"': 0}

    def opens_at(self, at: int) -> bool:
        line_start = self._text.rfind("\n", self._at, at) + 1
        for quote, count in self._counts.items():
            since = self._text.count(quote, line_start or self._at, at)
            self._counts[quote] = since + (0 if line_start else count)
        self._at = at
        return self._counts.get(self._text[at], 0) % 2 == 0


def by_name(text: str, lower: str, is_command: bool) -> Iterator[Span]:
    quotes, done = _Quotes(text), 0
    for found in matches(_NAME_ENDS, lower):
        name_end, at = found.span("link")
        if name_end < done:
            continue
        backwards = _NAME_BACKWARDS.match(text[max(name_end - 100, 0) : name_end][::-1])
        assert backwards
        name, link = backwards[0][::-1], found["link"]
        before = text[name_end - len(name) - 1] if name_end > len(name) else "\n"
        kind = kind_named(name)
        if before in "?&" and name.lower().endswith(("key", "sig", "signature")):
            kind = kind or "maybe-key"
        if kind is None or before in "/$" or (link == ">" and before != "<"):
            continue
        is_option = name.startswith("-") and len(name) > 3
        is_spoken = link.isspace() or "is" in link
        is_plain = is_option or (
            not is_spoken and (name.isupper() or "-" in name or before in "?&" or link == ">")
        )
        is_plain |= is_command and link == "="
        if quoted := _QUOTED.match(text, at):
            start, end = quoted.span(quoted.lastindex or 0)
            if not quotes.opens_at(at):
                first = _FIRST_PIECE.match(text, start, end)
                end = first.end() if first else start
            if is_spoken and not (is_option or "passw" in name.lower() or "_" in name):
                continue
            expands = is_command and text[at] != "'"
        else:
            scheme = _SCHEME.match(text, at) if ":" in link else None
            bare = _BARE.match(text, scheme.end() if scheme else at)
            if not bare:
                continue
            start, end, expands = at, bare.end(), is_command
            if kind == "cookie":
                end = len(text) if link.startswith(":") else start
            elif not (is_command and link == "="):
                end = start + len(text[start:end].rstrip(",.]}"))
            is_tight = (is_plain and link in ("=", ">")) or is_option or bool(scheme)
            if text.startswith("(", bare.end()) and not is_command:
                done = bare.end()
                continue
            if not (is_tight or kind == "cookie"):
                ends_line = not is_spoken and bool(_LINE_ENDS.match(text, bare.end()))
                is_setting = ends_line and end == bare.end() and (":" in link or before == "\n")
                is_header = is_plain and ":" in link and (is_command or "-" in name)
                if not _is_literal(text[start:end], kind, link, is_setting or is_header):
                    done = bare.end() if end - start > 100 else done
                    continue
        done = start if kind == "cookie" else end
        for span in in_literal(text, start, end, kind, is_plain, expands):
            done = max(done, span.end)
            yield span


def _is_literal(word: str, kind: str, link: str, is_setting: bool) -> bool:
    """Whether a word with no quotes is the secret itself, and not code or prose."""
    if _IDENTIFIER.fullmatch(word) or "[" in word:
        return False
    if kind == "password" and not link.isspace() and _DIGIT.search(word):
        return len(word) > 5
    if is_setting and not (word.isalpha() and (word[0].isupper() or _MENTIONS.search(word))):
        return True
    return _looks_random(word) and (len(word) >= 20 or not link.isspace())
