"""Approvals and questions, and their answers."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from attrs import frozen

from chips.core.actions import Action, Risk, Rule
from chips.core.events.base import Event
from chips.core.fields import BY_CHIPS, ApprovalId, Approver, Name, Path, QuestionId, Seconds, UpTo
from chips.core.policy import Part, Source

Resolution = Literal["approved", "edited", "denied", "expired"]
DecidedBy = Literal["person", "harness", "level", "rule", "standing", "expiry", "cancel"]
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
    `cwd` and `project` tell policy where a command runs and what counts as inside the project.
    """

    type = "approval.request"
    action: Action
    risk: tuple[Risk, ...] = ()
    expires_in: Seconds = Decimal(900)
    fallback: Fallback = "deny"
    question: str | None = None
    effect: str | None = None
    preview: Preview | None = None
    approvers: tuple[Approver, ...] | None = None
    editable: bool = True
    needs_person: bool = False
    person_only: bool = False
    step_id: str | None = None
    cwd: Path | None = None
    project: Path | None = None
    expires_at: Annotated[datetime | None, BY_CHIPS] = None
    judgement: Annotated[Judgement | None, BY_CHIPS] = None


@frozen(kw_only=True)
class ApprovalResolved(ApprovalEvent):
    """Answers an approval. The first answer wins, and only Chips says `expired`.

    `updated_input` goes with `edited`, and only then. A `scope` beyond `once`, or `for_minutes`,
    leaves a standing answer.
    """

    type = "approval.resolved"
    decision: Resolution
    reason: str | None = None
    updated_input: Any = None
    scope: Scope = "once"
    for_minutes: Annotated[Decimal, UpTo(366 * 24 * 60, zero=False)] | None = None
    resolved_by: str | None = None
    resolved_by_name: Annotated[str | None, BY_CHIPS] = None
    decided_by: Annotated[DecidedBy | None, BY_CHIPS] = None
    rules: Annotated[tuple[Rule, ...] | None, BY_CHIPS] = None


@frozen(kw_only=True)
class ApprovalRouted(ApprovalEvent):
    """Hands an approval on to other approvers in its space."""

    type = "approval.routed"
    to: Approver
    reason: str | None = None
    approvers: Annotated[tuple[str, ...], BY_CHIPS] = ()


@frozen(kw_only=True)
class ApprovalJudged(ApprovalEvent):
    """Policy judged an open approval again: its run resumed, or its fallback no longer holds."""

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
    questions: tuple[Prompt, ...]
    timeout_seconds: Seconds = Decimal(900)
    on_no_answer: OnNoAnswer = "use_default"
    approvers: tuple[Approver, ...] | None = None
    expires_at: Annotated[datetime | None, BY_CHIPS] = None
    put_to: Annotated[tuple[str, ...], BY_CHIPS] = ()


@frozen(kw_only=True)
class QuestionAnswered(QuestionEvent):
    """Answers a question. A harness withdraws its own by sending no answers."""

    type = "question.answered"
    answers: tuple[Answer, ...]
    resolved_by: str | None = None
    resolved_by_name: Annotated[str | None, BY_CHIPS] = None
    decided_by: Annotated[DecidedBy | None, BY_CHIPS] = None


def as_sent(event: Event) -> Event:
    """What the sender of a logged event posted."""
    return event


Asking = ApprovalRequest | QuestionAsk
Answering = ApprovalResolved | QuestionAnswered
AskEvent = ApprovalEvent | QuestionEvent
