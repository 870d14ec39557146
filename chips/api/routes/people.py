"""People, and the groups that they are in."""

from typing import Literal

from attrs import frozen

from chips.api.request import Request
from chips.api.routes.harnesses import GoneQuery, neighbours
from chips.api.shapes import CREATED, Done, Keyed, Listing, Receipt, done, receipt, whole_list
from chips.api.table import Reply, route
from chips.core.access import require_no_guest
from chips.core.admission import groups, people
from chips.core.draft import Draft
from chips.core.events.base import Event
from chips.core.events.senders import EITHER, PERSON
from chips.core.events.workspace import GivenRole, GroupSet, Role, RoleChanged
from chips.core.fields import GroupName, PersonIdOrName
from chips.core.names import could_mean, fitting, harness_names, labels, people_labels, roster
from chips.core.records.workspace import Harness, Person
from chips.core.repeats import key_reused


@frozen(kw_only=True)
class Participant:
    """`label` is the name, with enough added to tell it from an equal one."""

    shows_nulls = True
    id: str
    kind: Literal["person", "harness"]
    name: str
    label: str
    role: Role | None = None
    away: bool | None = None
    owner_id: str | None = None
    trial: bool = False
    removed: bool


@frozen(kw_only=True)
class Participants(Listing):
    participants: tuple[Participant, ...]


@frozen(kw_only=True)
class NewRole(Keyed):
    role: GivenRole


@frozen(kw_only=True)
class Group:
    name: str
    members: tuple[str, ...]


@frozen(kw_only=True)
class Groups(Listing):
    groups: tuple[Group, ...]


@frozen(kw_only=True)
class GroupChange(Keyed):
    """People are given by name or id."""

    name: GroupName
    add: tuple[PersonIdOrName, ...] = ()
    remove: tuple[PersonIdOrName, ...] = ()


@route("GET", "/v1/participants", EITHER, Participants, query=GoneQuery)
async def list_participants(request: Request, query: GoneQuery) -> Reply:
    """Whoever shares a space with the caller. Members also see all people, and admins everyone."""
    near = await neighbours(request, query.gone)
    persons = [p for p in await request.node.lists.every(Person) if query.gone or not p.removed]
    agents = [h for h in await request.node.lists.every(Harness) if query.gone or not h.removed]

    def look(draft: Draft) -> Reply:
        me = draft.find(Person, request.actor.id)
        harnesses = [
            h
            for h in agents
            if h.harness_id in near or (me and (me.is_admin or me.id == h.owner_id))
        ]
        label = people_labels(draft) | labels(*harness_names(draft, harnesses))
        listed = [
            Participant(
                id=p.id,
                kind="person",
                name=p.name,
                label=label[p.id],
                role=p.role,
                away=p.away,
                removed=p.removed,
            )
            for p in persons
            if p.id in near or (me and me.role != "guest")
        ]
        listed += [
            Participant(
                id=h.harness_id,
                kind="harness",
                name=h.name,
                label=label[h.harness_id],
                owner_id=h.owner_id,
                trial=h.trial,
                removed=h.removed,
            )
            for h in harnesses
        ]
        return whole_list("participants", listed, draft.head.seq)

    return await request.do(look)


@route("POST", "/v1/people/<person>/role", PERSON, Receipt, statuses=CREATED, body=NewRole)
async def change_role(request: Request, person: str, body: NewRole) -> Reply:
    """Give a person, by name or id, another role. Making them a guest retires their harnesses."""
    key = body.idempotency_key
    entry, is_repeat = await request.once(
        key, lambda draft: people.change_role(draft, request.actor, key, person, body.role)
    )
    first = entry.event
    if not (isinstance(first, RoleChanged) and first.role == body.role):
        raise key_reused()
    if is_repeat and not await request.do(lambda d: could_mean(d, person, first.participant_id)):
        raise key_reused()
    return receipt(request, entry, is_repeat, {})


@route("DELETE", "/v1/people/<person>", PERSON, Done)
async def remove_person(request: Request, person: str) -> Reply:
    """Remove a person, by name or id, with their devices and harnesses."""
    await request.do(lambda draft: people.remove(draft, request.actor, person))
    return done()


@route("GET", "/v1/groups", PERSON, Groups)
async def list_groups(request: Request) -> Reply:
    """The groups that rules and asks can name as `group:NAME`."""

    def look(draft: Draft) -> Reply:
        require_no_guest(draft, request.actor, "list groups")
        every = [
            Group(name=name, members=ids) for name, ids in sorted(roster(draft).groups.items())
        ]
        return whole_list("groups", every, draft.head.seq)

    return await request.do(look)


@route("POST", "/v1/groups", PERSON, Receipt, statuses=CREATED, body=GroupChange)
async def change_group(request: Request, body: GroupChange) -> Reply:
    """Make a group, or change who is in it."""
    key, me = body.idempotency_key, request.actor
    entry, is_repeat = await request.once(
        key, lambda draft: groups.change(draft, me, key, body.name, body.add, body.remove)
    )
    if is_repeat:
        await request.do(lambda draft: _require_done(draft, body, entry.event))
    return receipt(request, entry, is_repeat, {})


def _require_done(draft: Draft, change: GroupChange, first: Event) -> None:
    if not (isinstance(first, GroupSet) and first.name == change.name):
        raise key_reused()
    members = {each: draft.get(Person, each).name for each in first.members}
    joined = all(fitting(each, members) for each in change.add)
    if not joined or any(fitting(each, members) for each in change.remove):
        raise key_reused()


@route("DELETE", "/v1/groups/<group>", PERSON, Done)
async def remove_group(request: Request, group: str) -> Reply:
    """Remove a group that no rule of the workspace names."""
    await request.do(lambda draft: groups.remove(draft, request.actor, group.strip().lower()))
    return done()
