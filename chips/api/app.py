"""The Quart application. Every route goes through `_answer`, every refusal through `_refuse`."""

import logging
from collections.abc import Awaitable, Callable
from random import getrandbits
from time import perf_counter
from typing import Any

import quart
from quart import Response
from quart.sessions import NullSession, SessionInterface
from quart_trio import QuartTrio
from werkzeug.exceptions import HTTPException

from chips.api.node import Node
from chips.api.request import Request
from chips.api.shapes import Keyed
from chips.api.table import ID_PREFIXES, Reply, Route, all_routes
from chips.app.pages import blueprint
from chips.core.events.base import Event
from chips.core.ids import read_id
from chips.core.refusals import Forbidden, NotFound, Refusal
from chips.core.text import one_line
from chips.core.wire import MAX_BODY_BYTES, dumps

logger = logging.getLogger("chips")

_FRAMEWORK_REFUSALS = {
    404: ("not_found", "There is no such route. /openapi.json lists them."),
    405: ("method_not_allowed", "This route does not take that method."),
    408: ("invalid_frame", "The body did not arrive in time."),
    413: ("too_large", f"The body is over {MAX_BODY_BYTES // 2**20} MiB."),
}


class _NoSessions(SessionInterface):
    """Chips sets no cookie, and Quart would otherwise make an empty session for each request."""

    _none = NullSession()

    async def open_session(self, app: Any, request: Any) -> NullSession:
        return self._none


def create_app(node: Node) -> QuartTrio:
    app = QuartTrio("chips", static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=MAX_BODY_BYTES, RESPONSE_TIMEOUT=None)
    # A redirect would lose a POST's body, so a stray slash is matched as it is.
    app.url_map.merge_slashes = app.url_map.strict_slashes = False
    app.session_interface = _NoSessions()  # type: ignore[assignment]
    app.register_blueprint(blueprint)
    for route in all_routes():
        name = f"{route.method} {route.path}"
        app.add_url_rule(
            route.path, name.replace(".", "_"), _view(node, route, name), methods=[route.method]
        )

    @app.errorhandler(Exception)
    async def refuse(error: Exception) -> Response:
        request_id = _new_request_id()
        return _respond(_refuse(error, request_id), request_id)

    return app


def _new_request_id() -> str:
    return f"req_{getrandbits(64):016x}"


def _view(node: Node, route: Route, name: str) -> Callable[..., Awaitable[Response]]:
    async def view(**parameters: str) -> Response:
        started, request_id = perf_counter(), _new_request_id()
        request = Request(node, quart.request._get_current_object())  # type: ignore[attr-defined]
        try:
            answer = await _answer(route, request, parameters)
        except Exception as error:
            answer = _refuse(error, request_id)
        seconds = perf_counter() - started
        node.metrics.count(name, answer.status, seconds)
        # The route's pattern, never its path, query, headers or body: those may hold secrets.
        level = logging.INFO if answer.status >= 400 else logging.DEBUG
        logger.log(level, "%s %s %d %.1f ms", request_id, name, answer.status, seconds * 1000)
        return _respond(answer, request_id)

    return view


async def _answer(route: Route, request: Request, parameters: dict[str, str]) -> Reply:
    if route.callers is None:
        await request.receive()
        return await route.handler(request, **_arguments(route, request, parameters))
    await request.identify()
    try:
        if request.actor.kind not in route.callers:
            needed = "a person's device key" if "person" in route.callers else "a harness's token"
            raise Forbidden(f"This route takes {needed}.")
        return await route.handler(request, **_arguments(route, request, parameters))
    except Refusal:
        # A revoked caller is told that and nothing else.
        if not request.is_proven:
            await request.prove()
        raise


def _arguments(route: Route, request: Request, parameters: dict[str, str]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for name, text in parameters.items():
        prefix = ID_PREFIXES.get(name)
        arguments[name] = read_id(text, prefix) if prefix else text
        if arguments[name] is None:
            raise NotFound(
                f"{one_line(text, 40)} is no {name}: that is {prefix}_ and 26 Crockford base32"
                " characters, the first 0 to 7."
            )
    if route.query:
        arguments["query"] = request.query(route.query)
    if route.body and not issubclass(route.body, Event):
        arguments["body"] = request.parse(
            route.body, request.fields(may_be_empty=route.body is Keyed)
        )
    return arguments


def _refuse(error: Exception, request_id: str) -> Reply:
    details: dict[str, Any] = {}
    headers = {}
    if isinstance(error, Refusal):
        status, code, message, details = error.status, error.code, error.message, error.details
    elif isinstance(error, HTTPException) and error.code and error.code < 500:
        status = error.code
        code, message = _FRAMEWORK_REFUSALS.get(status, ("invalid_frame", error.name))
        headers = {name: value for name, value in error.get_headers() if name == "Allow"}
    else:
        logger.error("%s failed", request_id, exc_info=error)
        status, code, message = 500, "internal", "Chips failed. Its log has this request's id."
    if status in (429, 503):
        headers["Retry-After"] = str(details.get("retry_after", 1))
    elif status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    envelope = {"error": {"code": code, "message": message, "request_id": request_id, **details}}
    return Reply(dumps(envelope), status, headers=headers)


def _respond(answer: Reply, request_id: str) -> Response:
    headers = {"X-Request-Id": request_id, "Cache-Control": "no-store", **(answer.headers or {})}
    return Response(answer.body, answer.status, headers, content_type=answer.content_type)
