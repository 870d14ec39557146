"""Erasing text from the log, and how long the log keeps it."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from datetime import timedelta

from attrs import frozen

from chips.api.request import Request
from chips.api.routes.audit import JSON_LINES
from chips.api.table import Reply, reply, route
from chips.core.access import require_admin
from chips.core.chain import Broken
from chips.core.events.erasure import Days, Purpose
from chips.core.events.senders import PERSON
from chips.core.masking.erasers import SHORTEST_TEXT, Dropping, Eraser, Redaction
from chips.core.records.retention import Retention
from chips.core.refusals import Conflict, InvalidEvent, Refusal
from chips.core.schema import to_json
from chips.core.wire import dumps
from chips.store import erasing
from chips.store.bridge import BadDatabase


@frozen(kw_only=True)
class Erasure:
    """Give `texts`, `scan` or both to mask secrets, or `older_than_days` to drop old text."""

    closed = True
    texts: tuple[str, ...] = ()
    scan: bool = False
    older_than_days: Days | None = None
    dry_run: bool = False


@frozen(kw_only=True)
class RetentionShown:
    shows_nulls = True
    days: int | None


@route("GET", "/v1/retention", PERSON, RetentionShown)
async def get_retention(request: Request) -> Reply:
    """After how many days text is dropped, if ever. The event `retention.set` changes it."""
    retention = await request.do(lambda draft: draft.find(Retention, Retention.ID))
    return reply({"days": retention.days if retention else None})


@route("POST", "/v1/audit/erasures", PERSON, JSON_LINES, body=Erasure)
async def erase(request: Request, body: Erasure) -> Reply:
    """Erase text for good. Lines give progress, and the last has `count` or an `error`.

    It needs no idempotency key: sent again, it finds nothing left to erase.
    """
    node = request.node

    async def as_admin() -> None:
        await request.do(lambda draft: require_admin(draft, request.actor, "erase from the log"))

    await as_admin()
    eraser, purpose = await _eraser_for(request, body)

    async def lines() -> AsyncIterator[str]:
        steps = (
            erasing.survey(node.database, eraser)
            if body.dry_run
            else erasing.erase(node.database, eraser, purpose, request.actor, node.settings.clock)
        )
        try:
            async with aclosing(steps):
                async for step in steps:
                    yield dumps(to_json(step)) + "\n"
        except (Broken, BadDatabase) as error:
            yield _error_line(Conflict(f"The log does not hold, so nothing was erased. {error}"))
        except Refusal as refusal:
            yield _error_line(refusal)

    return Reply(lines(), content_type=JSON_LINES)


async def _eraser_for(request: Request, body: Erasure) -> tuple[Eraser, Purpose]:
    node = request.node
    if bool(body.older_than_days) == bool(body.texts or body.scan):
        raise InvalidEvent("Give `texts` or `scan`, or else `older_than_days`.")
    if body.older_than_days:
        before = node.settings.clock() - timedelta(days=body.older_than_days)
        return Dropping(before, await erasing.open_asks(node.database)), "retention"
    for index, text in enumerate(body.texts):
        if len(text.strip()) < SHORTEST_TEXT:
            problem = (
                f"must be at least {SHORTEST_TEXT} characters, or it would erase other text too"
            )
            raise InvalidEvent.at(f"texts[{index}]", problem)
    return Redaction(node.vault.masker, body.texts, body.scan), "redaction"


def _error_line(refusal: Refusal) -> str:
    return dumps({"error": {"code": refusal.code, "message": refusal.message}}) + "\n"
