"""Spaces, people, groups, devices and harnesses."""

from attrs import evolve

from chips.core.actions import Policy
from chips.core.events import workspace
from chips.core.ids import digest
from chips.core.log import Entry
from chips.core.names import roster
from chips.core.records.cost import Tally
from chips.core.records.workspace import (
    Auditor,
    Code,
    Device,
    Harness,
    Person,
    Space,
    SpaceKey,
    Token,
    Workspace,
)
from chips.core.state import State


def _without(ids: tuple[str, ...], gone: str) -> tuple[str, ...]:
    return tuple(each for each in ids if each != gone)


def open_space(event: workspace.SpaceCreated, entry: Entry, state: State) -> None:
    state.put(
        Space(
            space_id=event.space_id,
            kind=event.kind,
            title=event.title,
            key=event.key,
            members={event.owner_id: "owner"},
        )
    )
    if event.key:
        state.put(SpaceKey(id=digest(event.key), space_id=event.space_id))


def join(event: workspace.MembershipAdded, entry: Entry, state: State) -> None:
    space = state.get(Space, event.space_id)
    members = space.members | {event.participant_id: event.role}
    former = _without(space.former_members, event.participant_id)
    state.put(evolve(space, members=members, former_members=former))


def leave(event: workspace.MembershipRemoved, entry: Entry, state: State) -> None:
    """A person's harnesses leave with them, or their tokens would go on reading the space."""
    space, person = state.get(Space, event.space_id), state.find(Person, event.participant_id)
    leaving = (event.participant_id, *(person.harnesses if person else ()))
    members = {each: role for each, role in space.members.items() if each not in leaving}
    former = (*space.former_members, *(each for each in leaving if each in space.members))
    state.put(evolve(space, members=members, former_members=former))


def register(event: workspace.HarnessRegistered, entry: Entry, state: State) -> None:
    state.put(
        Harness(
            harness_id=event.harness_id,
            name=event.name,
            owner_id=event.owner_id,
            home_space_id=event.home_space_id,
            policy=Policy(autonomy=event.level, rules=()),
            trial=bool(event.trial),
        )
    )
    state.put(Tally(harness_id=event.harness_id))
    owner = state.get(Person, event.owner_id)
    state.update(Person, owner.id, harnesses=(*owner.harnesses, event.harness_id))


def retire(event: workspace.HarnessRemoved, entry: Entry, state: State) -> None:
    state.update(Harness, event.harness_id, removed=True)
    owner = state.get(Person, state.get(Harness, event.harness_id).owner_id)
    state.update(Person, owner.id, harnesses=_without(owner.harnesses, event.harness_id))


def issue_token(event: workspace.TokenIssued, entry: Entry, state: State) -> None:
    state.put(Token(id=event.token_id, harness_id=event.harness_id, created_at=entry.ts))
    tokens = state.get(Harness, event.harness_id).tokens
    state.update(Harness, event.harness_id, tokens=(*tokens, event.token_id))


def revoke_token(event: workspace.TokenRevoked, entry: Entry, state: State) -> None:
    state.update(Token, event.token_id, revoked=True)
    tokens = state.get(Harness, event.harness_id).tokens
    state.update(Harness, event.harness_id, tokens=_without(tokens, event.token_id))


def warn(event: workspace.BudgetWarning, entry: Entry, state: State) -> None:
    state.update(Tally, event.harness_id, warned_percent=event.percent)


def add_person(event: workspace.PersonAdded, entry: Entry, state: State) -> None:
    state.put(Person(id=event.participant_id, name=event.name, role=event.role))
    if event.role == "owner":
        state.put(Workspace(owner_id=event.participant_id))
    people = roster(state).people | {event.participant_id: event.name}
    state.update(Workspace, Workspace.ID, people=people)


def change_role(event: workspace.RoleChanged, entry: Entry, state: State) -> None:
    state.update(Person, event.participant_id, role=event.role)


def remove_person(event: workspace.PersonRemoved, entry: Entry, state: State) -> None:
    gone, was = event.participant_id, roster(state)
    state.update(Person, gone, removed=True)
    state.put(
        evolve(
            was,
            people={each: name for each, name in was.people.items() if each != gone},
            former_people=was.former_people | {gone: state.get(Person, gone).name},
            groups={name: _without(members, gone) for name, members in was.groups.items()},
        )
    )


def set_group(event: workspace.GroupSet, entry: Entry, state: State) -> None:
    state.update(Workspace, Workspace.ID, groups=roster(state).groups | {event.name: event.members})


def remove_group(event: workspace.GroupRemoved, entry: Entry, state: State) -> None:
    groups = {name: ids for name, ids in roster(state).groups.items() if name != event.name}
    state.update(Workspace, Workspace.ID, groups=groups)


def set_presence(event: workspace.PresenceUpdated, entry: Entry, state: State) -> None:
    state.update(Person, entry.actor.id, away=event.away)


def issue_code(event: workspace.CodeIssued, entry: Entry, state: State) -> None:
    state.put(
        Code(
            id=entry.id,
            participant_id=event.participant_id,
            seq=entry.seq,
            issued_by=entry.actor.id,
            issued_on=entry.actor.device_id,
            expires_at=event.expires_at,
        )
    )


def pair(event: workspace.DevicePaired, entry: Entry, state: State) -> None:
    state.update(Code, event.code_id, used=True)
    state.put(
        Device(
            id=event.device_id,
            participant_id=event.participant_id,
            name=event.name,
            public_key=event.public_key,
            code_by=state.get(Code, event.code_id).issued_by,
            created_at=entry.ts,
        )
    )
    devices = state.get(Person, event.participant_id).devices
    state.update(Person, event.participant_id, devices=(*devices, event.device_id))


def revoke_device(event: workspace.DeviceRevoked, entry: Entry, state: State) -> None:
    state.update(Device, event.device_id, revoked=True)
    devices = state.get(Person, event.participant_id).devices
    state.update(Person, event.participant_id, devices=_without(devices, event.device_id))


def rename_device(event: workspace.DeviceRenamed, entry: Entry, state: State) -> None:
    state.update(Device, event.device_id, name=event.name)


def add_auditor(event: workspace.AuditorAdded, entry: Entry, state: State) -> None:
    admin = state.get(Person, entry.actor.id)
    state.put(
        Auditor(id=event.auditor_id, name=event.name, created_by=admin.id, created_at=entry.ts)
    )
    state.put(evolve(admin, auditors=(*admin.auditors, event.auditor_id)))


def revoke_auditor(event: workspace.AuditorRevoked, entry: Entry, state: State) -> None:
    state.update(Auditor, event.auditor_id, revoked=True)
    admin = state.get(Person, state.get(Auditor, event.auditor_id).created_by)
    state.put(evolve(admin, auditors=_without(admin.auditors, event.auditor_id)))
