"""Writes docs/events.md from the event classes: `python -m chips.api.event_reference`."""

from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import attrs

from chips.api.json_schema import is_required, prose
from chips.core.catalog import EVENT_TYPES, RESERVED
from chips.core.events.base import Event
from chips.core.events.senders import CHIPS, EITHER, HARNESS, PERSON
from chips.core.fields import Id, Length, NamesApprover, UpTo, is_set_by_chips
from chips.core.wire import dumps

_INTRODUCTION = f"""\
# Events

<!-- Made by `python -m chips.api.event_reference > docs/events.md`. Edit chips/core/events. -->

An event is one flat JSON object. [The protocol](protocol.md) says how to post and read them, and
`/openapi.json` has the same definitions as JSON Schema.

Besides the fields below, every event takes `type`, `idempotency_key`, `run_id` and `space_id`, and
Chips stamps it with `id`, `seq`, `ts` and `actor`. **Bold** fields are required, though the route
may supply `run_id`. Null means absent. A field that is *set by Chips* appears in the log, and is
ignored if you send it.

Nobody may send {", ".join(f"`{name}`" for name in RESERVED)}: those names are reserved."""

_SECTIONS = {
    HARNESS: "Sent by a harness",
    EITHER: "Sent by a harness or a person",
    PERSON: "Sent by a person",
    CHIPS: "Written only by Chips",
}
_SCALARS: dict[Any, str] = {
    Any: "any JSON",
    bool: "boolean",
    int: "integer",
    Decimal: "number",
    str: "text",
    datetime: "time",
}
_COMMON = {field.name for field in attrs.fields(Event)}


def _bounded(base: str, bound: Any) -> str:
    match bound:
        case Id(prefixes):
            return " or ".join(f"`{prefix}_…`" for prefix in prefixes)
        case Length(most):
            return f"text, up to {most:,} characters"
        case UpTo(most, zero):
            start = "from 0" if zero else "above 0"
            return f"{base} {start}" + (f", up to {most:,}" if most < 10**9 else "")
        case NamesApprover():
            return "approver (`owner`, `any`, `role:NAME`, `group:NAME`, a name or `usr_…`)"
    return base


def _in_words(hint: Any, parts: list[type]) -> str:
    """Adds to `parts` each class that it links to."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _bounded(_in_words(arguments[0], parts), arguments[1])
    if origin in (Union, UnionType):
        return _in_words(arguments[0], parts)
    if origin is Literal:
        return ", ".join(f"`{choice}`" for choice in arguments)
    if origin is tuple:
        return f"list of {_in_words(arguments[0], parts)}"
    if origin is dict:
        return f"object of {_in_words(arguments[1], parts)}"
    if not attrs.has(hint):
        return _SCALARS[hint]
    if hint not in parts:
        parts.append(hint)
    return f"[{hint.__name__}](#{hint.__name__.lower()})"


def _row(field: "attrs.Attribute[Any]", parts: list[type]) -> str:
    name = f"**`{field.name}`**" if is_required(field) else f"`{field.name}`"
    default = ""
    if is_set_by_chips(field):
        default = "*set by Chips*"
    elif not is_required(field) and field.default not in (None, ()):
        default = f"`{dumps(field.default)}`"
    return f"| {name} | {_in_words(field.type, parts)} | {default} |"


def _entry(heading: str, cls: type, parts: list[type]) -> Iterator[str]:
    yield f"### {heading}"
    if cls.__doc__:
        yield prose(cls)
    if hasattr(cls, "closed"):
        yield "An unknown field here is refused."
    fields = [f for f in attrs.fields(cls) if f.name not in _COMMON or is_required(f)]
    rows = [_row(field, parts) for field in fields]
    yield "\n".join(["| Field | Type | Default |", "|---|---|---|", *rows])


def markdown() -> str:
    blocks = [_INTRODUCTION]
    parts: list[type] = []
    for senders, title in _SECTIONS.items():
        blocks.append(f"## {title}")
        for row in EVENT_TYPES.values():
            if row.senders == senders:
                cls = row.cls
                blocks += _entry(f"`{cls.type}`", cls, parts)
    blocks.append("## Objects inside events")
    for part in parts:  # It grows as parts name parts of their own.
        blocks += _entry(part.__name__, part, parts)
    return "\n\n".join(blocks)


if __name__ == "__main__":
    print(markdown())
