"""The Quart application.

Quart's own way through a request makes a context, a request object and two tasks, which together
cost more than all of Chips's work. So the application has its own `asgi_http_class`: a route in the
table is matched by Quart's URL map and answered at once, and only the pages go through Quart's
views. Every route goes through `_answer`, and every refusal through `_refuse`.
"""

import logging
from random import getrandbits
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit

from quart import Response
from quart_trio import QuartTrio
from quart_trio.asgi import TrioASGIHTTPConnection
from werkzeug.exceptions import HTTPException

from chips.api.exchange import Exchange
from chips.api.node import Node
from chips.api.request import Request
from chips.api.shapes import Keyed
from chips.api.table import ID_PREFIXES, Reply, Route, all_routes
from chips.app.pages import blueprint
from chips.core.events.base import Event
from chips.core.ids import read_id
from chips.core.refusals import Forbidden, NotFound, Refusal
from chips.core.text import one_line
from chips.core.wire import dumps
from chips.live.waits import HungUp

logger = logging.getLogger("chips")

_FRAMEWORK_REFUSALS = {
    404: ("not_found", "There is no such route. /openapi.json lists them."),
    405: ("method_not_allowed", "This route does not take that method."),
}


class _Connection(TrioASGIHTTPConnection):
    app: "App"

    async def __call__(self, receive: Any, send: Any) -> None:
        started, request_id = perf_counter(), f"req_{getrandbits(64):016x}"
        exchange = Exchange(self.scope, receive, send)
        route, parameters = self.app.match(self.scope["method"], self.scope["path"])
        try:
            if route:
                answer = await _answer(route, Request(self.app.node, exchange), parameters)
            else:
                answer = await self._page(exchange, send)
        except HungUp:
            return
        except Exception as error:
            answer = _refuse(error, request_id)
        if route:
            _count(self.app.node, route, answer.status, request_id, perf_counter() - started)
        try:
            await exchange.reply(answer, request_id)
        except (HungUp, Refusal):
            return  # A stream that is left unfinished tells its reader so.

    async def _page(self, exchange: Exchange, send: Any) -> Reply:
        request = self._create_request_from_scope(send)
        async with self.app.request_context(request) as context:
            if not request.routing_exception:
                request.body.set_result(await exchange.body())
            view_result = await self.app.dispatch_request(context)
            response = await self.app.finalize_request(view_result, context)
        assert isinstance(response, Response)
        body = await response.get_data(as_text=False)
        return Reply(body, response.status_code, headers=dict(response.headers))


class App(QuartTrio):
    asgi_http_class = _Connection

    def __init__(self, node: Node) -> None:
        super().__init__("chips", static_folder=None)
        self.node = node
        # A redirect would lose a POST's body, so a stray slash is matched as it is.
        self.url_map.merge_slashes = self.url_map.strict_slashes = False
        self.register_blueprint(blueprint)
        self._routes = {route.name: route for route in all_routes()}
        for name, route in self._routes.items():
            self.add_url_rule(route.path, name, methods=[route.method])
        self._urls = self.url_map.bind("")

    def match(self, method: str, target: str) -> tuple[Route | None, Any]:
        """The route and its parameters, or None for whatever Quart answers itself."""
        try:
            path = target if target[0] == "/" else urlsplit(target).path
            name, parameters = self._urls.match(path, method)
        except (HTTPException, ValueError):
            return None, None
        return None if method == "OPTIONS" else self._routes.get(name), parameters


def _count(node: Node, route: Route, status: int, request_id: str, seconds: float) -> None:
    node.metrics.count(route.name, status, seconds)
    # The route's pattern, never its path, query, headers or body: those may hold secrets.
    level = logging.INFO if status >= 400 else logging.DEBUG
    logger.log(level, "%s %s %d %.1f ms", request_id, route.name, status, seconds * 1000)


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
        body = request.parse(route.body, request.fields(may_be_empty=route.body is Keyed))
        arguments["body"] = request.node.vault.masker.mask_names(body)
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
