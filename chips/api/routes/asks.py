"""Reading, listing and waiting for approvals and questions."""

from collections.abc import Awaitable
from decimal import Decimal
from typing import Any, Literal

from attrs import frozen

from chips.api.request import Request
from chips.api.routes.spaces import scope_of
from chips.api.shapes import MAX_PAGE, Listing, WaitQuery, WorkQuery, listing
from chips.api.table import Reply, reply, route
from chips.core.access import readable
from chips.core.draft import Draft
from chips.core.events.senders import EITHER
from chips.core.fields import RunId
from chips.core.records.asks import Approval, Ask, Question, ask_class
from chips.core.schema import to_json
from chips.live.waits import AskView


@frozen(kw_only=True)
class AskQuery(WorkQuery):
    """`for_people=true` leaves out what policy decided on the spot. `q` searches the text."""

    state: Literal["pending", "resolved"] | None = None
    run_id: RunId | None = None
    for_people: bool | None = None


@frozen(kw_only=True)
class Approvals(Listing):
    approvals: tuple[Approval, ...]


@frozen(kw_only=True)
class Questions(Listing):
    questions: tuple[Question, ...]


async def _look(request: Request, ask_id: str) -> AskView:
    def look(draft: Draft) -> AskView:
        ask = readable(draft, request.actor, ask_class(ask_id), ask_id)
        return AskView(request.caller, ask, draft.head.seq)

    return await request.do(look)


def wait_for(request: Request, ask_id: str, timeout: Decimal | int) -> Awaitable[AskView]:
    return request.wait(AskView.topics(ask_id), lambda: _look(request, ask_id), timeout)


async def posted(request: Request, ask: Ask, wait: Decimal | int) -> dict[str, Any]:
    """What the answer to an event says of the ask that it is about."""
    if wait and ask.state == "pending":
        ask = (await wait_for(request, ask.record_id, wait)).ask
    fields = to_json(ask)
    fields.pop("action", None)
    fields.pop("preview", None)
    return fields


def _shown(view: AskView) -> Reply:
    return reply(to_json(view.ask))


@route("GET", "/v1/approvals/<approval_id>", EITHER, Approval)
async def get_approval(request: Request, approval_id: str) -> Reply:
    """An approval, whole."""
    return _shown(await _look(request, approval_id))


@route("GET", "/v1/approvals/<approval_id>/wait", EITHER, Approval, query=WaitQuery)
async def wait_for_approval(request: Request, approval_id: str, query: WaitQuery) -> Reply:
    """Block until an approval is answered. At the timeout, return it as it stands."""
    return _shown(await wait_for(request, approval_id, query.timeout))


@route("GET", "/v1/questions/<ask_id>", EITHER, Question)
async def get_question(request: Request, ask_id: str) -> Reply:
    """A question, whole."""
    return _shown(await _look(request, ask_id))


@route("GET", "/v1/questions/<ask_id>/wait", EITHER, Question, query=WaitQuery)
async def wait_for_question(request: Request, ask_id: str, query: WaitQuery) -> Reply:
    """Block until a question is answered. At the timeout, return it as it stands."""
    return _shown(await wait_for(request, ask_id, query.timeout))


@route("GET", "/v1/approvals", EITHER, Approvals, query=AskQuery)
async def list_approvals(request: Request, query: AskQuery) -> Reply:
    """Approvals, newest first. One over 8 KB is abridged and has `truncated: true`."""
    return await _list(request, "approvals", Approval, query)


@route("GET", "/v1/questions", EITHER, Questions, query=AskQuery)
async def list_questions(request: Request, query: AskQuery) -> Reply:
    """Questions, newest first. One over 8 KB is abridged and has `truncated: true`."""
    return await _list(request, "questions", Question, query)


async def _list(request: Request, name: str, kind: type[Ask], query: AskQuery) -> Reply:
    scope = await scope_of(request, query.space_id, query.run_id)
    page = await request.node.lists.work(
        kind,
        scope.space_ids,
        limit=min(query.limit, MAX_PAGE),
        before=query.cursor,
        states=[query.state] if query.state else None,
        run_id=query.run_id,
        harness_id=query.harness_id,
        for_people=query.for_people,
        text=query.q,
    )
    return listing(name, page, scope.head_seq)
