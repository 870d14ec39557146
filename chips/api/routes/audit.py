"""Exporting and verifying the whole log."""

from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from decimal import Decimal

import trio
from attrs import frozen

from chips.api.request import Request
from chips.api.shapes import Timeout
from chips.api.table import Reply, route
from chips.core.access import require_auditor
from chips.core.draft import Draft
from chips.core.events.senders import AUDITOR, PERSON
from chips.core.fields import Count
from chips.core.refusals import Conflict, InvalidEvent
from chips.core.schema import to_json
from chips.core.wire import dumps
from chips.live.fanout import EVERYTHING
from chips.store import audit
from chips.store.bridge import Database

JSON_LINES = "application/x-ndjson"
LONGEST_WAIT_SECONDS = 60


@frozen(kw_only=True)
class ExportQuery:
    """`timeout` waits for an event after `since`, for a minute at most.

    With `hash`, the export is refused unless the event at `since` has it.
    """

    since: Count = 0
    hash: str | None = None
    timeout: Timeout = Decimal(0)


@frozen(kw_only=True)
class VerifyQuery:
    """A head that was kept elsewhere, which the log must still hold."""

    seq: Count | None = None
    hash: str | None = None


async def _as_auditor(request: Request) -> int:
    def look(draft: Draft) -> int:
        require_auditor(draft, request.actor)
        return draft.head.seq

    return await request.do(look)


async def _head_after(request: Request, query: ExportQuery) -> int:
    node, since, timeout = request.node, query.since, query.timeout
    with node.fanout.subscribe(EVERYTHING, capacity=1) as news:
        head_seq = await _as_auditor(request)
        await _require_same_log(node.database, query)
        if head_seq != since or not timeout:
            return head_seq
        with (
            trio.move_on_after(min(float(timeout), LONGEST_WAIT_SECONDS)),
            suppress(trio.EndOfChannel),
        ):
            await news.receive()
    await _require_same_log(node.database, query)
    return await _as_auditor(request)


async def _require_same_log(database: Database, query: ExportQuery) -> None:
    if query.hash and query.hash.lower() != await audit.hash_at(database, query.since):
        raise Conflict(
            f"Event {query.since} is not the one that you have: this is another log, or it was"
            " restored from a backup. Export it again from the start."
        )


@route("GET", "/v1/audit/export", PERSON | AUDITOR, JSON_LINES, query=ExportQuery)
async def export(request: Request, query: ExportQuery) -> Reply:
    """Every event up to X-Chips-Head-Seq, one a line, each with its `digest` and `hash`."""
    database = request.node.database
    head_seq = await _head_after(request, query)

    async def lines() -> AsyncIterator[str]:
        async with aclosing(audit.export(database, query.since, head_seq)) as pages:
            async for page in pages:
                await _as_auditor(request)
                yield page

    return Reply(lines(), content_type=JSON_LINES, headers={"X-Chips-Head-Seq": str(head_seq)})


@route("GET", "/v1/audit/verify", PERSON | AUDITOR, JSON_LINES, query=VerifyQuery)
async def verify(request: Request, query: VerifyQuery) -> Reply:
    """Check the hash chain and replay the log. Lines give progress, and the last the finding."""
    await _as_auditor(request)
    if (query.seq is None) != (query.hash is None):
        raise InvalidEvent.at("hash", "and seq go together")
    kept = (query.seq, query.hash.lower()) if query.seq and query.hash else None

    async def lines() -> AsyncIterator[str]:
        async with aclosing(audit.verify(request.node.database, kept)) as steps:
            async for step in steps:
                yield dumps(to_json(step)) + "\n"

    return Reply(lines(), content_type=JSON_LINES)
