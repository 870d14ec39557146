"""The API's description of itself."""

from functools import cache

from chips.api.openapi import document
from chips.api.request import Request
from chips.api.table import Reply, all_routes, route
from chips.core.wire import dumps


@cache
def _text() -> str:
    return dumps(document(all_routes()))


@route("GET", "/openapi.json", None, "application/json")
async def openapi(request: Request) -> Reply:
    """This document."""
    return Reply(_text())
