"""Changes to spaces, people, harnesses and prices."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, ClassVar, Literal

from attrs import frozen

from chips.core.actions import Closed, Level, Policy, Rule
from chips.core.events.base import Event
from chips.core.fields import (
    BY_CHIPS,
    Amount,
    AuditorId,
    DeviceId,
    EventId,
    GroupName,
    HarnessId,
    ParticipantIdOrName,
    Path,
    PersonId,
    SpaceId,
    TokenId,
)

Role = Literal["owner", "admin", "member", "guest"]
GivenRole = Literal["admin", "member", "guest"]
SpaceRole = Literal["owner", "member", "guest"]
SpaceKind = Literal["direct", "group", "channel"]


@frozen(kw_only=True)
class SpaceCreated(Event):
    """Opens a space. Whoever opens it is its first member and its owner."""

    type = "space.created"
    reports = ("space_id",)
    space_id: SpaceId
    kind: SpaceKind
    title: Path | None = None
    key: Annotated[str | None, BY_CHIPS] = None
    owner_id: Annotated[str, BY_CHIPS] = ""


@frozen(kw_only=True)
class MembershipAdded(Event):
    """Puts a person or a harness in a space, or changes their role there.

    A person may be given by name. A harness's owner who is not there yet joins as a guest.
    """

    type = "membership.added"
    space_id: SpaceId
    participant_id: ParticipantIdOrName
    role: SpaceRole = "member"


@frozen(kw_only=True)
class MembershipRemoved(Event):
    """Takes a harness, or a person with their harnesses, out of a space."""

    type = "membership.removed"
    space_id: SpaceId
    participant_id: ParticipantIdOrName


@frozen(kw_only=True)
class HarnessEvent(Event):
    """With no space, it is read by the harness, its owner and admins."""

    reports: ClassVar[tuple[str, ...]] = ("harness_id",)
    harness_id: HarnessId


@frozen(kw_only=True)
class AdminsPart:
    """What admins set in one of a harness's policies. Its owner may tighten that, never undo it.

    `rules` are positions in that policy's list, from 0.
    """

    rules: tuple[int, ...] = ()
    level: Level | None = None
    budget_usd: Amount | None = None


@frozen(kw_only=True)
class PolicyUpdated(HarnessEvent):
    """Sets a harness's policy; with `space_id`, its level and extra rules in that space.

    With no `budget_usd` the budget stays as it was. Send the policy that you read as `replaces`,
    and if it has changed since, this is refused with `stale: true` rather than undo that change.
    A space with no policy of its own has the harness's level and no rules.

    What an admin adds or sets here, the harness's owner cannot undo. An admin's policy file says
    outright which part that is, in `by_admins`.
    """

    type = "policy.updated"
    policy: Policy
    replaces: Policy | None = None
    budget_usd: Amount | None = None
    by_admins: Annotated[AdminsPart | None, BY_CHIPS] = None


@frozen(kw_only=True)
class PolicyCleared(HarnessEvent):
    """Drops a harness's policy for one space, so that its own applies there."""

    type = "policy.cleared"
    space_id: SpaceId


@frozen(kw_only=True)
class StandingStopped(HarnessEvent):
    """Ends a standing answer."""

    type = "standing.stopped"
    standing_id: EventId


@frozen(kw_only=True)
class BudgetCleared(HarnessEvent):
    """Lifts a harness's budget."""

    type = "budget.cleared"


@frozen(kw_only=True)
class BudgetWarning(HarnessEvent):
    """A harness has spent 80% or 100% of its budget for the UTC month."""

    type = "budget.warning"
    percent: int
    spent_usd: Decimal
    budget_usd: Decimal


@frozen(kw_only=True)
class HarnessRegistered(HarnessEvent):
    """A person registered a harness. Its events that name no space land in `home_space_id`."""

    type = "harness.registered"
    name: str
    owner_id: PersonId
    level: Level
    home_space_id: SpaceId
    trial: bool | None = None


@frozen(kw_only=True)
class HarnessRemoved(HarnessEvent):
    """A harness was retired, and all its tokens with it."""

    type = "harness.removed"


@frozen(kw_only=True)
class TokenIssued(HarnessEvent):
    """A harness has a new token."""

    type = "token.issued"
    reports = ("harness_id", "token_id")
    token_id: TokenId


@frozen(kw_only=True)
class TokenRevoked(HarnessEvent):
    """A token no longer works."""

    type = "token.revoked"
    token_id: TokenId


@frozen(kw_only=True)
class PersonEvent(Event):
    """It has no space, and is read by the person and admins."""

    reports: ClassVar[tuple[str, ...]] = ("participant_id",)
    participant_id: PersonId


@frozen(kw_only=True)
class PersonAdded(PersonEvent):
    """The workspace's owner was created, or a person was invited."""

    type = "person.added"
    name: str
    role: Role


@frozen(kw_only=True)
class RoleChanged(PersonEvent):
    """A person has another role in the workspace."""

    type = "person.role_changed"
    role: Role


@frozen(kw_only=True)
class PersonRemoved(PersonEvent):
    """A person left the workspace."""

    type = "person.removed"


@frozen(kw_only=True)
class CodeIssued(PersonEvent):
    """A pairing code was made for a person. The code itself is never logged."""

    type = "code.issued"
    reports = ("participant_id", "expires_at")
    expires_at: datetime


@frozen(kw_only=True)
class DevicePaired(PersonEvent):
    """A device used the code that the event `code_id` issued."""

    type = "device.paired"
    device_id: DeviceId
    name: str
    public_key: str
    code_id: EventId


@frozen(kw_only=True)
class DeviceRenamed(PersonEvent):
    """A device has another name."""

    type = "device.renamed"
    device_id: DeviceId
    name: str


@frozen(kw_only=True)
class DeviceRevoked(PersonEvent):
    """A device's key no longer works."""

    type = "device.revoked"
    device_id: DeviceId


@frozen(kw_only=True)
class PresenceUpdated(Event):
    """The sender is away from the desk, or back."""

    type = "presence.updated"
    away: bool


@frozen(kw_only=True)
class SpacePolicy(Closed):
    """What also holds for every harness while it works in one space."""

    space_id: SpaceId
    highest_level: Level
    rules: tuple[Rule, ...]


@frozen(kw_only=True)
class WorkspacePolicy(Closed):
    """What holds for every harness. `budget_usd` is for each one, each month."""

    highest_level: Level
    budget_usd: Amount | None = None
    rules: tuple[Rule, ...]
    spaces: tuple[SpacePolicy, ...] = ()

    def highest_level_in(self, space_id: str | None) -> Level:
        local = self._of_space(space_id)
        return min(self.highest_level, local.highest_level) if local else self.highest_level

    def rules_in(self, space_id: str | None) -> tuple[Rule, ...]:
        local = self._of_space(space_id)
        return self.rules + local.rules if local else self.rules

    def _of_space(self, space_id: str | None) -> SpacePolicy | None:
        for each in self.spaces:
            if each.space_id == space_id:
                return each
        return None


@frozen(kw_only=True)
class WorkspacePolicySet(Event):
    """An admin set the policy that holds for every harness."""

    type = "workspace.policy_set"
    policy: WorkspacePolicy


@frozen(kw_only=True)
class PolicyFileApplied(Event):
    """The events just before this one made the workspace match the file with this digest."""

    type = "policy.file_applied"
    sha256: str


@frozen(kw_only=True)
class GroupSet(Event):
    """An admin made a group, or changed who is in it."""

    type = "group.set"
    name: GroupName
    members: tuple[PersonId, ...]


@frozen(kw_only=True)
class GroupRemoved(Event):
    """An admin removed a group."""

    type = "group.removed"
    name: GroupName


@frozen(kw_only=True)
class AuditorAdded(Event):
    """An admin made a token that reads the whole log and does nothing else."""

    type = "auditor.added"
    reports = ("auditor_id",)
    auditor_id: AuditorId
    name: str


@frozen(kw_only=True)
class AuditorRevoked(Event):
    """An audit token no longer works."""

    type = "auditor.revoked"
    auditor_id: AuditorId
