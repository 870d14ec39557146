"""The projections: how things stand now. Each is what replaying the log gives."""

from datetime import datetime
from decimal import Decimal
from typing import Any, ClassVar, Literal

from attrs import field, frozen

from chips.core.actions import Action, Policy, Risk, Rule
from chips.core.events.asks import (
    Answer,
    DecidedBy,
    Fallback,
    OnNoAnswer,
    Outcome,
    Preview,
    Prompt,
    Resolution,
    Scope,
)
from chips.core.events.runs import PlannedStep, SteerMode
from chips.core.events.workspace import Role, SpaceKind, SpaceRole
from chips.core.ids import digest
from chips.core.policy import Part, Source

RunState = Literal["running", "waiting", "paused", "done", "failed", "cancelled"]
ENDED = ("done", "failed", "cancelled")


class Record:
    __slots__ = ()
    shows_nulls: ClassVar[bool] = True
    id_field: ClassVar[str] = "id"

    @property
    def record_id(self) -> str:
        value: str = getattr(self, self.id_field)
        return value


@frozen(kw_only=True)
class Workspace(Record):
    ID: ClassVar[str] = "workspace"
    id: str = ID
    owner_id: str


@frozen(kw_only=True)
class Person(Record):
    id: str
    kind: Literal["person"] = "person"
    name: str
    role: Role
    away: bool = False
    devices: tuple[str, ...] = ()
    harnesses: tuple[str, ...] = ()
    removed: bool = False

    @property
    def is_admin(self) -> bool:
        return self.role in ("owner", "admin")


@frozen(kw_only=True)
class Device(Record):
    id: str
    participant_id: str
    name: str
    public_key: str
    created_at: datetime
    revoked: bool = False


@frozen(kw_only=True)
class Code(Record):
    """A pairing code, known by the id of the event that issued it."""

    id: str
    participant_id: str
    issued_on: str | None
    expires_at: datetime
    used: bool = False


@frozen(kw_only=True)
class Standing:
    """An answer that also covers later asks like it."""

    id: str
    rules: tuple[Rule, ...]
    scope: Literal["session", "minutes", "always"]
    space_id: str
    run_id: str | None = None
    until: datetime | None = None
    by: str

    def has_lapsed(self, now: datetime) -> bool:
        return self.until is not None and now >= self.until


@frozen(kw_only=True)
class Harness(Record):
    id_field = "harness_id"
    harness_id: str
    name: str
    owner_id: str
    home_space_id: str
    policy: Policy
    spaces: dict[str, Policy] = field(factory=dict)
    standing: tuple[Standing, ...] = ()
    budget_usd: Decimal | None = None
    tokens: tuple[str, ...] = ()
    removed: bool = False


@frozen(kw_only=True)
class Tally(Record):
    """A harness's counts. They change often, so they are kept apart from its policy."""

    id_field = "harness_id"
    harness_id: str
    open_asks: int = 0
    month: str = ""
    month_usd: Decimal = Decimal(0)
    warned_percent: int = 0

    def spent(self, now: datetime) -> Decimal:
        return self.month_usd if self.month == month_of(now) else Decimal(0)


def month_of(moment: datetime) -> str:
    return moment.isoformat()[:7]


@frozen(kw_only=True)
class Token(Record):
    id: str
    harness_id: str
    created_at: datetime
    revoked: bool = False


@frozen(kw_only=True)
class Space(Record):
    id_field = "space_id"
    space_id: str
    kind: SpaceKind
    title: str | None
    key: str | None
    members: dict[str, SpaceRole]


@frozen(kw_only=True)
class SpaceKey(Record):
    """Finds a space by the digest of its key."""

    id: str
    space_id: str


@frozen(kw_only=True)
class Steer:
    seq: int
    text: str
    mode: SteerMode
    by: str


@frozen(kw_only=True)
class Work(Record):
    """Something that a harness has going in a space."""

    space_id: str
    space_title: str | None
    harness_id: str
    harness_name: str
    seq: int


@frozen(kw_only=True)
class Run(Work):
    id_field = "run_id"
    run_id: str
    state: RunState = "running"
    goal: str
    branch: str | None = None
    session_ref: str | None = None
    plan: tuple[PlannedStep, ...] | None = None
    phase: str | None = None
    verb_phrase: str | None = None
    progress: Decimal | None = None
    started_at: datetime
    ended_at: datetime | None = None
    summary: str | None = None
    error: str | None = None
    cost_usd: Decimal | None = None
    unpriced: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    open_asks: tuple[str, ...] = ()
    steers: tuple[Steer, ...] = ()


@frozen(kw_only=True)
class Ask(Work):
    """What approvals and questions share."""

    run_id: str | None
    goal: str | None
    headline: str
    state: Literal["pending", "resolved"] = "pending"
    approvers: tuple[str, ...]
    approvers_named: bool
    asked_at: datetime
    expires_at: datetime
    resolved_at: datetime | None = None
    resolved_by: str | None = None
    resolved_by_name: str | None = None
    resolved_on: str | None = None
    decided_by: DecidedBy | None = None


@frozen(kw_only=True)
class Approval(Ask):
    id_field = "approval_id"
    approval_id: str
    resolution: Resolution | None = None
    reason: str | None = None
    updated_input: Any = None
    scope: Scope | None = None
    for_minutes: Decimal | None = None
    action: Action
    risk: tuple[Risk, ...]
    declared_risk: tuple[Risk, ...]
    question: str | None
    effect: str | None
    preview: Preview | None
    editable: bool
    needs_person: bool
    person_only: bool
    fallback: Fallback
    step_id: str | None
    cwd: str | None
    project: str | None
    why: str
    basis: Source
    parts: tuple[Part, ...]
    rules: tuple[Rule, ...]
    guarded: bool
    for_people: bool
    outcome: Outcome | None = None
    outcome_detail: str | None = None


@frozen(kw_only=True)
class Question(Ask):
    id_field = "ask_id"
    ask_id: str
    questions: tuple[Prompt, ...]
    on_no_answer: OnNoAnswer
    answers: tuple[Answer, ...] | None = None
    timed_out: bool = False


def ask_class(ask_id: str) -> type[Ask]:
    return Approval if ask_id.startswith("apr_") else Question


@frozen(kw_only=True)
class Spend(Record):
    """What one harness used in one space on one UTC day."""

    id: str
    day: str
    harness_id: str
    harness_name: str
    space_id: str
    usd: Decimal = Decimal(0)
    unpriced: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


@frozen(kw_only=True)
class Price(Record):
    """USD per million tokens. Cached tokens with no price of their own cost the same as input."""

    model: str
    input: Decimal
    output: Decimal
    cache_read: Decimal | None = None
    cache_write: Decimal | None = None
    source: Literal["workspace", "built-in"] = "workspace"
    removed: bool = False

    @staticmethod
    def id_for(model: str) -> str:
        return digest(model.strip().lower())

    @property
    def record_id(self) -> str:
        return self.id_for(self.model)


@frozen(kw_only=True)
class Secret(Record):
    """Leads from the digest of a token or code to its record. It is stored beside the log."""

    id: str
    subject_id: str
