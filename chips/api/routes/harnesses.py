"""Harnesses, their tokens and their policy."""

from decimal import Decimal
from typing import Any

from attrs import asdict, frozen

from chips.api.request import Request
from chips.api.shapes import CREATED, Done, Keyed, Listing, Receipt, done, receipt, whole_list
from chips.api.table import Reply, reply, route
from chips.core import limits
from chips.core.access import governed_harness, governs, is_admin, is_member, may_change
from chips.core.actions import Level, Policy
from chips.core.admission import harnesses
from chips.core.admission.standing import in_force
from chips.core.draft import Draft
from chips.core.events.senders import EITHER, PERSON
from chips.core.events.workspace import HarnessRegistered
from chips.core.fields import Name, SpaceId
from chips.core.ids import new_token
from chips.core.log import Actor
from chips.core.names import harness_names, labels, people_labels
from chips.core.policy import LEVELS, describe
from chips.core.records.cost import Tally
from chips.core.records.standing import Standing
from chips.core.records.workspace import EVERYWHERE, Harness, Token
from chips.core.refusals import NotFound
from chips.core.schema import to_json


@frozen(kw_only=True)
class GoneQuery:
    """`gone=true` also lists the people who were removed and the harnesses that were retired."""

    gone: bool = False


@frozen(kw_only=True)
class RuleNote:
    """A rule in words, whether an admin set it, and whether the reader may remove it."""

    words: str
    by_admin: bool
    removable: bool


@frozen(kw_only=True)
class PolicyNotes:
    """What to show beside a policy. `level` is the one that holds, and `rules` are in its order."""

    level: Level
    level_words: str
    highest_level: Level
    rules: tuple[RuleNote, ...]


@frozen(kw_only=True)
class WordedStanding(Standing):
    words: str


@frozen(kw_only=True)
class Profile(Harness):
    """Whoever does not govern the harness sees only what holds in their own spaces, and no totals.

    `notes` go with `policy`, and `space_notes` with `spaces`. Any other space has
    `default_space_policy`. `budget_in_force_usd` is the lower of its own and the workspace's.
    """

    label: str
    may_change: bool
    notes: PolicyNotes
    space_notes: dict[str, PolicyNotes]
    default_space_policy: Policy
    standing: tuple[WordedStanding, ...]
    budget_in_force_usd: Decimal | None
    month_usd: Decimal | None
    open_asks: int | None


@frozen(kw_only=True)
class Profiles(Listing):
    harnesses: tuple[Profile, ...]


@frozen(kw_only=True)
class Registration(Keyed):
    """With `space_id` the harness joins that space. Otherwise it gets a direct one.

    A `trial` harness takes that direct space along when it is retired.
    """

    name: Name
    level: Level = harnesses.DEFAULT_LEVEL
    space_id: SpaceId | None = None
    trial: bool = False


@frozen(kw_only=True)
class TokenReceipt(Receipt):
    harness_id: str | None = None
    space_id: str | None = None
    token_id: str | None = None
    token: str | None = None


@frozen(kw_only=True)
class Tokens(Listing):
    tokens: tuple[Token, ...]


async def neighbours(request: Request, past_too: bool = False) -> set[str]:
    """Everyone who shares a space with the caller."""
    spaces = await request.node.lists.spaces(request.actor.id)
    past = (each for space in spaces for each in space.former_members if past_too)
    return {request.actor.id}.union(past, *(space.members for space in spaces))


def _notes(
    draft: Draft, reader: Actor, harness: Harness, space_id: str | None, people: dict[str, str]
) -> PolicyNotes:
    holding = limits.policy_in_force(draft, harness, space_id)
    admins = set(limits.admins_part(harness, space_id).rules)
    may_remove = {False: may_change(draft, reader, harness), True: is_admin(draft, reader)}
    rules = (
        RuleNote(
            words=describe(rule, people),
            by_admin=index in admins,
            removable=may_remove[index in admins],
        )
        for index, rule in enumerate(limits.own_policy(harness, space_id).rules)
    )
    return PolicyNotes(
        level=holding.level,
        level_words=LEVELS[holding.level],
        highest_level=holding.highest_level,
        rules=tuple(rules),
    )


def _profile(draft: Draft, reader: Actor, harness: Harness, label: dict[str, str]) -> Profile:
    tally = draft.get(Tally, harness.harness_id)
    sees_all = governs(draft, reader, harness)

    def shown(space_id: str) -> bool:
        return sees_all or space_id == EVERYWHERE or is_member(draft, reader, space_id)

    spaces = {space: policy for space, policy in harness.spaces.items() if shown(space)}
    standing = (
        WordedStanding(**asdict(each, recurse=False), words="; ".join(map(describe, each.rules)))
        for each in in_force(draft, harness.harness_id)
        if shown(each.space_id)
    )
    fields: dict[str, Any] = asdict(harness, recurse=False) | {
        "tokens": harness.tokens if sees_all else (),
        "spaces": spaces,
        "by_admins": {place: part for place, part in harness.by_admins.items() if shown(place)},
        "standing": tuple(standing),
    }
    return Profile(
        **fields,
        label=label[harness.harness_id],
        may_change=may_change(draft, reader, harness) and not harness.removed,
        notes=_notes(draft, reader, harness, None, label),
        space_notes={each: _notes(draft, reader, harness, each, label) for each in spaces},
        default_space_policy=limits.default_space_policy(harness),
        budget_in_force_usd=limits.budget_in_force(draft, harness),
        month_usd=tally.spent(draft.now) if sees_all else None,
        open_asks=tally.open_asks if sees_all else None,
    )


async def _profiles(request: Request, only: str | None, gone: bool) -> tuple[list[Profile], int]:
    """Of the harnesses that the caller governs, or as a person shares a space with."""
    reader, near, others = request.actor, set[str](), list[Harness]()
    if reader.kind == "person":
        near, others = await neighbours(request), await request.node.lists.every(Harness)

    def look(draft: Draft) -> tuple[list[Profile], int]:
        seen = [
            each
            for each in (others if reader.kind == "person" else [draft.get(Harness, reader.id)])
            if (gone or not each.removed)
            and (each.harness_id in near or governs(draft, reader, each))
        ]
        wanted = [each.harness_id for each in seen if only in (None, each.harness_id)]
        draft.foresee((kind, each) for each in wanted for kind in (Harness, Tally))
        label = people_labels(draft) | labels(*harness_names(draft, seen))
        profiles = [_profile(draft, reader, draft.get(Harness, each), label) for each in wanted]
        return profiles, draft.head.seq

    return await request.do(look)


async def one_profile(request: Request, harness_id: str, gone: bool = False) -> Profile:
    profiles, _ = await _profiles(request, harness_id, gone)
    if not profiles:
        raise NotFound(f"There is no harness {harness_id} in your spaces.")
    return profiles[0]


@route("GET", "/v1/harnesses", EITHER, Profiles, query=GoneQuery)
async def list_harnesses(request: Request, query: GoneQuery) -> Reply:
    """The harnesses that the caller governs or shares a space with."""
    return whole_list("harnesses", *await _profiles(request, None, query.gone))


@route("GET", "/v1/harnesses/<harness_id>", EITHER, Profile)
async def get_harness(request: Request, harness_id: str) -> Reply:
    """A harness's level, rules, standing answers and budget. A retired one has `removed: true`."""
    return reply(to_json(await one_profile(request, harness_id, gone=True)))


@route("POST", "/v1/harnesses", PERSON, TokenReceipt, statuses=CREATED, body=Registration)
async def register(request: Request, body: Registration) -> Reply:
    """Register a harness. Its token is shown this once."""
    token, key, name = new_token(), body.idempotency_key, body.name.strip()
    entry, is_repeat = await request.once(
        key,
        lambda draft: harnesses.register(
            draft, request.actor, key, name, body.level, body.space_id, token, body.trial
        ),
    )
    fields = {} if is_repeat else {"token": token}
    if isinstance(entry.event, HarnessRegistered):
        fields["space_id"] = entry.event.home_space_id
    return receipt(request, entry, is_repeat, fields)


@route("DELETE", "/v1/harnesses/<harness_id>", EITHER, Done)
async def retire(request: Request, harness_id: str) -> Reply:
    """Retire a harness, with its tokens, open asks and open runs. It may retire itself."""
    await request.do(lambda draft: harnesses.retire(draft, request.actor, harness_id))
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
