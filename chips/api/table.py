"""The table of routes. Serving, the OpenAPI document and the tests' walk all come from it."""

from collections.abc import AsyncIterator, Awaitable, Callable
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from attrs import field, frozen

from chips.api import routes
from chips.core.wire import dumps

# A path parameter is an id, whose name gives its prefix. Any other is text.
ID_PREFIXES = {
    "approval_id": "apr",
    "ask_id": "qst",
    "auditor_id": "aud",
    "device_id": "dev",
    "harness_id": "hrn",
    "run_id": "run",
    "token_id": "tok",
}


@frozen
class Reply:
    body: str | bytes | AsyncIterator[str]
    status: int = 200
    content_type: str = "application/json"
    headers: dict[str, str] | None = None


def reply(fields: dict[str, Any], status: int = 200) -> Reply:
    return Reply(dumps(fields), status)


Handler = Callable[..., Awaitable[Reply]]


@frozen
class Route:
    """The handler gets the call, the path's parameters, and `query` and `body` if it has them.

    `callers` is None for a route that anyone may call. `body` may be `Event`, meaning any event,
    or one event class, meaning its fields; the handler then reads the body itself.
    """

    method: str
    path: str
    handler: Handler
    callers: frozenset[str] | None
    answer: type | str  # An attrs class, or the media type of an answer that is not one object.
    statuses: tuple[int, ...]
    query: type | None
    body: type | None
    name: str = field(init=False)

    @name.default
    def _name(self) -> str:
        return f"{self.method} {self.path}"


def all_routes() -> list[Route]:
    names = (f"{routes.__name__}.{module.name}" for module in iter_modules(routes.__path__))
    values = (value for name in names for value in vars(import_module(name)).values())
    return list(dict.fromkeys(value for value in values if isinstance(value, Route)))


def route(
    method: str,
    path: str,
    callers: frozenset[str] | None,
    answer: type | str,
    *,
    statuses: tuple[int, ...] = (200,),
    query: type | None = None,
    body: type | None = None,
) -> Callable[[Handler], Route]:
    return lambda handler: Route(method, path, handler, callers, answer, statuses, query, body)
