"""Changing the texts in an event, a record or a JSON value."""

import re
from collections.abc import Callable, Collection
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import attrs

from chips.core.fields import BY_CHIPS, Length
from chips.core.ids import ID_TAIL
from chips.core.schema import bare

T = TypeVar("T")

_AN_ID = re.compile(f"[a-z]{{3}}_{ID_TAIL}")


def _is_free(hint: Any) -> bool:
    if get_origin(hint) is Annotated:
        base, bound = get_args(hint)[:2]
        return (bound == BY_CHIPS or isinstance(bound, Length)) and _is_free(base)
    if get_origin(hint) is not Literal and (inner := get_args(hint)):
        return any(map(_is_free, inner))
    return hint is Any or hint is str or (attrs.has(hint) and bool(free_fields(hint)))


def _free_fields(cls: type) -> dict[str, Any]:
    """The fields that can hold any text, unlike an id or a choice, each with its bare type."""
    fields = attrs.fields(cls) if attrs.has(cls) else ()
    return {each.name: bare(each.type) for each in fields if _is_free(each.type)}


free_fields: Callable[[type], dict[str, Any]] = cache(_free_fields)


def with_fields(instance: T, change: Callable[[str, Any], Any]) -> T:
    """An attrs instance with each free field changed, or the very same one if none is."""
    changes = {}
    for name in free_fields(type(instance)):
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


def with_free_texts(
    stored: dict[str, Any],
    cls: type,
    change: Callable[[str], str],
    spared: Collection[str] = (),
    whole: bool = False,
) -> dict[str, Any]:
    """The JSON of a `cls`, changed only where it would still be read as one.

    With `whole`, a field that takes any JSON is replaced as if it were one text.
    """

    def walk(value: Any, hint: Any) -> Any:
        if value is None or (isinstance(value, str) and _AN_ID.fullmatch(value)):
            return value
        if attrs.has(hint):
            free = free_fields(hint)
            return {
                name: walk(item, free[name]) if name in free and name not in spared else item
                for name, item in value.items()
            }
        if get_origin(hint) is tuple:
            return [walk(item, bare(get_args(hint)[0])) for item in value]
        if get_origin(hint) is dict:
            inner = bare(get_args(hint)[1])
            return {key if whole else change(key): walk(item, inner) for key, item in value.items()}
        return change("") if whole else with_texts(value, change)

    changed: dict[str, Any] = walk(stored, cls)
    return changed
