"""A shell word is its text after quote removal, with a marker for each piece not known yet.

The markers are control characters, and a command that holds one itself is not read.
"""

import re
from fnmatch import fnmatchcase

STAR = "\x01"  # an unquoted *, or the name of some file in the project
ONE = "\x02"  # an unquoted ? or [...]
NUMBER = "\x03"  # digits, or nothing if the command that counts has failed
UNKNOWN = "\x04"  # any text
SPLIT = "\x05"  # here the word may break into several
PLAIN_NAME = "n" + UNKNOWN  # one word that is no option, such as a branch's name

find_marker = re.compile("[\x00-\x05]").search
_AS_GLOB = str.maketrans(
    {STAR: "*", ONE: "?", NUMBER: "[0-9]*", UNKNOWN: "*", SPLIT: "", "*": "[*]", "?": "[?]"}
    | {"[": "[[]"}
)
_AS_SHOWN = str.maketrans({STAR: "*", ONE: "?", NUMBER: "…", UNKNOWN: "…", SPLIT: ""})


def set_of(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def is_literal(word: str) -> bool:
    return not find_marker(word)


def is_glob(word: str) -> bool:
    return STAR in word or ONE in word


def may_be(word: str, text: str) -> bool:
    """Whether the shell could turn `word` into `text`."""
    if is_literal(word):
        return word == text
    # No file's name is longer, and a longer pattern is slow to compile.
    return len(word) > 255 or fnmatchcase(text, word.translate(_AS_GLOB))


def may_name(word: str, name: str) -> bool:
    """As `may_be`, for a file's name: a glob skips hidden files unless it starts with a dot."""
    return not (name[0] == "." and word[:1] == STAR) and may_be(word, name)


def may_hide_option(word: str) -> bool:
    first = word.lstrip(NUMBER)[:1]
    return SPLIT in word or (first in (STAR, ONE, UNKNOWN, "-") and not is_literal(word))


def program_name(word: str) -> str:
    """The program that a word runs, even on a disk that ignores case."""
    return word.rpartition("/")[2].lower().removesuffix(".exe")


def shown(word: str) -> str:
    """The word for a person to read."""
    return word.translate(_AS_SHOWN)
