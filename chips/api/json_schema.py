"""JSON Schema for the attrs classes, as callers send them and as Chips shows them."""

import inspect
from datetime import datetime
from decimal import Decimal
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import attrs

from chips.core.fields import BY_CHIPS, is_set_by_chips
from chips.core.schema import MAX_ITEMS

Schema = dict[str, Any]

_SCALARS: dict[Any, Schema] = {
    Any: {},
    NoneType: {"type": "null"},
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    Decimal: {"type": "number"},
    str: {"type": "string"},
    datetime: {"type": "string", "format": "date-time"},
}


def prose(documented: Any) -> str:
    """A class's or function's own docstring, with each paragraph on one line."""
    paragraphs = inspect.cleandoc(documented.__doc__ or "").split("\n\n")
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)


def pointer(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def is_required(field: "attrs.Attribute[Any]") -> bool:
    return field.default is attrs.NOTHING


class Schemas:
    """Describes types in one direction, and puts each class that it meets in `components`.

    What is sent has bounds and defaults, and may give null for an optional field. What is shown
    has no bounds, since a stored value outlives the bound that admitted it.
    """

    def __init__(self, components: dict[str, Schema], *, sent: bool) -> None:
        self._components = components
        self._sent = sent
        self._names: dict[type, str] = {}

    def of(self, hint: Any) -> Schema:
        origin, arguments = get_origin(hint), get_args(hint)
        if origin is Annotated:
            base, bound = arguments
            is_bounded = self._sent and bound != BY_CHIPS
            return self.of(base) | (bound.json_schema() if is_bounded else {})
        if origin in (Union, UnionType):
            return {"anyOf": [self.of(argument) for argument in arguments]}
        if origin is Literal:
            return self.of(type(arguments[0])) | {"enum": list(arguments)}
        if origin is tuple:
            most = {"maxItems": MAX_ITEMS} if self._sent else {}
            return {"type": "array", "items": self.of(arguments[0]), **most}
        if origin is dict:
            return {"type": "object", "additionalProperties": self.of(arguments[1])}
        return pointer(self.name(hint)) if attrs.has(hint) else dict(_SCALARS[hint])

    def name(self, cls: type) -> str:
        """The class's name among the components, where this puts it."""
        if cls not in self._names:
            name = self._names[cls] = cls.__name__ + ("Input" if self._sent else "")
            if name in self._components:
                raise ValueError(f"Two classes in the API are called {cls.__name__}.")
            self._components[name] = self.object(cls)
        return self._names[cls]

    def component(self, cls: type) -> Schema:
        return self._components[self.name(cls)]

    def object(self, cls: type) -> Schema:
        fields = [f for f in attrs.fields(cls) if not (self._sent and is_set_by_chips(f))]
        schema: Schema = {
            "type": "object",
            "properties": {field.name: self._field(field) for field in fields},
            "required": [field.name for field in fields if self._is_always_there(cls, field)],
        }
        if description := prose(cls):
            schema["description"] = description
        if hasattr(cls, "closed"):
            schema["additionalProperties"] = False
        return schema

    def _field(self, field: "attrs.Attribute[Any]") -> Schema:
        if not self._sent or is_required(field) or field.default is None:
            return self.of(field.type)
        return {"anyOf": [self.of(field.type), self.of(NoneType)], "default": field.default}

    def _is_always_there(self, cls: type, field: "attrs.Attribute[Any]") -> bool:
        if self._sent or hasattr(cls, "closed"):
            return is_required(field)
        return field.default is not None or hasattr(cls, "shows_nulls")
