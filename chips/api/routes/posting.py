"""Posting an event. Every route that takes one ends in `post`."""

from collections.abc import Collection
from decimal import Decimal
from functools import partial
from typing import Any

import trio
from attrs import evolve, frozen

from chips.api.request import Request
from chips.api.routes.asks import posted
from chips.api.routes.spaces import require_own_id
from chips.api.secrets import read_back
from chips.api.shapes import CREATED, Receipt, Timeout, receipt
from chips.api.table import Reply, route
from chips.core.access import is_member, live_harness
from chips.core.admission.prepared import Prepared
from chips.core.catalog import EVENT_TYPES, event_class
from chips.core.draft import Draft
from chips.core.events import asks
from chips.core.events.base import Event
from chips.core.events.senders import EITHER, PERSON
from chips.core.log import Actor, Entry
from chips.core.masking.judging import run_as_programs
from chips.core.masking.masks import Secrets
from chips.core.records.asks import Ask, ask_class
from chips.core.records.runs import Run, RunState, Steer
from chips.core.refusals import Forbidden, InvalidEvent
from chips.core.schema import to_json
from chips.core.submit import submit

_IN_A_THREAD_OVER_BYTES = 16 * 1024

_Landed = tuple[Entry, bool, Ask | None, Run | None]


@frozen(kw_only=True)
class PostQuery:
    """`wait`, on an ask, also waits that many seconds for its answer."""

    wait: Timeout = Decimal(0)


@frozen(kw_only=True)
class Posted(Receipt):
    """An event about an ask also gives that ask as it stands, less its action and preview.

    `run_state` and `steers` are the run's when the event landed.
    """

    approval_id: str | None = None
    ask_id: str | None = None
    resolution: asks.Resolution | None = None
    reason: str | None = None
    run_state: RunState | None = None
    steers: tuple[Steer, ...] | None = None


_posts = partial(route, "POST", answer=Posted, statuses=CREATED)


@_posts("/v1/events", EITHER, query=PostQuery, body=Event)
async def post_event(request: Request, query: PostQuery) -> Reply:
    """Post an event."""
    return await post(request, query.wait)


@_posts("/v1/runs/<run_id>/events", EITHER, query=PostQuery, body=Event)
async def post_to_run(request: Request, run_id: str, query: PostQuery) -> Reply:
    """Post an event to a run."""
    return await post(request, query.wait, run_id=run_id)


@_posts("/v1/harnesses/<harness_id>/events", EITHER, query=PostQuery, body=Event)
async def post_as_harness(request: Request, harness_id: str, query: PostQuery) -> Reply:
    """Post an event. A harness names only its own id."""
    require_own_id(request, harness_id)
    if request.actor.kind == "person":
        await request.do(lambda draft: live_harness(draft, harness_id))
    return await post(request, query.wait)


@_posts("/v1/approvals/<approval_id>/decision", PERSON, body=asks.ApprovalResolved)
async def decide(request: Request, approval_id: str) -> Reply:
    """Answer an approval."""
    return await post(request, 0, type=asks.ApprovalResolved.type, approval_id=approval_id)


@_posts("/v1/questions/<ask_id>/answer", PERSON, body=asks.QuestionAnswered)
async def answer(request: Request, ask_id: str) -> Reply:
    """Answer a question."""
    return await post(request, 0, type=asks.QuestionAnswered.type, ask_id=ask_id)


async def post(request: Request, wait: Decimal | int, **from_route: str) -> Reply:
    async with request.turn():
        entry, is_repeat, ask, run = await _submit(request, from_route)
    await request.node.preparer.after(entry)
    if wait and isinstance(entry.event, asks.ApprovalRequest):
        # It may be parked for days, and must not hold a large action all that time.
        request.raw_body = b""
        entry = evolve(entry, event=asks.ApprovalEvent(approval_id=entry.event.approval_id))
    fields = await posted(request, ask, wait) if ask else {}
    if run:
        fields |= {"run_state": run.state, "steers": [to_json(steer) for steer in run.steers]}
    answer = receipt(request, entry, is_repeat, fields)
    return await read_back(request, ask, answer) if ask else answer


async def _submit(request: Request, from_route: dict[str, str]) -> _Landed:
    sent = _read_event(request, from_route)
    event, secrets, prepared = await _prepare(request, sent)
    if programs := run_as_programs(prepared.reading):
        event, secrets, prepared = await _prepare(request, sent, in_clear=programs)
    return await request.do(partial(_land, request.actor, event, prepared, secrets))


async def _prepare(
    request: Request, sent: Event, in_clear: Collection[str] = ()
) -> tuple[Event, Secrets, Prepared]:
    node, sender, size = request.node, request.actor, len(request.raw_body)
    trusted = sender.kind == "person"
    mask = partial(node.vault.masker.mask, sent, sender.id, trusted=trusted, in_clear=in_clear)
    event, secrets = (
        await trio.to_thread.run_sync(mask) if size > _IN_A_THREAD_OVER_BYTES else mask()
    )
    return event, secrets, await node.preparer.of_event(event, sender.id, size, secrets)


def _land(
    sender: Actor, event: Event, prepared: Prepared, secrets: Secrets, draft: Draft
) -> _Landed:
    """Submit the event. Also gives the ask that it is about, and that ask's run."""
    entry, is_repeat = submit(draft, sender, event, prepared, secrets)
    landed = entry.event
    if not isinstance(landed, asks.AskEvent):
        return entry, is_repeat, None, None
    ask = draft.get(ask_class(landed.ask_id), landed.ask_id)
    # A repeat is answered even after its sender has left the space, but tells nothing new.
    if not is_member(draft, sender, ask.space_id):
        return entry, is_repeat, None, None
    return entry, is_repeat, ask, draft.get(Run, ask.run_id) if ask.run_id else None


def _read_event(request: Request, from_route: dict[str, str]) -> Event:
    fields = request.fields()
    for name, value in from_route.items():
        sent = fields.get(name)
        if sent is not None and str(sent).lower() != value.lower():
            raise InvalidEvent.at(name, f"must be the route's, {value}")
        fields[name] = value
    type_ = fields.pop("type", None)
    if isinstance(type_, str) and type_ not in EVENT_TYPES:  # The refusal will quote it.
        type_, _ = request.node.vault.masker.mask(type_[:1000], request.actor.id, trusted=True)
    cls = event_class(type_, request.actor.kind)
    _require_own_name(fields.pop("actor", None), request.actor)
    return request.parse(cls, fields)


def _require_own_name(named: Any, sender: Actor) -> None:
    if named is not None and not (
        isinstance(named, dict)
        and str(named.get("id", sender.id)).lower() == sender.id.lower()
        and named.get("kind", sender.kind) == sender.kind
    ):
        raise Forbidden("actor can only name the sender. Leave it out: Chips sets it.")
