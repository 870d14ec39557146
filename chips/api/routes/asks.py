"""Reading, listing and waiting for approvals and questions."""

from collections.abc import Awaitable
from decimal import Decimal
from typing import Literal

from attrs import frozen

from chips.api.call import Call
from chips.api.routes.spaces import scope_of
from chips.api.shapes import MAX_PAGE, Listing, WaitQuery, WorkQuery, listing
from chips.api.table import Reply, reply, route
from chips.core.access import readable
from chips.core.draft import Draft
from chips.core.events.catalog import EITHER
from chips.core.fields import RunId
from chips.core.records import Approval, Ask, Question, ask_class
from chips.core.schema import to_json
from chips.live.waits import AskSight, wait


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


async def _look(call: Call, ask_id: str) -> AskSight:
    def look(draft: Draft) -> AskSight:
        ask = readable(draft, call.actor, ask_class(ask_id), ask_id)
        return AskSight(call.caller, ask, draft.head.seq)

    return await call.do(look)


def wait_for(call: Call, ask_id: str, timeout: Decimal | int) -> Awaitable[AskSight]:
    topics = AskSight.topics(ask_id)
    return wait(call.node.fanout, topics, lambda: _look(call, ask_id), float(timeout))


def _shown(sight: AskSight) -> Reply:
    return reply(to_json(sight.ask))


@route("GET", "/v1/approvals/<approval_id>", EITHER, Approval)
async def get_approval(call: Call, approval_id: str) -> Reply:
    """An approval, whole."""
    return _shown(await _look(call, approval_id))


@route("GET", "/v1/approvals/<approval_id>/wait", EITHER, Approval, query=WaitQuery)
async def wait_for_approval(call: Call, approval_id: str, query: WaitQuery) -> Reply:
    """Block until an approval is answered. At the timeout, return it as it stands."""
    return _shown(await wait_for(call, approval_id, query.timeout))


@route("GET", "/v1/questions/<ask_id>", EITHER, Question)
async def get_question(call: Call, ask_id: str) -> Reply:
    """A question, whole."""
    return _shown(await _look(call, ask_id))


@route("GET", "/v1/questions/<ask_id>/wait", EITHER, Question, query=WaitQuery)
async def wait_for_question(call: Call, ask_id: str, query: WaitQuery) -> Reply:
    """Block until a question is answered. At the timeout, return it as it stands."""
    return _shown(await wait_for(call, ask_id, query.timeout))


@route("GET", "/v1/approvals", EITHER, Approvals, query=AskQuery)
async def list_approvals(call: Call, query: AskQuery) -> Reply:
    """Approvals, newest first. One over 8 KB is abridged and has `truncated: true`."""
    return await _list(call, "approvals", Approval, query)


@route("GET", "/v1/questions", EITHER, Questions, query=AskQuery)
async def list_questions(call: Call, query: AskQuery) -> Reply:
    """Questions, newest first. One over 8 KB is abridged and has `truncated: true`."""
    return await _list(call, "questions", Question, query)


async def _list(call: Call, name: str, kind: type[Ask], query: AskQuery) -> Reply:
    scope = await scope_of(call, query.space_id, query.run_id)
    page = await call.node.lists.work(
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
