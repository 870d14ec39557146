"""Approvals and questions, and their answers."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from attrs import asdict, frozen

from chips.core.actions import Action, Facts, Quorum, Risk, Rule, Width
from chips.core.events.base import Event
from chips.core.fields import (
    BY_CHIPS,
    ApprovalId,
    Approver,
    Name,
    Path,
    PersonId,
    QuestionId,
    Seconds,
    UpTo,
)
from chips.core.policy import Offer, Part, Signoff, Source

Resolution = Literal["approved", "edited", "denied", "expired"]
DecidedBy = Literal["person", "harness", "level", "rule", "standing", "expiry", "cancel"]
# Why Chips closed an ask whose `decided_by` is `cancel`.
Cause = Literal["stopped", "abandoned", "unanswerable", "dismissed"]
Fallback = Literal["deny", "allow"]
Outcome = Literal["executed", "failed", "skipped"]
Scope = Literal["once", "session", "always"]
OnNoAnswer = Literal["use_default", "cancel", "continue"]


@frozen(kw_only=True)
class Preview:
    format: Literal["markdown", "plain", "diff", "json", "table"] = "plain"
    body: str
    title: str | None = None


@frozen(kw_only=True)
class Named:
    id: PersonId
    name: str


@frozen(kw_only=True)
class Panel:
    """The people who can meet one sign-off. An ask is approved once all its panels are met.

    `brings_in` says that an admin's rule named them, so they join the space if they must.
    `stand_ins` came by a hand-on or an escalation, and a hand-on left out those who `stood_down`.
    """

    signoff: Signoff
    people: tuple[PersonId, ...] = ()
    brings_in: bool = False
    stand_ins: tuple[PersonId, ...] = ()
    stood_down: tuple[PersonId, ...] = ()
    escalated: bool = False


@frozen(kw_only=True)
class Judgement:
    """What policy made of an ask. It is logged, so a replay needs no policy."""

    why: str
    basis: Source
    for_people: bool
    risk: tuple[Risk, ...]
    parts: tuple[Part, ...]
    rules: tuple[Rule, ...]
    approvers: tuple[str, ...]
    approvers_named: bool
    guarded: bool
    fallback: Fallback
    offers: tuple[Offer, ...] | None = None
    panels: tuple[Panel, ...] | None = None
    remind_after: Decimal | None = None


@frozen(kw_only=True)
class ApprovalEvent(Event):
    reports = ("approval_id",)
    approval_id: ApprovalId

    @property
    def ask_id(self) -> str:
        return self.approval_id


@frozen(kw_only=True)
class ApprovalRequest(ApprovalEvent):
    """Asks to do something. Policy decides on the spot, or a person does by `expires_in`.

    No level allows an ask with `needs_person`. Nothing but a person allows one with `person_only`.
    `cwd` and `project` tell policy where a command runs and what counts as inside the project, and
    `facts` what only the agent's machine can see. It takes a yes from `quorum` different people,
    and with `not_requester` the harness's owner is not one. Unanswered, it reminds them after
    `remind_after` seconds, and goes to `escalate_to` as well after `escalate_after`. An edit must
    fit the JSON Schema `input_schema`. `context` is labelled text for the card.
    """

    type = "approval.request"
    tightening = (
        *("needs_person", "person_only", "editable", "risk", "expires_in", "input_schema"),
        *("approvers", "quorum", "not_requester"),
        *("action.external", "action.irreversible", "action.money_usd"),
    )
    action: Action
    risk: tuple[Risk, ...] = ()
    expires_in: Seconds = Decimal(900)
    fallback: Fallback = "deny"
    question: str | None = None
    effect: str | None = None
    preview: Preview | None = None
    approvers: tuple[Approver, ...] | None = None
    quorum: Quorum | None = None
    not_requester: bool | None = None
    remind_after: Seconds | None = None
    escalate_after: Seconds | None = None
    escalate_to: tuple[Approver, ...] | None = None
    editable: bool = True
    input_schema: dict[str, Any] | None = None
    context: dict[str, str] | None = None
    needs_person: bool = False
    person_only: bool = False
    step_id: str | None = None
    cwd: Path | None = None
    project: Path | None = None
    facts: Facts | None = None
    expires_at: Annotated[datetime | None, BY_CHIPS] = None
    judgement: Annotated[Judgement | None, BY_CHIPS] = None


@frozen(kw_only=True)
class ApprovalResolved(ApprovalEvent):
    """Answers an approval. The first answer wins, and only Chips says `expired`.

    `updated_input` goes with `edited`, and only then. A `scope` beyond `once`, or `for_minutes`,
    leaves a standing answer as wide as `width`. A yes that is not the last one needed is logged as
    `approval.agreed`.
    """

    type = "approval.resolved"
    tightening = ("for_minutes", "width", "updated_input")
    decision: Resolution
    reason: str | None = None
    updated_input: Any = None
    scope: Scope = "once"
    for_minutes: Annotated[Decimal, UpTo(366 * 24 * 60, zero=False)] | None = None
    width: Width | None = None
    resolved_by: str | None = None
    resolved_by_name: Annotated[str | None, BY_CHIPS] = None
    decided_by: Annotated[DecidedBy | None, BY_CHIPS] = None
    cause: Annotated[Cause | None, BY_CHIPS] = None
    rules: Annotated[tuple[Rule, ...] | None, BY_CHIPS] = None
    agreed: Annotated[tuple[Named, ...] | None, BY_CHIPS] = None
    edited_by: Annotated[Named | None, BY_CHIPS] = None


@frozen(kw_only=True)
class ApprovalAgreed(ApprovalEvent):
    """A person said yes, and more must. `agreed` is everyone who has since the last edit."""

    type = "approval.agreed"
    decision: Literal["approved", "edited"]
    reason: str | None = None
    updated_input: Any = None
    agreed: tuple[Named, ...]
    edited_by: Named | None = None


@frozen(kw_only=True)
class ApprovalRouted(ApprovalEvent):
    """Hands an approval on to other approvers in its space. `reason` is shown on their card."""

    type = "approval.routed"
    to: Approver
    reason: str | None = None
    approvers: Annotated[tuple[str, ...], BY_CHIPS] = ()
    panels: Annotated[tuple[Panel, ...] | None, BY_CHIPS] = None
    by_name: Annotated[str | None, BY_CHIPS] = None


@frozen(kw_only=True)
class ApproversChanged(ApprovalEvent):
    approvers: tuple[str, ...]
    panels: tuple[Panel, ...]


@frozen(kw_only=True)
class ApprovalEscalated(ApproversChanged):
    """Nobody answered an approval in time, so further approvers may."""

    type = "approval.escalated"


@frozen(kw_only=True)
class ApprovalReassigned(ApproversChanged):
    """One of an open approval's approvers left, or lost the role that made them one."""

    type = "approval.reassigned"


@frozen(kw_only=True)
class ApprovalReminded(ApprovalEvent):
    """An approval's approvers are told again that it waits."""

    type = "approval.reminded"


@frozen(kw_only=True)
class ApprovalJudged(ApprovalEvent):
    """Policy judged an open approval again: policy changed, its run resumed, or it expired."""

    type = "approval.judged"
    judgement: Judgement


@frozen(kw_only=True)
class ApprovalExecuted(ApprovalEvent):
    """What became of an approval."""

    type = "approval.executed"
    outcome: Outcome
    detail: str | None = None


@frozen(kw_only=True)
class Option:
    value: str
    label: str | None = None
    description: str | None = None


@frozen(kw_only=True)
class Prompt:
    question_id: Name
    prompt: str
    options: tuple[Option, ...] = ()
    multi_select: bool = False
    allow_free_text: bool = True
    default_value: str | None = None


@frozen(kw_only=True)
class Answer:
    question_id: Name
    values: tuple[str, ...] = ()
    free_text: str | None = None


@frozen(kw_only=True)
class QuestionEvent(Event):
    reports = ("ask_id",)
    ask_id: QuestionId


@frozen(kw_only=True)
class QuestionAsk(QuestionEvent):
    """Puts questions to a person. `on_no_answer` says what happens after `timeout_seconds`."""

    type = "question.ask"
    tightening = ("approvers",)
    questions: tuple[Prompt, ...]
    timeout_seconds: Seconds = Decimal(900)
    on_no_answer: OnNoAnswer = "use_default"
    approvers: tuple[Approver, ...] | None = None
    expires_at: Annotated[datetime | None, BY_CHIPS] = None
    put_to: Annotated[tuple[str, ...], BY_CHIPS] = ()


@frozen(kw_only=True)
class QuestionAnswered(QuestionEvent):
    """Answers a question. A harness withdraws its own by sending no answers.

    Where a question takes one answer, `free_text` replaces a picked option.
    """

    type = "question.answered"
    answers: tuple[Answer, ...]
    resolved_by: str | None = None
    resolved_by_name: Annotated[str | None, BY_CHIPS] = None
    decided_by: Annotated[DecidedBy | None, BY_CHIPS] = None
    cause: Annotated[Cause | None, BY_CHIPS] = None
    reason: Annotated[str | None, BY_CHIPS] = None


def as_sent(event: Event) -> Event:
    """What the sender of a logged event posted."""
    if not isinstance(event, ApprovalAgreed):
        return event
    return ApprovalResolved(**asdict(event, recurse=False))


Asking = ApprovalRequest | QuestionAsk
Answering = ApprovalResolved | QuestionAnswered
AskEvent = ApprovalEvent | QuestionEvent
