"""Who a caller is, and what they may read and do."""

from collections.abc import Iterable
from typing import TypeVar

from attrs import frozen

from chips.core.events.workspace import SpaceRole
from chips.core.fields import is_persons_name
from chips.core.log import Actor
from chips.core.names import fitting, roster
from chips.core.records.base import Work
from chips.core.records.workspace import Auditor, Device, Harness, Person, Space, Token
from chips.core.refusals import Forbidden, NotFound, Unauthorized
from chips.core.state import State

W = TypeVar("W", bound=Work)


@frozen
class Caller:
    """Someone who proved that they hold a token or a device's key."""

    actor: Actor
    credential_id: str


def require_unrevoked(state: State, caller: Caller) -> None:
    """Removing a person or a harness revokes all its credentials, so this one check is enough."""
    if caller.actor.kind == "harness":
        token = state.find(Token, caller.credential_id)
        if token is None or token.revoked:
            raise Unauthorized("This token was revoked. Get a new one from the harness's owner.")
    elif caller.actor.kind == "auditor":
        auditor = state.find(Auditor, caller.credential_id)
        if auditor is None or auditor.revoked:
            raise Unauthorized("This audit token was revoked. An admin can make another.")
    elif (device := state.find(Device, caller.credential_id)) is None or device.revoked:
        raise Unauthorized("This device was revoked. Pair it again.")


def name_of(state: State, actor: Actor) -> str:
    if actor.kind == "person":
        return state.get(Person, actor.id).name
    return state.get(Harness, actor.id).name if actor.kind == "harness" else "Chips"


def is_admin(state: State, actor: Actor) -> bool:
    return actor.kind == "person" and state.get(Person, actor.id).is_admin


def require_admin(state: State, actor: Actor, to: str) -> None:
    if not is_admin(state, actor):
        raise Forbidden(f"Only an admin may {to}.")


def require_auditor(state: State, actor: Actor) -> None:
    """Admins and audit tokens read the whole log."""
    if actor.kind != "auditor":
        require_admin(state, actor, "export or verify the whole log")


def require_no_guest(state: State, actor: Actor, to: str) -> None:
    if state.get(Person, actor.id).role == "guest":
        raise Forbidden(f"A guest may not {to}.")


def is_member(state: State, actor: Actor, space_id: str) -> bool:
    space = state.find(Space, space_id)
    return space is not None and actor.id in space.members


def require_member(state: State, actor: Actor, space_id: str) -> Space:
    if not is_member(state, actor, space_id):
        raise Forbidden(f"You are not a member of {space_id}. Its owner can add you.")
    return state.get(Space, space_id)


def role_in(space: Space, person: Person) -> SpaceRole:
    """A guest of the workspace is a guest in every space."""
    return "guest" if person.role == "guest" else space.members[person.id]


def readable(state: State, actor: Actor, kind: type[W], record_id: str) -> W:
    """What the caller may not read does not exist for them."""
    work = state.find(kind, record_id)
    if work is None or not is_member(state, actor, work.space_id):
        raise NotFound(f"There is no {kind.__name__.lower()} {record_id} in your spaces.")
    return work


def live_harness(state: State, harness_id: str) -> Harness:
    harness = state.find(Harness, harness_id)
    if harness is None or harness.removed:
        raise NotFound(f"There is no harness {harness_id}.")
    return harness


def live_harness_ids(state: State) -> list[str]:
    people = roster(state).people
    state.foresee((Person, each) for each in people)
    return [harness_id for each in people for harness_id in state.get(Person, each).harnesses]


def live_harnesses(state: State) -> list[Harness]:
    ids = live_harness_ids(state)
    state.foresee((Harness, each) for each in ids)
    return [state.get(Harness, each) for each in ids]


def may_change(state: State, actor: Actor, harness: Harness) -> bool:
    """Admins may, and its owner unless they have become a guest."""
    if actor.id == harness.owner_id:
        return state.get(Person, actor.id).role != "guest"
    return is_admin(state, actor)


def governs(state: State, actor: Actor, harness: Harness) -> bool:
    """Whether the actor may read all about a harness: itself, its owner and admins."""
    return actor.id == harness.harness_id or may_change(state, actor, harness)


def governed_harness(state: State, actor: Actor, harness_id: str, to: str) -> Harness:
    harness = live_harness(state, harness_id)
    if not may_change(state, actor, harness):
        raise Forbidden(f"Only the harness's owner or an admin may {to}.")
    return harness


def live_person(state: State, person_id: str) -> Person:
    person = state.find(Person, person_id)
    if person is None or person.removed:
        raise NotFound(f"There is no person {person_id}.")
    return person


def people_named(state: State, space: Space, names: tuple[str, ...]) -> tuple[str, ...]:
    """The people in `space` that any of `names` stands for.

    A name is `any`, `role:NAME`, `group:NAME`, an id, or the name of just one person there.
    """
    here = [member for member in space.members if member.startswith("usr_")]
    named = _singled_out(state, names, here)
    if not any(name == "any" or name.startswith("role:") for name in names):
        return tuple(each for each in here if each in named)

    def titles(person: Person) -> set[str]:
        role = role_in(space, person)
        return {f"role:{role}", *(() if role == "guest" else ("any", *_workspace_roles(person)))}

    state.foresee((Person, each) for each in here)
    return tuple(
        each for each in here if each in named or titles(state.get(Person, each)) & set(names)
    )


def people_meant(state: State, space: Space, names: tuple[str, ...]) -> tuple[str, ...]:
    """Like `people_named`, for an admin's rule, which reaches the whole workspace.

    `any` is still everyone in the space, since that rule would otherwise open it to all.
    `role:owner` is the workspace's alone, since a requester usually owns their space.
    """
    everyone = roster(state).people
    local = tuple(name for name in names if name != "role:owner")
    meant = _singled_out(state, names, everyone) | set(people_named(state, space, local))
    if roles := {name for name in names if name.startswith("role:")}:
        state.foresee((Person, each) for each in everyone)
        meant |= {each for each in everyone if roles & _workspace_roles(state.get(Person, each))}
    return tuple(each for each in everyone if each in meant)


def _workspace_roles(person: Person) -> set[str]:
    if person.role == "guest":
        return set()
    return {f"role:{person.role}", *(["role:admin"] if person.is_admin else [])}


def _singled_out(state: State, names: tuple[str, ...], among: Iterable[str]) -> set[str]:
    """Those whom `names` give by id, by group or by name."""
    ids = set(names)
    for name in names:
        if name.startswith("group:"):
            ids.update(roster(state).groups.get(name.removeprefix("group:"), ()))
        elif is_persons_name(name):
            people = roster(state).people
            found = fitting(name, {each: people[each] for each in among if each in people})
            ids.update(found if len(found) == 1 else ())
    return ids
