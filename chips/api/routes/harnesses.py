"""Harnesses, their tokens and their policy."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from attrs import asdict, frozen

from chips.api.request import Request
from chips.api.routes.runs import OPEN
from chips.api.shapes import (
    CREATED,
    MAX_PAGE,
    Done,
    Keyed,
    Listing,
    Receipt,
    done,
    receipt,
    whole_list,
)
from chips.api.table import Reply, reply, route
from chips.core.access import governed_harness, governs, is_member
from chips.core.actions import Level
from chips.core.admission import harnesses
from chips.core.draft import Draft
from chips.core.events.senders import EITHER, PERSON
from chips.core.events.workspace import HarnessRegistered
from chips.core.fields import Name, SpaceId
from chips.core.ids import new_token
from chips.core.log import Actor
from chips.core.records.cost import Tally
from chips.core.records.runs import Run
from chips.core.records.workspace import Harness, Token
from chips.core.refusals import NotFound
from chips.core.schema import to_json
from chips.core.wire import loads


@frozen(kw_only=True)
class Profile(Harness):
    """Whoever does not govern the harness sees only what holds in their own spaces."""

    month_usd: Decimal
    open_asks: int


@frozen(kw_only=True)
class Profiles(Listing):
    harnesses: tuple[Profile, ...]


@frozen(kw_only=True)
class Registration(Keyed):
    """With `space_id` the harness joins that space. Otherwise it gets a direct one."""

    name: Name
    level: Level = 1
    space_id: SpaceId | None = None


@frozen(kw_only=True)
class TokenReceipt(Receipt):
    harness_id: str | None = None
    space_id: str | None = None
    token_id: str | None = None
    token: str | None = None


@frozen(kw_only=True)
class Tokens(Listing):
    tokens: tuple[Token, ...]


async def neighbours(request: Request) -> set[str]:
    """Everyone who shares a space with the caller."""
    spaces = await request.node.lists.spaces(request.actor.id)
    return {request.actor.id}.union(*(space.members for space in spaces))


async def open_work(request: Request, harness_ids: Sequence[str]) -> harnesses.OpenWork:
    lists, run_ids = request.node.lists, list[str]()
    for harness_id in harness_ids:
        page = await lists.work(
            Run,
            await lists.space_ids(harness_id),
            limit=MAX_PAGE,
            before=None,
            states=OPEN,
            run_id=None,
            harness_id=harness_id,
            for_people=None,
            text=None,
        )
        run_ids += (loads(body)["run_id"] for body in page.bodies)
    return harnesses.OpenWork(await lists.open_asks(harness_ids), run_ids)


def _profile(draft: Draft, reader: Actor, harness: Harness) -> Profile:
    tally = draft.get(Tally, harness.harness_id)
    sees_all = governs(draft, reader, harness)

    def shown(space_id: str) -> bool:
        return sees_all or is_member(draft, reader, space_id)

    fields: dict[str, Any] = asdict(harness, recurse=False) | {
        "tokens": harness.tokens if sees_all else (),
        "spaces": {space: policy for space, policy in harness.spaces.items() if shown(space)},
        "standing": tuple(
            answer
            for answer in harness.standing
            if shown(answer.space_id) and not answer.has_lapsed(draft.now)
        ),
    }
    return Profile(**fields, month_usd=tally.spent(draft.now), open_asks=tally.open_asks)


async def _profiles(request: Request, ids: list[str]) -> tuple[list[Profile], int]:
    """Those of these harnesses that the caller governs, or as a person shares a space with."""
    near = await neighbours(request) if request.actor.kind == "person" else set()

    def look(draft: Draft) -> tuple[list[Profile], int]:
        draft.foresee((Tally, harness_id) for harness_id in ids)
        profiles = [
            _profile(draft, request.actor, harness)
            for harness in [draft.find(Harness, harness_id) for harness_id in ids]
            if harness
            and not harness.removed
            and (harness.harness_id in near or governs(draft, request.actor, harness))
        ]
        return profiles, draft.head.seq

    return await request.do(look)


async def one_profile(request: Request, harness_id: str) -> Profile:
    profiles, _ = await _profiles(request, [harness_id])
    if not profiles:
        raise NotFound(f"There is no harness {harness_id} in your spaces.")
    return profiles[0]


@route("GET", "/v1/harnesses", EITHER, Profiles)
async def list_harnesses(request: Request) -> Reply:
    """The harnesses that the caller governs or shares a space with."""
    ids = [harness.harness_id for harness in await request.node.lists.every(Harness)]
    return whole_list("harnesses", *await _profiles(request, ids))


@route("GET", "/v1/harnesses/<harness_id>", EITHER, Profile)
async def get_harness(request: Request, harness_id: str) -> Reply:
    """A harness's level, rules, standing answers and budget."""
    return reply(to_json(await one_profile(request, harness_id)))


@route("POST", "/v1/harnesses", PERSON, TokenReceipt, statuses=CREATED, body=Registration)
async def register(request: Request, body: Registration) -> Reply:
    """Register a harness. Its token is shown this once."""
    token, key = new_token(), body.idempotency_key
    entry, is_repeat = await request.once(
        key,
        lambda draft: harnesses.register(
            draft, request.actor, key, body.name.strip(), body.level, body.space_id, token
        ),
    )
    fields = {} if is_repeat else {"token": token}
    if isinstance(entry.event, HarnessRegistered):
        fields["space_id"] = entry.event.home_space_id
    return receipt(request, entry, is_repeat, fields)


@route("DELETE", "/v1/harnesses/<harness_id>", EITHER, Done)
async def retire(request: Request, harness_id: str) -> Reply:
    """Retire a harness, with its tokens, open asks and open runs. It may retire itself."""
    work = await open_work(request, [harness_id])
    await request.do(lambda draft: harnesses.retire(draft, request.actor, harness_id, work))
    return done()


@route("GET", "/v1/harnesses/<harness_id>/tokens", PERSON, Tokens)
async def list_tokens(request: Request, harness_id: str) -> Reply:
    """A harness's live tokens."""

    def look(draft: Draft) -> Reply:
        ids = governed_harness(draft, request.actor, harness_id, "list its tokens").tokens
        draft.foresee((Token, token_id) for token_id in ids)
        return whole_list("tokens", [draft.get(Token, each) for each in ids], draft.head.seq)

    return await request.do(look)


@route(
    "POST", "/v1/harnesses/<harness_id>/tokens", PERSON, TokenReceipt, statuses=CREATED, body=Keyed
)
async def issue_token(request: Request, harness_id: str, body: Keyed) -> Reply:
    """Give a harness another token. It is shown this once."""
    token, key = new_token(), body.idempotency_key
    entry, is_repeat = await request.once(
        key, lambda draft: harnesses.issue_token(draft, request.actor, key, harness_id, token)
    )
    return receipt(request, entry, is_repeat, {} if is_repeat else {"token": token})


@route("DELETE", "/v1/harnesses/<harness_id>/tokens/<token_id>", PERSON, Done)
async def revoke_token(request: Request, harness_id: str, token_id: str) -> Reply:
    """Revoke a token, and end its open waits."""
    await request.do(
        lambda draft: harnesses.revoke_token(draft, request.actor, harness_id, token_id)
    )
    return done()
