"""Makes frozen instances quickly, where there are many or they are large.

attrs spends a call on each field of a frozen class. Here an instance starts in a subclass that is
not frozen, and takes its own class once it is filled. No validator or converter is run.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import attrs

T = TypeVar("T")

_THAWED = {"__slots__": (), "__setattr__": object.__setattr__, "__delattr__": object.__delattr__}
_copiers: dict[type, Callable[..., Any]] = {}


def filling(cls: type, parameters: str, lines: list[str], **names: Any) -> Callable[..., Any]:
    """A function whose `lines` set every field of `new`, and may use `names`."""
    body = ["new = blank(Thawed)", *lines, "new.__class__ = Frozen", "return new"]
    names |= {"blank": object.__new__, "Frozen": cls, "Thawed": type("Thawed", (cls,), _THAWED)}
    exec("\n    ".join([f"def fill({parameters}):", *body]), names)
    fill: Callable[..., Any] = names["fill"]
    return fill


def evolve(instance: T, /, **changes: Any) -> T:
    """A copy with these fields changed, as `attrs.evolve` gives."""
    return changed(instance, changes)


def changed(instance: T, changes: dict[str, Any]) -> T:
    cls: type = type(instance)
    if cls not in _copiers:
        lines = [f"new.{field.name} = old.{field.name}" for field in attrs.fields(cls)]
        lines.append("for name in changes: setattr(new, name, changes[name])")
        _copiers[cls] = filling(cls, "old, changes", lines)
    copy: T = _copiers[cls](instance, changes)
    return copy
