"""What the name of a task, script, subcommand or tool says that it does."""

import re
from functools import lru_cache

from chips.core.actions import Risk
from chips.core.policy.tables import names
from chips.core.policy.words import set_of

_WORD = re.compile(r"[A-Z]?[a-z]+(?:2[a-z]+)?|[A-Z]+(?![a-z])")
_DESTROYS, _RELEASES = set_of(names.DESTROYS), set_of(names.RELEASES)
_PRODUCTION, _CHECKS = set_of(names.PRODUCTION), set_of(names.CHECKS)
_REACHES_OUT = set_of(names.REACHES_OUT) | _PRODUCTION
_TESTS = set_of(names.TESTS)
_EMPTIES, _STORES = set_of(names.EMPTIES), set_of(names.STORES)
_RUN_TOGETHER = {verb + what for verb in _DESTROYS for what in (*_STORES, "all")}
_LONGEST = 100


def words_in(name: str) -> list[str]:
    """`db:dropAll` is db, drop and all."""
    return [word.lower() for word in _WORD.findall(name[:_LONGEST])]


def names_tests(name: str) -> bool:
    return not _TESTS.isdisjoint(words_in(name)[:1])


def names_production(name: str) -> bool:
    return not _PRODUCTION.isdisjoint(words_in(name))


def names_a_check(name: str) -> bool:
    return not _CHECKS.isdisjoint(words_in(name)[:1])


@lru_cache(maxsize=1024)
def _alarm(name: str) -> tuple[Risk, str] | None:
    words = words_in(name)
    for word in words:
        empties = word in _EMPTIES and not _STORES.isdisjoint(words)
        if empties or word in _DESTROYS or word in _RUN_TOGETHER:
            return "destructive", f"has a name that says “{word}”"
    for word in words:
        if word in _RELEASES or (word in _REACHES_OUT and words[0] not in _CHECKS):
            return "external", f"has a name that says “{word}”"
    return None


def alarm_in(name: str) -> tuple[Risk, str] | None:
    """The risk that a name gives away, and what to say of it."""
    return _alarm(name[:_LONGEST])
