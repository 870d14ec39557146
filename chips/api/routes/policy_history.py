"""What past asks say of policy: rules worth adding, and what a change would have done."""

from collections.abc import Sequence
from operator import methodcaller
from typing import Any, Literal

import trio
from attrs import evolve, frozen

from chips.api.request import Request
from chips.api.routes.harnesses import one_profile
from chips.api.table import Reply, reply, route
from chips.core import policy, wire
from chips.core.access import require_member
from chips.core.actions import Decision, Policy, Rule
from chips.core.admission.judging import read, situation
from chips.core.admission.policies import set_policy, set_workspace_policy
from chips.core.admission.prepared import Prepared
from chips.core.catalog import project
from chips.core.draft import Draft
from chips.core.events.senders import PERSON
from chips.core.events.workspace import PolicyUpdated, WorkspacePolicy
from chips.core.fields import HarnessId, SpaceId
from chips.core.log import Actor
from chips.core.masking.erasers import DROPPED
from chips.core.masking.masks import NO_SECRETS, masks_in
from chips.core.policy import Situation, describe
from chips.core.policy.learning import Past, suggest
from chips.core.records.asks import Approval
from chips.core.refusals import InvalidEvent
from chips.core.schema import from_json, to_json

MOST_PAST_ASKS = 2000
MOST_CHANGES_LISTED = 100
_MOST_BYTES_RESTORED = 16 * 1024 * 1024
_PAGE = 200


@frozen(kw_only=True)
class HistoryQuery:
    harness_id: HarnessId
    space_id: SpaceId | None = None


@frozen(kw_only=True)
class Suggestion:
    """`saves` counts the approved cards that the rule spares, beyond the suggestions before it."""

    rule: Rule
    words: str
    saves: int


@frozen(kw_only=True)
class Suggestions:
    """`cards` is how many past cards were looked at."""

    suggestions: tuple[Suggestion, ...]
    cards: int


@frozen(kw_only=True)
class ReplayRequest:
    """A harness's `policy`, its policy in `space_id`, or a `workspace_policy`, as it might be."""

    harness_id: HarnessId | None = None
    space_id: SpaceId | None = None
    policy: Policy | None = None
    workspace_policy: WorkspacePolicy | None = None


@frozen(kw_only=True)
class ReplayedAsk:
    """A past ask that would go otherwise. `answer` is what a person said to it."""

    approval_id: str
    headline: str
    today: Decision
    proposed: Decision
    answer: Literal["yes", "no"] | None


@frozen(kw_only=True)
class Replay:
    """`allows_denied` counts the asks that a person denied or edited, and that would now pass.

    Those come first among `changes`, which lists at most 100 of the `changed`.
    """

    asks: int
    cards_today: int
    cards_proposed: int
    changed: int
    allows_denied: int
    changes: tuple[ReplayedAsk, ...]


@route("GET", "/v1/policy/suggestions", PERSON, Suggestions, query=HistoryQuery)
async def suggestions(request: Request, query: HistoryQuery) -> Reply:
    """The few rules that would have saved the most approved cards, and allowed no denied one."""
    await one_profile(request, query.harness_id)
    asks = await past_asks(request, query.harness_id, query.space_id, for_people=True)
    asks = _still_kept(asks)
    situations = await request.do(lambda draft: _situations(draft, asks))

    def work() -> Suggestions:
        history = [_past(request, ask, situations) for ask in asks]
        found = (
            Suggestion(rule=rule, words=describe(rule), saves=saves)
            for rule, saves in suggest(history)
            if not masks_in(rule)
        )
        return Suggestions(suggestions=tuple(found), cards=len(asks))

    return reply(to_json(await trio.to_thread.run_sync(work)))


@route("POST", "/v1/policy/replay", PERSON, Replay, body=ReplayRequest)
async def replay(request: Request, body: ReplayRequest) -> Reply:
    """How the latest asks in the caller's spaces would go under another policy."""
    asks = _still_kept(await past_asks(request, body.harness_id, body.space_id))

    def look(draft: Draft) -> tuple[Situations, Situations]:
        trial = _as_proposed(draft, request.actor, body)
        return _situations(draft, asks), _situations(trial, asks)

    today, proposed = await request.do(look)

    def work() -> Replay:
        cards_today = cards_proposed = 0
        changes = []
        for ask in asks:
            past = _past(request, ask, today)
            before, after = (
                policy.judge(past.reading, _meeting(ask, each)).decision
                for each in (today, proposed)
            )
            cards_today += before == "ask"
            cards_proposed += after == "ask"
            if before != after:
                changes.append(
                    ReplayedAsk(
                        approval_id=ask.approval_id,
                        headline=ask.headline,
                        today=before,
                        proposed=after,
                        answer=past.answer,
                    )
                )
        changes.sort(key=_allows_denied, reverse=True)
        return Replay(
            asks=len(asks),
            cards_today=cards_today,
            cards_proposed=cards_proposed,
            changed=len(changes),
            allows_denied=sum(map(_allows_denied, changes)),
            changes=tuple(changes[:MOST_CHANGES_LISTED]),
        )

    return reply(to_json(await trio.to_thread.run_sync(work)))


def _allows_denied(change: ReplayedAsk) -> bool:
    return (change.proposed, change.answer) == ("allow", "no")


async def past_asks(
    request: Request,
    harness_id: str | None,
    space_id: str | None,
    most: int = MOST_PAST_ASKS,
    for_people: bool | None = None,
) -> list[Approval]:
    """Newest first, from the caller's spaces.

    Large ones are read from the log while there is room, denied ones first, and the rest left out.
    """
    lists = request.node.lists
    spaces = [each for each in await lists.space_ids(request.actor.id) if space_id in (None, each)]
    listed: list[dict[str, Any]] = []
    before = None
    for _ in range(0, most, _PAGE):
        page = await lists.work(
            Approval,
            spaces,
            limit=min(most, _PAGE),
            before=before,
            states=None,
            run_id=None,
            harness_id=harness_id,
            for_people=for_people,
            text=None,
        )
        listed += map(wire.loads, page.bodies)
        if (before := page.next_cursor) is None:
            break
    asks: dict[str, Approval] = {}
    room = _MOST_BYTES_RESTORED
    for fields in sorted(listed, key=lambda fields: fields.get("resolution") != "denied"):
        if not fields.get("truncated"):
            asks[fields["approval_id"]] = from_json(Approval, fields)
        elif room > 0:
            stored = await request.do(methodcaller("get", Approval, fields["approval_id"]))
            asks[stored.approval_id] = ask = await request.node.preparer.whole(stored)
            room -= len(wire.dumps(to_json(ask)))
    return [asks[fields["approval_id"]] for fields in listed if fields["approval_id"] in asks]


def _still_kept(asks: list[Approval]) -> list[Approval]:
    return [ask for ask in asks if ask.action.input != DROPPED]


Situations = dict[tuple[str, str], Situation]


def _situations(draft: Draft, asks: Sequence[Approval]) -> Situations:
    """For each harness and space. A spent budget says nothing of a rule, so it is left out."""
    places = {(ask.harness_id, ask.space_id) for ask in asks}
    return {place: evolve(situation(draft, *place), over_budget=False) for place in places}


def _as_proposed(draft: Draft, sender: Actor, proposal: ReplayRequest) -> Draft:
    """A draft that is never committed, in which the change was admitted as a real one would be."""
    trial = Draft(lambda key: draft.find(*key), project, draft.head, draft.now)
    if proposal.workspace_policy and not (proposal.policy or proposal.harness_id):
        set_workspace_policy(trial, sender, None, proposal.workspace_policy)
    elif proposal.policy and proposal.harness_id and not proposal.workspace_policy:
        if proposal.space_id:
            require_member(trial, sender, proposal.space_id)
        change = PolicyUpdated(
            harness_id=proposal.harness_id, space_id=proposal.space_id, policy=proposal.policy
        )
        set_policy(trial, sender, change, Prepared())
    else:
        raise InvalidEvent("Give `harness_id` and `policy`, or else `workspace_policy`.")
    return trial


def _meeting(ask: Approval, situations: Situations) -> Situation:
    usual = situations[ask.harness_id, ask.space_id]
    return evolve(usual, needs_person=ask.needs_person, person_only=ask.person_only)


def _past(request: Request, ask: Approval, situations: Situations) -> Past:
    answer: Literal["yes", "no"] | None = None
    if ask.decided_by == "person" or (ask.decided_by == "harness" and ask.resolution != "denied"):
        answer = "yes" if ask.resolution == "approved" else "no"
    reading = read(ask, NO_SECRETS, request.node.guarded_paths)
    return Past(reading=reading, situation=_meeting(ask, situations), answer=answer)
