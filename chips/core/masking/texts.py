"""Changing every text in an event, a record or a JSON value."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import attrs

T = TypeVar("T")


@cache
def field_names(cls: type) -> tuple[str, ...]:
    return tuple(field.name for field in attrs.fields(cls)) if attrs.has(cls) else ()


def with_fields(instance: T, change: Callable[[str, Any], Any]) -> T:
    """An attrs instance with each field changed, or the very same one if none is."""
    changes = {}
    for name in field_names(type(instance)):  # type: ignore[arg-type]
        old = getattr(instance, name)
        if old is not None and (new := change(name, old)) is not old:
            changes[name] = new
    return attrs.evolve(instance, **changes) if changes else instance  # type: ignore[misc]


def with_texts(value: T, change: Callable[[str], str]) -> T:
    """`value` with `change` applied to every string in it, keys included."""

    def walk(item: Any) -> Any:
        if isinstance(item, str):
            return change(item)
        if isinstance(item, dict):
            return {change(key): walk(each) for key, each in item.items()}
        if isinstance(item, list | tuple):
            return type(item)(map(walk, item))
        return with_fields(item, lambda _, each: walk(each))

    changed: T = walk(value)
    return changed
