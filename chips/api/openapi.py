"""The OpenAPI document, made from the table of routes and the attrs classes."""

import re
from collections.abc import Iterable
from datetime import datetime
from http import HTTPStatus
from typing import Any, get_args

import attrs

from chips.api.json_schema import Schema, Schemas, pointer, prose
from chips.api.routes.asks import ShownApproval, ShownQuestion
from chips.api.routes.log import Events
from chips.api.routes.posting import Posted
from chips.api.routes.status import VERSION
from chips.api.shapes import Listing
from chips.api.table import ID_PREFIXES, Route
from chips.core.catalog import EVENT_TYPES
from chips.core.events.base import Event
from chips.core.events.runs import Cost
from chips.core.fields import Id, Name
from chips.core.log import Actor
from chips.core.records.base import Work
from chips.core.refusals import Refusal
from chips.core.schema import bare, sendable

_PARAMETER = re.compile(r"<(?:path:)?(\w+)>")
_JSON = "application/json"
_KEY = "idempotency_key"

_SIGNATURE = (
    "The base64 Ed25519 signature of five lines: the method, the path with its query as sent, the"
    " timestamp, the Idempotency-Key header or nothing, and the hex SHA-256 of the body."
)
_SECURITY_SCHEMES = {
    "token": {
        "type": "http",
        "scheme": "bearer",
        "description": "A harness's or an auditor's token.",
    },
    **{
        name.lower(): {
            "type": "apiKey",
            "in": "header",
            "name": f"X-Chips-{name}",
            "description": d,
        }
        for name, d in [
            ("Device", "The id of a person's device."),
            ("Timestamp", "Milliseconds since 1970, within five minutes of the server's time."),
            ("Signature", _SIGNATURE),
        ]
    },
}
_SECURITY: dict[str, dict[str, list[str]]] = {
    "harness": {"token": []},
    "auditor": {"token": []},
    "person": {"device": [], "timestamp": [], "signature": []},
}


@attrs.frozen
class Issue:
    path: str
    message: str


@attrs.frozen
class Error:
    """`issues` names each field that was wrong. Some refusals add more, such as `run_state`."""

    code: str
    message: str
    request_id: str
    issues: tuple[Issue, ...] | None = None


@attrs.frozen
class Refused:
    error: Error


@attrs.frozen
class Stamp:
    """What Chips adds to an event as it logs it."""

    id: str
    seq: int
    ts: datetime
    actor: Actor


@attrs.frozen
class Abridged:
    """A large record or event, cut short for a list. Its fields may be cut at any depth."""

    truncated: bool


def template(route: Route) -> str:
    return _PARAMETER.sub(r"{\1}", route.path)


def document(routes: Iterable[Route]) -> dict[str, Any]:
    writer = _Writer()
    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        paths.setdefault(template(route), {})[route.method.lower()] = writer.operation(route)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Chips",
            "version": VERSION,
            "description": "Harnesses post events and ask. Policy or a person decides.",
        },
        "paths": paths,
        "components": {
            "securitySchemes": _SECURITY_SCHEMES,
            "responses": writer.refusals,
            "schemas": dict(sorted(writer.components.items())),
        },
    }


def _without(schema: Schema, *names: str) -> Schema:
    return schema | {
        "properties": {n: field for n, field in schema["properties"].items() if n not in names},
        "required": [name for name in schema["required"] if name not in names],
    }


def _refusal_statuses(route: Route) -> set[int]:
    statuses = {429, 503}
    if route.callers or route.body or route.answer == "text/plain":
        statuses |= {401, 403}
    if route.query or route.body:
        statuses |= {404, 422}
    if "<" in route.path:
        statuses |= {404}
    if route.body:
        statuses |= {400, 408, 413}
    # A key reused for something else, or a cursor into another log.
    if any({_KEY, "hash"} & sendable(cls).keys() for cls in (route.query, route.body) if cls):
        statuses |= {409}
    return statuses


class _Writer:
    def __init__(self) -> None:
        self.components: dict[str, Schema] = {}
        self._sent = Schemas(self.components, sent=True)
        self._shown = Schemas(self.components, sent=False)
        self.refusals = {str(r.status): self._refusal(r) for r in Refusal.__subclasses__()}
        self._describe_events()
        self._describe_posted()

    def _refusal(self, refusal: type[Refusal]) -> dict[str, Any]:
        response: dict[str, Any] = {
            "description": f"Refused with the code `{refusal.code}`.",
            "content": {_JSON: {"schema": self._shown.of(Refused)}},
        }
        if refusal.status in (429, 503):
            response["headers"] = {"Retry-After": {"required": True, "schema": {"type": "integer"}}}
        return response

    def _describe_events(self) -> None:
        stamp = self._shown.object(Stamp)
        sent = [row.cls for row in EVENT_TYPES.values() if row.senders]
        for cls in sent:
            schema = self._sent.component(cls)
            schema["description"] += (
                f"\n\nSent by a {' or a '.join(sorted(EVENT_TYPES[cls.type].senders))}."
            )
            if "run_id" in schema["required"]:
                schema["required"].remove("run_id")
                schema["properties"]["run_id"]["description"] = "Required, or else the route's."
        logged = [row.cls for row in EVENT_TYPES.values()]
        for cls in logged:
            schema = self._shown.component(cls)
            schema["properties"] = stamp["properties"] | schema["properties"]
            schema["required"] += stamp["required"]
        self.components["EventInput"] = self._union(self._sent, sent)
        self.components["Event"] = self._union(self._shown, logged)

    @staticmethod
    def _union(schemas: Schemas, classes: list[type[Event]]) -> Schema:
        for cls in classes:
            schema = schemas.component(cls)
            schema["properties"] = {"type": {"const": cls.type}} | schema["properties"]
            schema["required"].insert(0, "type")
        mapping = {cls.type: schemas.of(cls)["$ref"] for cls in classes}
        return {
            "oneOf": [schemas.of(cls) for cls in classes],
            "discriminator": {"propertyName": "type", "mapping": mapping},
        }

    def _describe_posted(self) -> None:
        posted = self._shown.component(Posted)["properties"]
        for kind in (ShownApproval, ShownQuestion):
            ask = _without(self._shown.object(kind), "action", "preview", *posted)
            posted |= ask["properties"]
        posted["cost"] = self._shown.of(Cost)

    def operation(self, route: Route) -> dict[str, Any]:
        summary, _, details = prose(route.handler).partition("\n\n")
        notes = f"{details}\n\n{prose(route.query) if route.query else ''}".strip()
        answer = {"content": self._answer(route.answer)}
        operation = {
            "operationId": route.handler.__name__,
            "tags": [route.handler.__module__.rpartition(".")[2]],
            "summary": summary,
            **({"description": notes} if notes else {}),
            "security": [_SECURITY[kind] for kind in sorted(route.callers or ())],
            "parameters": self._parameters(route),
            "responses": {
                **{str(s): {"description": HTTPStatus(s).phrase, **answer} for s in route.statuses},
                **{
                    str(status): {"$ref": f"#/components/responses/{status}"}
                    for status in sorted(_refusal_statuses(route))
                },
            },
        }
        if route.body:
            body = {_JSON: {"schema": self._body(route, route.body)}}
            operation["requestBody"] = {"required": True, "content": body}
        return operation

    def _parameters(self, route: Route) -> list[dict[str, Any]]:
        parameters = []
        for name in _PARAMETER.findall(route.path):
            bound = Id((ID_PREFIXES[name],)).json_schema() if name in ID_PREFIXES else {}
            schema = {"type": "string", **bound}
            parameters.append({"name": name, "in": "path", "required": True, "schema": schema})
        if route.query:
            for name, field in self._sent.object(route.query)["properties"].items():
                default = {"default": field["default"]} if "default" in field else {}
                schema = field.get("anyOf", [field])[0] | default
                parameters.append({"name": name, "in": "query", "schema": schema})
        if route.body and _KEY in sendable(route.body):
            parameters.append(
                {
                    "name": "Idempotency-Key",
                    "in": "header",
                    "description": f"Required unless the body has `{_KEY}`, which counts first.",
                    "schema": self._sent.of(Name),
                }
            )
        return parameters

    def _body(self, route: Route, body: type) -> Schema:
        if body is Event:
            return pointer("EventInput")
        if issubclass(body, Event):
            return _without(self._sent.object(body), *_PARAMETER.findall(route.path))
        required = self._sent.component(body)["required"]
        required[:] = [name for name in required if name != _KEY]
        return self._sent.of(body)

    def _answer(self, answer: type | str) -> dict[str, Any]:
        if isinstance(answer, str):
            return {answer: {"schema": {"type": "object" if answer == _JSON else "string"}}}
        if issubclass(answer, Listing):
            self._allow_abridged(answer)
        return {_JSON: {"schema": self._shown.of(answer)}}

    def _allow_abridged(self, listing: type[Listing]) -> None:
        field = attrs.fields(listing)[-1]
        item = get_args(bare(field.type))[0]
        if listing is Events or issubclass(item, Work):
            whole = pointer("Event") if listing is Events else self._shown.of(item)
            items = {"anyOf": [whole, self._shown.of(Abridged)]}
            self._shown.component(listing)["properties"][field.name]["items"] = items
