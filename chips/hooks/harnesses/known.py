"""The harnesses that Chips knows: one package each, named after it.

A package's `dialect.py` has its `Harness`, which runs in hooks, and its `settings.py` has its
`Setup`, which installs them. Its `guarded.py` lists what an agent could switch them off with.
"""

import os

from chips.hooks.harnesses.base import Harness

TYPE_CHECKING = False  # Importing typing would cost each tool call several milliseconds.
if TYPE_CHECKING:
    from chips.hooks.harnesses.setup import Setup


def names() -> list[str]:
    folder = os.path.dirname(__file__)
    packages = (
        each for each in os.listdir(folder) if os.path.isfile(f"{folder}/{each}/dialect.py")
    )
    return sorted(each.replace("_", "-") for each in packages)


def dialect_of(name: str) -> Harness:
    """Imports no other harness, since each tool call pays for its imports."""
    found = (each for each in _part_of(name, "dialect") if getattr(each, "name", None) == name)
    return next(each for each in found if isinstance(each, type) and issubclass(each, Harness))()


def setup_of(name: str) -> "Setup":
    from chips.hooks.harnesses.setup import Setup

    return next(each for each in _part_of(name, "settings") if isinstance(each, Setup))


def setups() -> "list[Setup]":
    return [setup_of(name) for name in names()]


def _part_of(name: str, part: str) -> list[object]:
    module = __import__(f"{__package__}.{name.replace('-', '_')}.{part}", fromlist=["__name__"])
    return list(vars(module).values())
