"""Exporting and verifying the whole log."""

from collections.abc import AsyncIterator
from contextlib import aclosing

from attrs import frozen

from chips.api.request import Request
from chips.api.table import Reply, route
from chips.core.access import require_admin
from chips.core.draft import Draft
from chips.core.events.senders import PERSON
from chips.core.fields import Count
from chips.core.refusals import InvalidEvent
from chips.core.schema import to_json
from chips.core.wire import dumps
from chips.store import audit

JSON_LINES = "application/x-ndjson"


@frozen(kw_only=True)
class ExportQuery:
    since: Count = 0


@frozen(kw_only=True)
class VerifyQuery:
    """A head that was kept elsewhere, which the log must still hold."""

    seq: Count | None = None
    hash: str | None = None


async def _as_admin(request: Request) -> int:
    def look(draft: Draft) -> int:
        require_admin(draft, request.actor, "export or verify the whole log")
        return draft.head.seq

    return await request.do(look)


@route("GET", "/v1/audit/export", PERSON, JSON_LINES, query=ExportQuery)
async def export(request: Request, query: ExportQuery) -> Reply:
    """Every event up to X-Chips-Head-Seq, one a line, each with its `digest` and `hash`."""
    head_seq = await _as_admin(request)

    async def lines() -> AsyncIterator[str]:
        async with aclosing(audit.export(request.node.database, query.since, head_seq)) as pages:
            async for page in pages:
                await _as_admin(request)
                yield page

    return Reply(lines(), content_type=JSON_LINES, headers={"X-Chips-Head-Seq": str(head_seq)})


@route("GET", "/v1/audit/verify", PERSON, JSON_LINES, query=VerifyQuery)
async def verify(request: Request, query: VerifyQuery) -> Reply:
    """Check the hash chain and replay the log. Lines give progress, and the last the finding."""
    await _as_admin(request)
    if (query.seq is None) != (query.hash is None):
        raise InvalidEvent.at("hash", "and seq go together")
    kept = (query.seq, query.hash.lower()) if query.seq and query.hash else None

    async def lines() -> AsyncIterator[str]:
        async with aclosing(audit.verify(request.node.database, kept)) as steps:
            async for step in steps:
                yield dumps(to_json(step)) + "\n"

    return Reply(lines(), content_type=JSON_LINES)
