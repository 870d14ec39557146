"""Who a caller is, and what they may read and do."""

from typing import TypeVar

from attrs import frozen

from chips.core.events.workspace import SpaceRole
from chips.core.log import Actor
from chips.core.records.base import Work
from chips.core.records.workspace import Device, Harness, Person, Space, Token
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


def governs(state: State, actor: Actor, harness: Harness) -> bool:
    """Whether the actor may read all about a harness: itself, its owner and admins."""
    return actor.id in (harness.harness_id, harness.owner_id) or is_admin(state, actor)


def governed_harness(state: State, actor: Actor, harness_id: str, to: str) -> Harness:
    harness = live_harness(state, harness_id)
    if actor.id != harness.owner_id and not is_admin(state, actor):
        raise Forbidden(f"Only the harness's owner or an admin may {to}.")
    return harness


def live_person(state: State, person_id: str) -> Person:
    person = state.find(Person, person_id)
    if person is None or person.removed:
        raise NotFound(f"There is no person {person_id}.")
    return person


def people_named(state: State, space: Space, names: tuple[str, ...]) -> tuple[str, ...]:
    """The people in `space` that any of `names` (`any`, `role:NAME` or an id) stands for."""
    ids = [member for member in space.members if member.startswith("usr_")]
    if not any(name == "any" or name.startswith("role:") for name in names):
        return tuple(each for each in ids if each in names)

    def titles(person: Person) -> set[str]:
        role = role_in(space, person)
        held = {person.id, f"role:{role}"}
        if role != "guest":
            held |= {"any", f"role:{person.role}"}
            held |= {"role:admin"} if person.is_admin else set()
        return held

    state.foresee((Person, each) for each in ids)
    return tuple(each for each in ids if not titles(state.get(Person, each)).isdisjoint(names))
