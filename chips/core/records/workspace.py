"""People, devices, harnesses and spaces."""

from datetime import datetime
from decimal import Decimal
from typing import Any, ClassVar, Literal

from attrs import field, frozen

from chips.core.actions import Policy
from chips.core.events.workspace import AdminsPart, Role, SpaceKind, SpaceRole, WorkspacePolicy
from chips.core.records.base import Record


@frozen(kw_only=True)
class Workspace(Record):
    """`people` and `former_people` give names by id, and `groups` people's ids by name."""

    stored_as = "workspace"
    ID: ClassVar[str] = "workspace"
    id: str = ID
    owner_id: str
    people: dict[str, str] = field(factory=dict)
    former_people: dict[str, str] = field(factory=dict)
    groups: dict[str, tuple[str, ...]] = field(factory=dict)


@frozen(kw_only=True)
class CurrentPolicy(Record):
    """The workspace's policy. Every ask reads it, so it is kept apart from the people."""

    stored_as = "workspace_policy"
    ID: ClassVar[str] = "workspace"
    id: str = ID
    policy: WorkspacePolicy


@frozen(kw_only=True)
class Person(Record):
    stored_as = "person"
    id: str
    kind: Literal["person"] = "person"
    name: str
    role: Role
    away: bool = False
    devices: tuple[str, ...] = ()
    harnesses: tuple[str, ...] = ()
    auditors: tuple[str, ...] = ()
    removed: bool = False

    @property
    def is_admin(self) -> bool:
        return self.role in ("owner", "admin")


@frozen(kw_only=True)
class Device(Record):
    """`code_by` is who made the code that paired it: a person, or `system` for the server."""

    stored_as = "device"
    id: str
    participant_id: str
    name: str
    public_key: str
    code_by: str
    created_at: datetime
    revoked: bool = False


@frozen(kw_only=True)
class Code(Record):
    """A pairing code, known by the id of the event that issued it."""

    stored_as = "code"
    id: str
    participant_id: str
    seq: int
    issued_by: str
    issued_on: str | None
    expires_at: datetime
    used: bool = False


# In `Harness.by_admins`, the key of the harness's own policy. The other keys are spaces' ids.
EVERYWHERE = "everywhere"


@frozen(kw_only=True)
class Harness(Record):
    stored_as = "harness"
    id_field = "harness_id"
    harness_id: str
    name: str
    owner_id: str
    home_space_id: str
    policy: Policy
    spaces: dict[str, Policy] = field(factory=dict)
    budget_usd: Decimal | None = None
    by_admins: dict[str, AdminsPart] = field(factory=dict)
    tokens: tuple[str, ...] = ()
    trial: bool = False
    removed: bool = False


@frozen(kw_only=True)
class Token(Record):
    stored_as = "token"
    id: str
    harness_id: str
    created_at: datetime
    revoked: bool = False


@frozen(kw_only=True)
class Auditor(Record):
    """A token that reads the whole log and does nothing else."""

    stored_as = "auditor"
    id: str
    name: str
    created_by: str
    created_at: datetime
    revoked: bool = False


@frozen(kw_only=True)
class Space(Record):
    stored_as = "space"
    id_field = "space_id"
    space_id: str
    kind: SpaceKind
    title: str | None
    key: str | None
    members: dict[str, SpaceRole]
    former_members: tuple[str, ...] = ()

    def listed_by(self) -> dict[str, Any]:
        return {"members": list(self.members)}


@frozen(kw_only=True)
class SpaceKey(Record):
    """Finds a space by the digest of its key."""

    stored_as = "space_key"
    id: str
    space_id: str


@frozen(kw_only=True)
class Secret(Record):
    """Leads from the digest of a token or code to its record. It is stored beside the log."""

    stored_as = "secret"
    id: str
    subject_id: str
