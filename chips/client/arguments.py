"""A call's arguments as a card shows them, and as they are after the person's answer."""

import inspect
import typing
from collections.abc import Callable, Collection
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from chips.client.answers import Approval
from chips.client.errors import Failure
from chips.client.shapes import Shape, Shapes, as_json, record_of
from chips.client.values import Record, encode

_RECEIVERS = ("self", "cls")


class Arguments:
    """`shown` maps each parameter to its value as JSON, and `schema` says what an edit may hold."""

    def __init__(
        self, function: Callable[..., object], bound: inspect.BoundArguments, hide: Collection[str]
    ) -> None:
        given = set(bound.arguments)
        bound.apply_defaults()
        self.bound = bound
        self.shown: Record = {}
        self._shapes: dict[str, Shape] = {}
        shapes = Shapes()
        for position, (name, value) in enumerate(bound.arguments.items()):
            if name in hide or (position == 0 and name in _RECEIVERS):
                continue
            try:
                self.shown[name] = as_json(value)
            except TypeError as cause:
                if name not in given:  # A default such as a sentinel, which no caller chose.
                    continue
                raise TypeError(
                    f"A card cannot show the argument {name}: {cause}."
                    f" If nobody needs to see it, gate the function with hide=[{name!r}]."
                ) from None
            parameter = bound.signature.parameters[name]
            self._shapes[name] = shapes.of(_type_of(function, parameter, value))
        self.schema = record_of(self._shapes, self._shapes).schema
        if shapes.definitions:
            self.schema["$defs"] = shapes.definitions

    def take(self, approval: Approval) -> None:
        """Make `bound` what was approved. An argument that was not edited stays the same object."""
        edit = approval.input
        if not (isinstance(edit, dict) and edit.keys() == self.shown.keys()):
            raise Failure(f"The edit must keep the arguments {', '.join(self.shown)}.")
        for name, shown in self.shown.items():
            value = self.bound.arguments[name]
            try:
                if encode(edit[name]) != encode(shown):
                    as_json(value, whole=True)
                    self.bound.arguments[name] = self._shapes[name].read(edit[name])
                elif encode(as_json(value)) != encode(shown):
                    raise Failure(f"The argument {name} changed while its card was open.")
            except (TypeError, ValueError) as cause:
                raise Failure(f"The edit of {name} cannot be used: {cause}.") from None


def _type_of(function: Callable[..., object], parameter: inspect.Parameter, value: object) -> Any:
    declared = _declared_type(function, parameter)
    if parameter.kind is parameter.VAR_POSITIONAL:
        return tuple[declared or Any, ...]  # type: ignore[misc]
    if parameter.kind is parameter.VAR_KEYWORD:
        return dict[str, declared or Any]  # type: ignore[misc]
    if declared or value is None:
        return declared or Any
    return int | float if type(value) in (int, float) else type(value)


def _declared_type(function: Callable[..., object], parameter: inspect.Parameter) -> Any:
    """One at a time, so that a name which only type checkers can see spoils no other."""
    if parameter.annotation is not parameter.empty:
        alone = SimpleNamespace(__annotations__={"it": parameter.annotation})
        names = getattr(inspect.unwrap(function), "__globals__", {})
        with suppress(NameError, AttributeError, TypeError):
            return typing.get_type_hints(alone, names, include_extras=True)["it"]
    return None
