"""Reading, listing and waiting for approvals and questions."""

from collections.abc import Awaitable, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, Literal

from attrs import frozen

from chips.api.request import Request
from chips.api.routes.spaces import scope_of
from chips.api.secrets import read_back
from chips.api.shapes import MAX_PAGE, Done, Listing, WaitQuery, WorkQuery, done, listing
from chips.api.table import Reply, reply, route
from chips.core.access import is_admin, may_change, readable
from chips.core.admission import closing
from chips.core.admission.standing import run_goes_on
from chips.core.draft import Draft
from chips.core.events.asks import Named
from chips.core.events.senders import EITHER, PERSON
from chips.core.fields import RunId
from chips.core.log import Actor
from chips.core.names import people_labels
from chips.core.presenting.asks import Ending, ending_of
from chips.core.records.asks import Approval, Ask, Question, ask_class
from chips.core.records.workspace import Harness
from chips.core.schema import to_json
from chips.core.wire import dumps, loads
from chips.live.waits import AskView
from chips.store.lists import Page

Fields = dict[str, Any]
Span = Literal["session", "minutes", "always"]


@frozen(kw_only=True)
class AskQuery(WorkQuery):
    """`for_people=true` leaves out what policy decided on the spot. `q` searches the text.

    `order=answered` lists closed asks by when they closed.
    """

    state: Literal["pending", "resolved"] | None = None
    run_id: RunId | None = None
    for_people: bool | None = None
    order: Literal["asked", "answered"] = "asked"


@frozen(kw_only=True)
class DismissQuery:
    reason: str | None = None


@frozen(kw_only=True)
class ShownApproval(Approval):
    """An approval. `spans` say how long this reader's yes could be remembered for.

    While it is pending, `updated_input` is an edit that waits for `quorum` people to agree.
    """

    ending: Ending | None
    requester: Named | None
    waiting_for: tuple[Named, ...]
    may_deny: bool
    spans: tuple[Span, ...]


@frozen(kw_only=True)
class ShownQuestion(Question):
    """A question."""

    ending: Ending | None
    requester: Named | None
    waiting_for: tuple[Named, ...]
    may_deny: bool


@frozen(kw_only=True)
class Approvals(Listing):
    approvals: tuple[ShownApproval, ...]


@frozen(kw_only=True)
class Questions(Listing):
    questions: tuple[ShownQuestion, ...]


def _for_anyone(ask: Fields) -> Fields:
    ending = ending_of(ask) if ask["state"] == "resolved" else None
    ask |= {
        "ending": ending and {"code": ending.code, "words": ending.words},
        "excerpts": (),
        "requester": None,
        "waiting_for": (),
        "may_deny": False,
    }
    if "approval_id" in ask:
        ask["spans"] = ()
    return ask


def _for_person(reader: Actor, asks: Sequence[Fields], draft: Draft) -> list[Fields]:
    """For each ask, the names on its card and what this reader can do with it."""
    labels, admin = people_labels(draft), is_admin(draft, reader)

    def named(person_id: str) -> Fields:
        return {"id": person_id, "name": labels.get(person_id, "Someone")}

    def additions(ask: Fields) -> Fields:
        added: Fields = {"requester": named(ask["requester_id"])}
        if ask["state"] == "pending":
            agreed = {each["id"] for each in ask.get("agreed", ())}
            added["waiting_for"] = [named(each) for each in ask["approvers"] if each not in agreed]
            added["may_deny"] = admin or reader.id in (ask["requester_id"], *ask["approvers"])
            if ask.get("rules") and reader.id in ask["approvers"] and ask["quorum"] == 1:
                added["spans"] = _spans(draft, reader, ask)
        return added

    return list(map(additions, asks))


def _spans(draft: Draft, reader: Actor, approval: Fields) -> list[Span]:
    harness = draft.find(Harness, approval["harness_id"])
    lasting: list[Span] = ["minutes", "always"]
    spans: list[Span] = ["session", *lasting] if run_goes_on(draft, approval["run_id"]) else lasting
    return spans if harness and may_change(draft, reader, harness) else []


async def _as_shown(request: Request, stored: Sequence[Fields]) -> list[Fields]:
    asks = list(map(_for_anyone, stored))
    if asks and request.actor.kind == "person":
        additions = await request.do(partial(_for_person, request.actor, asks))
        asks = [ask | added for ask, added in zip(asks, additions, strict=True)]
    return asks


async def _look(request: Request, ask_id: str) -> AskView:
    def look(draft: Draft) -> AskView:
        ask = readable(draft, request.actor, ask_class(ask_id), ask_id)
        return AskView(request.caller, ask, draft.head.seq)

    return await request.do(look)


def wait_for(request: Request, ask_id: str, timeout: Decimal | int) -> Awaitable[AskView]:
    return request.wait(AskView.topics(ask_id), lambda: _look(request, ask_id), timeout)


async def posted(request: Request, ask: Ask, wait: Decimal | int) -> Fields:
    """What the answer to an event says of the ask that it is about. Its sender has the rest."""
    if wait and ask.state == "pending":
        ask = (await wait_for(request, ask.record_id, wait)).ask
    fields = to_json(await request.node.preparer.whole(ask, after_seq=ask.seq))
    fields.pop("action", None)
    fields.pop("preview", None)
    if ask.state == "pending":
        return (await _as_shown(request, [fields]))[0]
    return _for_anyone(fields)


async def _shown(request: Request, view: AskView) -> Reply:
    [fields] = await _as_shown(request, [to_json(await request.node.preparer.whole(view.ask))])
    return await read_back(request, view.ask, reply(fields))


@route("GET", "/v1/approvals/<approval_id>", EITHER, ShownApproval)
async def get_approval(request: Request, approval_id: str) -> Reply:
    """An approval, whole."""
    return await _shown(request, await _look(request, approval_id))


@route("GET", "/v1/approvals/<approval_id>/wait", EITHER, ShownApproval, query=WaitQuery)
async def wait_for_approval(request: Request, approval_id: str, query: WaitQuery) -> Reply:
    """Block until an approval is answered. At the timeout, return it as it stands."""
    return await _shown(request, await wait_for(request, approval_id, query.timeout))


@route("DELETE", "/v1/approvals/<approval_id>", PERSON, Done, query=DismissQuery)
async def dismiss_approval(request: Request, approval_id: str, query: DismissQuery) -> Reply:
    """Have Chips deny a stuck approval. For its harness's owner and admins, in its space or not."""
    return await _dismiss(request, approval_id, query)


@route("GET", "/v1/questions/<ask_id>", EITHER, ShownQuestion)
async def get_question(request: Request, ask_id: str) -> Reply:
    """A question, whole."""
    return await _shown(request, await _look(request, ask_id))


@route("GET", "/v1/questions/<ask_id>/wait", EITHER, ShownQuestion, query=WaitQuery)
async def wait_for_question(request: Request, ask_id: str, query: WaitQuery) -> Reply:
    """Block until a question is answered. At the timeout, return it as it stands."""
    return await _shown(request, await wait_for(request, ask_id, query.timeout))


@route("DELETE", "/v1/questions/<ask_id>", PERSON, Done, query=DismissQuery)
async def dismiss_question(request: Request, ask_id: str, query: DismissQuery) -> Reply:
    """Have Chips close a stuck question. For its harness's owner and admins, as for approvals."""
    return await _dismiss(request, ask_id, query)


async def _dismiss(request: Request, ask_id: str, query: DismissQuery) -> Reply:
    reason, _ = request.node.vault.masker.mask(query.reason, request.actor.id, trusted=True)
    await request.do(lambda draft: closing.dismiss(draft, request.actor, ask_id, reason))
    return done()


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
        by_answer=query.order == "answered",
    )
    asks = await _as_shown(request, list(map(loads, page.bodies)))
    return listing(name, Page(list(map(dumps, asks)), page.next_cursor), scope.head_seq)
