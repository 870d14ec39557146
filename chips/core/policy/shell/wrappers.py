"""Takes a wrapper, such as `timeout` or `npx`, off the command that it runs."""

import re
from collections.abc import Sequence

from attrs import frozen

from chips.core.policy.shell.options import Arguments, options_of
from chips.core.policy.shell.starts import from_subcommand
from chips.core.policy.tables.wrappers import RUNNERS, WRAPPERS, Wrapper
from chips.core.policy.words import SPLIT, UNKNOWN, is_glob

_ALL = WRAPPERS | RUNNERS
_FIRST_WORDS = frozenset(key[0] for key in _ALL)
ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*\+?=")


@frozen
class Unwrapped:
    is_runner: bool
    wrapper: Wrapper
    own: Arguments
    assignments: list[str]
    command: list[str]
    certain: bool


def unwrap(name: str, arguments: Sequence[str]) -> Unwrapped | None:
    if name not in _FIRST_WORDS:
        return None
    if name == "arch" and not arguments:
        return None
    arguments = from_subcommand(name, arguments)
    keys = ((name, *arguments[:length]) for length in range(3))
    if not (key := next((key for key in keys if key in _ALL), None)):
        return None
    wrapper = _ALL[key]
    own = options_of(wrapper.options).split(arguments[len(key) - 1 :], options_first=True)
    skipped, rest = own.operands[: wrapper.skips], own.operands[wrapper.skips :]
    count = 0
    while wrapper.assigns and count < len(rest) and ASSIGNMENT.match(rest[count]):
        count += 1
    certain = own.all_known and not (
        any(UNKNOWN in word or is_glob(word) for word in skipped)
        or any(SPLIT in word for word in rest[:count])
    )
    return Unwrapped(key in RUNNERS, wrapper, own, rest[:count], rest[count:], certain)


def filled(command: list[str], placeholder: str, value: str) -> list[str]:
    value = value if len(value) <= 200 else UNKNOWN
    return [word.replace(placeholder, value) if placeholder else word for word in command]


def fill_xargs(own: Arguments, command: list[str], fed: str) -> list[str]:
    """The command as xargs will run it, with a word that stands for what it reads."""
    if replaced := own.values("-I"):
        return filled(command, replaced[-1], fed.replace(SPLIT, ""))
    return [*(command or ["echo"]), fed + SPLIT if UNKNOWN in fed else fed]
