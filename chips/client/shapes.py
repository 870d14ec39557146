"""Python's values as JSON, their types as JSON Schema, and edited JSON as values of those types.

Pydantic's models are known by their methods, so Pydantic is never imported.
"""

import dataclasses
import types
import typing
from collections import abc
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Annotated, Any, Literal, NamedTuple, Union
from uuid import UUID

from chips.client.values import Record, decode, encode

_FORMATS = {datetime: "date-time", date: "date", time: "time", UUID: "uuid"}
# The names under which Pydantic, msgspec and annotated-types keep a limit, and JSON Schema's.
_LIMITS = {
    "ge": ["minimum"],
    "gt": ["exclusiveMinimum"],
    "le": ["maximum"],
    "lt": ["exclusiveMaximum"],
    "min_length": ["minLength", "minItems"],
    "max_length": ["maxLength", "maxItems"],
    "pattern": ["pattern"],
}
_COLLECTIONS: dict[object, type] = {
    **{kind: kind for kind in (list, tuple, set, frozenset)},
    **dict.fromkeys((abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable), list),
    abc.Set: set,
}


def as_json(value: Any, whole: bool = False) -> Any:
    """Raises TypeError for what has no JSON, or with `whole`, whose JSON leaves something out."""
    if isinstance(value, Enum):
        return as_json(value.value, whole)
    if value is None or isinstance(value, str | int | float | Decimal):
        return value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, PurePath | UUID):
        return str(value)
    if isinstance(value, list | tuple | set | frozenset):
        return [as_json(item, whole) for item in value]
    if isinstance(value, abc.Mapping) and all(isinstance(name, str) for name in value):
        return {name: as_json(item, whole) for name, item in value.items()}
    if hasattr(type(value), "model_dump_json"):
        text = value.model_dump_json(by_alias=True, round_trip=True)
        if whole and type(value).model_validate_json(text).model_dump() != value.model_dump():
            raise TypeError(f"a {type(value).__name__} has fields that no card shows")
        return decode(b'{"model":%s}' % text.encode())["model"]
    if dataclasses.is_dataclass(type(value)):
        return {name: as_json(getattr(value, name), whole) for name in _fields_of(type(value))}
    raise TypeError(f"a {type(value).__name__} has no JSON form")


class Shape(NamedTuple):
    """`read` raises ValueError or TypeError for JSON that is not of this type."""

    schema: Record
    read: Callable[[Any], Any]


class Shapes:
    """Shapes that go into one schema, whose `$defs` are `definitions`."""

    def __init__(self) -> None:
        self.definitions: Record = {}
        self._enclosing: list[type] = []

    def of(self, annotation: Any) -> Shape:
        origin, parts = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
        if annotation in (Any, object):
            return Shape({}, lambda value: value)
        if alias := getattr(annotation, "__supertype__", None):
            return self.of(alias)
        if origin is Annotated:
            schema, read = self.of(parts[0])
            return Shape(schema | dict(_limits_in(parts[1:])), read)
        if origin is Literal:
            return _one_of(parts)
        if origin in (Union, types.UnionType):
            return _any_of([self.of(part) for part in parts])
        if origin is tuple and parts and parts[-1] is not ...:
            return _row_of([self.of(part) for part in parts])
        if origin in _COLLECTIONS:
            schema, read = self.of(parts[0] if parts else Any)
            return Shape(
                {"type": "array", "items": schema},
                lambda value: _COLLECTIONS[origin](map(read, _checked(value, list))),
            )
        if origin in (dict, abc.Mapping, abc.MutableMapping) and parts[:1] in ((), (str,)):
            schema, read = self.of(parts[1] if parts else Any)
            return Shape(
                {"type": "object", "additionalProperties": schema},
                lambda value: {name: read(item) for name, item in _checked(value, dict).items()},
            )
        is_new_class = isinstance(origin, type) and origin not in self._enclosing
        return self._of_class(origin) if is_new_class else FIXED

    def _of_class(self, cls: Any) -> Shape:
        if issubclass(cls, Enum):
            return _one_of(list(cls))
        if hasattr(cls, "model_json_schema"):
            return self._of_model(cls)
        if not (dataclasses.is_dataclass(cls) or typing.is_typeddict(cls)):
            return _scalar(cls)
        try:
            hints = typing.get_type_hints(cls)
        except NameError:
            return FIXED
        self._enclosing.append(cls)
        names = hints if typing.is_typeddict(cls) else _fields_of(cls)
        fields = {name: self.of(hints[name]) for name in names}
        self._enclosing.pop()
        schema, read = record_of(fields, getattr(cls, "__required_keys__", fields))
        return Shape(schema, lambda value: cls(**read(value)))

    def _of_model(self, cls: Any) -> Shape:
        schema = cls.model_json_schema()
        self.definitions |= schema.pop("$defs", {})
        return Shape(schema, lambda value: cls.model_validate_json(encode(value)))


def record_of(fields: dict[str, Shape], required: abc.Collection[str]) -> Shape:
    def read(value: Any) -> Record:
        if not set(required) <= _checked(value, dict).keys() <= fields.keys():
            raise ValueError(f"its fields must be {', '.join(fields)}")
        return {name: fields[name].read(item) for name, item in value.items()}

    properties = {name: shape.schema for name, shape in fields.items()}
    needed = [name for name in fields if name in required]
    closed = {"required": needed, "additionalProperties": False}
    return Shape({"type": "object", "properties": properties} | closed, read)


def _refuse(_: object) -> None:
    raise TypeError("it is of a type that cannot be edited")


FIXED = Shape({"readOnly": True}, _refuse)


def _scalar(cls: Any) -> Shape:
    if cls in (str, bool, types.NoneType):
        name = {str: "string", bool: "boolean", types.NoneType: "null"}[cls]
        return Shape({"type": name}, lambda value: _checked(value, cls))
    if cls is int:
        return Shape({"type": "integer"}, _whole_number)
    if cls in (float, Decimal):
        return Shape({"type": "number"}, lambda value: cls(_digits(value)))
    if cls in _FORMATS or issubclass(cls, PurePath):
        parse = getattr(cls, "fromisoformat", cls)
        schema = {"type": "string"} | ({"format": _FORMATS[cls]} if cls in _FORMATS else {})
        return Shape(schema, lambda value: parse(_checked(value, str)))
    return FIXED


def _checked(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        raise ValueError(f"{encode(value).decode()[:100]} is of the wrong type")
    return value


def _digits(value: Any) -> str:
    return encode(_checked(value, int | float)).decode()


def _whole_number(value: Any) -> int:
    if isinstance(_checked(value, int | float), int):
        return int(value)
    if not (value.is_integer() and Decimal(_digits(value)) == int(value)):
        raise ValueError(f"{_digits(value)} is not a whole number")
    return int(value)


def _one_of(choices: abc.Sequence[Any]) -> Shape:
    by_json = {encode(as_json(choice)): choice for choice in choices}

    def read(value: Any) -> Any:
        if encode(value) not in by_json:
            raise ValueError(f"it must be one of {b', '.join(by_json).decode()}")
        return by_json[encode(value)]

    return Shape({"enum": as_json(choices)}, read)


def _any_of(shapes: list[Shape]) -> Shape:
    def read(value: Any) -> Any:
        for shape in shapes:
            with suppress(ValueError, TypeError):
                return shape.read(value)
        raise ValueError(f"{encode(value).decode()[:100]} is of none of its types")

    return Shape({"anyOf": [shape.schema for shape in shapes]}, read)


def _row_of(shapes: list[Shape]) -> Shape:
    def read(value: Any) -> tuple[Any, ...]:
        pairs = zip(shapes, _checked(value, list), strict=True)
        return tuple(shape.read(item) for shape, item in pairs)

    size = {"minItems": len(shapes), "maxItems": len(shapes)}
    return Shape({"type": "array", "prefixItems": [each.schema for each in shapes]} | size, read)


def _limits_in(notes: abc.Iterable[Any]) -> Iterator[tuple[str, Any]]:
    for note in notes:
        yield from _limits_in(getattr(note, "metadata", ()))
        for name, keywords in _LIMITS.items():
            limit = getattr(note, name, None)
            if isinstance(limit, str if name == "pattern" else int | float | Decimal):
                yield from ((keyword, limit) for keyword in keywords)


def _fields_of(cls: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(cls) if field.init]
