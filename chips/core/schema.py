"""Between attrs classes and JSON values: strict for what callers send, plain for what is stored."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from decimal import Decimal
from functools import cache
from itertools import islice
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import attrs
import cattrs
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

from chips.core.fields import is_set_by_chips
from chips.core.near_misses import meant_by
from chips.core.refusals import InvalidEvent, TooLarge
from chips.core.text import one_line
from chips.core.thawing import filling
from chips.core.wire import timestamp

T = TypeVar("T")
Hook = Callable[[Any, Any], Any]

MAX_ITEMS = 1000
MOST_REPORTED = 20


def bare(hint: Any) -> Any:
    """A field's type without its bounds or its `| None`."""
    if get_origin(hint) in (Annotated, Union, UnionType):
        return bare(next(arg for arg in get_args(hint) if arg is not NoneType))
    return hint


def _sendable(cls: type) -> dict[str, Any]:
    """The bare type of each field that a caller may send."""
    return {f.name: bare(f.type) for f in attrs.fields(cls) if not is_set_by_chips(f)}


sendable: Callable[[type], dict[str, Any]] = cache(_sendable)


# cattrs coerces by default, which would read "false" as true. These hooks refuse instead.
_strict = cattrs.Converter()


def _is_a(origin: Any) -> Callable[[Any], bool]:
    return lambda hint: get_origin(hint) is origin


def _exactly(expected: type, description: str) -> Hook:
    def hook(value: Any, _: Any) -> Any:
        if type(value) is not expected:
            raise ValueError(f"must be {description}")
        return value

    return hook


def _number(value: Any, _: Any) -> Decimal:
    if type(value) not in (int, Decimal):
        raise ValueError("must be a number")
    return Decimal(value)


def _whole_number(value: Any, _: Any) -> int:
    if type(value) is Decimal and value.adjusted() < 20 and value == int(value):
        return int(value)
    if type(value) is not int:
        raise ValueError("must be a whole number")
    return value


def _one_of(value: Any, hint: Any) -> Any:
    choices = get_args(hint)
    if type(value) is not type(choices[0]) or value not in choices:
        raise ValueError(f"must be one of {', '.join(map(str, choices))}")
    return value


def _bounded(hint: Any) -> Hook:
    base, bound = get_args(hint)
    inner = _strict.get_structure_hook(base)
    return lambda value, _: bound.check(inner(value, base))


def _sequence(hint: Any) -> Hook:
    as_list = list[get_args(hint)[0]]  # type: ignore[misc,valid-type]
    inner = _strict.get_structure_hook(as_list)

    def hook(value: Any, _: Any) -> Any:
        if type(value) is not list:
            raise ValueError("must be a list")
        return tuple(inner(value, as_list))

    return hook


def _mapping(hint: Any) -> Hook:
    inner = _strict.get_structure_hook(Mapping[get_args(hint)])  # type: ignore[misc]

    def hook(value: Any, _: Any) -> Any:
        if type(value) is not dict:
            raise ValueError("must be an object")
        return inner(value, hint)

    return hook


def _object(cls: type) -> Hook:
    omitted: dict[str, Any] = {
        f.name: override(omit=True) for f in attrs.fields(cls) if is_set_by_chips(f)
    }
    inner: Hook = make_dict_structure_fn(cls, _strict, **omitted)

    def hook(value: Any, _: Any) -> Any:
        if type(value) is not dict:
            raise ValueError("must be an object")
        return inner({name: item for name, item in value.items() if item is not None}, cls)

    return hook


_strict.register_structure_hook(str, _exactly(str, "a string"))
_strict.register_structure_hook(bool, _exactly(bool, "true or false"))
_strict.register_structure_hook(int, _whole_number)
_strict.register_structure_hook(Decimal, _number)
_strict.register_structure_hook_func(_is_a(Literal), _one_of)
_strict.register_structure_hook_factory(attrs.has, _object)
_strict.register_structure_hook_factory(_is_a(tuple), _sequence)
_strict.register_structure_hook_factory(_is_a(dict), _mapping)
_strict.register_structure_hook_factory(_is_a(Annotated), _bounded)


def _unknown(hint: Any, value: Any, path: str, closed: bool) -> Iterator[tuple[str, bool]]:
    """Each field that `hint` does not have, and whether it is somewhere that refuses those."""
    if type(value) is list and get_origin(hint) is tuple:
        if len(value) > MAX_ITEMS:
            raise TooLarge(f"{path} has more than {MAX_ITEMS} items.")
        for index, item in enumerate(value):
            yield from _unknown(bare(get_args(hint)[0]), item, f"{path}[{index}]", closed)
    elif type(value) is dict and attrs.has(hint):
        known, closed = sendable(hint), closed or hasattr(hint, "closed")
        prefix = path and path + "."
        for name, item in value.items():
            if name not in known:
                yield prefix + one_line(name), closed
            elif type(item) in (dict, list):
                yield from _unknown(known[name], item, prefix + name, closed)


def _explain(error: BaseException, _: type | None) -> str:
    return "is required" if isinstance(error, KeyError) else str(error)


def parse(cls: type[T], value: Any) -> tuple[T, list[str]]:
    """Read what a caller sent. Also returns the paths of the fields that were ignored."""
    unknown = list(islice(_unknown(cls, value, "", False), MAX_ITEMS + 1))
    if len(unknown) > MAX_ITEMS:
        raise TooLarge(f"The body has more than {MAX_ITEMS} unknown fields.")
    issues = [(path, "is not a known field") for path, closed in unknown if closed]
    for path, _ in unknown:
        if meant := meant_by(path, getattr(cls, "tightening", ())):
            issues.append((path, f"is not a known field, and is refused as a slip for {meant}"))
    try:
        parsed = _strict.structure(value, cls)
    except (cattrs.BaseValidationError, ValueError) as error:
        for line in cattrs.transform_error(error, format_exception=_explain):
            message, _, path = line.rpartition(" @ $")
            issues.append((path.lstrip("."), message))
    if issues:
        del issues[MOST_REPORTED:]
        raise InvalidEvent(
            "; ".join(f"{path or 'The body'} {message}" for path, message in issues) + ".",
            issues=[{"path": path, "message": message} for path, message in issues],
        )
    return parsed, [path for path, _ in unknown]


# What is stored was checked on arrival, and must open even if a later release narrows a bound.
_stored = cattrs.Converter(detailed_validation=False)


def _writer(cls: type) -> Callable[[Any], dict[str, Any]]:
    """Leaves out absent fields, except from a class that `shows_nulls`."""
    omitted: dict[str, Any] = {
        field.name: override(omit_if_default=True)
        for field in attrs.fields(cls)
        if hasattr(cls, "closed") or (field.default is None and not hasattr(cls, "shows_nulls"))
    }
    return make_dict_unstructure_fn(cls, _stored, **omitted)


def _is_plain(hint: Any) -> bool:
    """Whether JSON holds it just as Python does. cattrs would otherwise look at each value."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _is_plain(arguments[0])
    if origin in (Union, UnionType):
        return all(map(_is_plain, arguments))
    return origin is Literal or hint in (str, int, bool, Any, NoneType)


def _is_optional(hint: Any) -> bool:
    return get_origin(hint) in (Union, UnionType) and get_args(hint)[1:] == (NoneType,)


def _reader(cls: type) -> Hook:
    lines: list[str] = []
    names: dict[str, Any] = {}
    for field in attrs.fields(cls):
        name, default, hint = field.name, field.default, bare(field.type)
        value = f"given[{name!r}]"
        if not _is_plain(field.type):
            value = f"(None if (value := {value}) is None else read_{name}(value, hint_{name}))"
            names |= {f"read_{name}": _stored.get_structure_hook(hint), f"hint_{name}": hint}
        if default is not attrs.NOTHING:
            factory = getattr(default, "factory", None)
            value += f" if {name!r} in given else default_{name}{'()' if factory else ''}"
            names[f"default_{name}"] = factory or default
        lines.append(f"new.{name} = {value}")
    return filling(cls, "given, _", lines, **names)


def _write_optional(hint: Any) -> Callable[[Any], Any]:
    write = _stored.get_unstructure_hook(get_args(hint)[0])
    return lambda value: None if value is None else write(value)


def _read_items(hint: Any) -> Hook:
    inner = get_args(hint)[0]
    if _is_plain(inner):
        return lambda items, _: tuple(items)
    read = _stored.get_structure_hook(inner)
    return lambda items, _: tuple([read(item, inner) for item in items])


def _write_items(hint: Any) -> Callable[[Any], Any]:
    inner = get_args(hint)[0]
    if _is_plain(inner):
        return cattrs.fns.identity
    write = _stored.get_unstructure_hook(inner)
    return lambda items: items and tuple(map(write, items))


_stored.register_structure_hook_factory(attrs.has, _reader)
_stored.register_structure_hook_factory(_is_a(tuple), _read_items)
_stored.register_structure_hook_func(_is_plain, lambda value, _: value)
_stored.register_unstructure_hook_factory(_is_optional, _write_optional)
_stored.register_unstructure_hook_factory(_is_a(tuple), _write_items)
_stored.register_structure_hook(datetime, lambda text, _: datetime.fromisoformat(text))
_stored.register_structure_hook(Decimal, lambda number, _: Decimal(number))
_stored.register_unstructure_hook(datetime, timestamp)
_stored.register_unstructure_hook_func(_is_plain, cattrs.fns.identity)
_stored.register_unstructure_hook_factory(attrs.has, _writer)


_writer_for: Callable[[type], Callable[[Any], Any]] = cache(_stored.get_unstructure_hook)
_reader_for: Callable[[type], Hook] = cache(_stored.get_structure_hook)


def to_json(instance: Any) -> dict[str, Any]:
    fields: dict[str, Any] = _writer_for(type(instance))(instance)
    return fields


def from_json(cls: type[T], value: Any) -> T:
    instance: T = _reader_for(cls)(value, cls)
    return instance
