"""Spaces, people, harnesses and prices."""

from chips.core.actions import Policy
from chips.core.events import workspace
from chips.core.ids import digest
from chips.core.log import Entry
from chips.core.records.cost import Tally
from chips.core.records.workspace import (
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
    members = state.get(Space, event.space_id).members
    state.update(Space, event.space_id, members=members | {event.participant_id: event.role})


def leave(event: workspace.MembershipRemoved, entry: Entry, state: State) -> None:
    members = state.get(Space, event.space_id).members.copy()
    del members[event.participant_id]
    state.update(Space, event.space_id, members=members)


def register(event: workspace.HarnessRegistered, entry: Entry, state: State) -> None:
    state.put(
        Harness(
            harness_id=event.harness_id,
            name=event.name,
            owner_id=event.owner_id,
            home_space_id=event.home_space_id,
            policy=Policy(autonomy=event.level, rules=()),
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


def set_policy(event: workspace.PolicyUpdated, entry: Entry, state: State) -> None:
    harness = state.get(Harness, event.harness_id)
    if event.space_id:
        spaces = harness.spaces | {event.space_id: event.policy}
        state.update(Harness, event.harness_id, spaces=spaces)
    else:
        state.update(Harness, event.harness_id, policy=event.policy)
    if event.budget_usd not in (None, harness.budget_usd):
        state.update(Harness, event.harness_id, budget_usd=event.budget_usd)
        state.update(Tally, event.harness_id, warned_percent=0)


def clear_policy(event: workspace.PolicyCleared, entry: Entry, state: State) -> None:
    spaces = state.get(Harness, event.harness_id).spaces.copy()
    spaces.pop(event.space_id, None)
    state.update(Harness, event.harness_id, spaces=spaces)


def clear_budget(event: workspace.BudgetCleared, entry: Entry, state: State) -> None:
    state.update(Harness, event.harness_id, budget_usd=None)


def warn(event: workspace.BudgetWarning, entry: Entry, state: State) -> None:
    state.update(Tally, event.harness_id, warned_percent=event.percent)


def add_person(event: workspace.PersonAdded, entry: Entry, state: State) -> None:
    state.put(Person(id=event.participant_id, name=event.name, role=event.role))
    if event.role == "owner":
        state.put(Workspace(owner_id=event.participant_id))


def change_role(event: workspace.RoleChanged, entry: Entry, state: State) -> None:
    state.update(Person, event.participant_id, role=event.role)


def remove_person(event: workspace.PersonRemoved, entry: Entry, state: State) -> None:
    state.update(Person, event.participant_id, removed=True)


def set_presence(event: workspace.PresenceUpdated, entry: Entry, state: State) -> None:
    state.update(Person, entry.actor.id, away=event.away)


def issue_code(event: workspace.CodeIssued, entry: Entry, state: State) -> None:
    state.put(
        Code(
            id=entry.id,
            participant_id=event.participant_id,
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
            created_at=entry.ts,
        )
    )
    devices = state.get(Person, event.participant_id).devices
    state.update(Person, event.participant_id, devices=(*devices, event.device_id))


def revoke_device(event: workspace.DeviceRevoked, entry: Entry, state: State) -> None:
    state.update(Device, event.device_id, revoked=True)
    devices = state.get(Person, event.participant_id).devices
    state.update(Person, event.participant_id, devices=_without(devices, event.device_id))
