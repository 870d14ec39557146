"""Approvals and questions, and what can happen to one."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from math import ceil
from typing import Any, Literal

from attrs import field, frozen

from chips.core.actions import Action, Facts, Risk, Rule, Width
from chips.core.events import asks
from chips.core.events.base import Event
from chips.core.policy import Offer, Part, Signoff, Source
from chips.core.records.base import Work

AskState = Literal["pending", "resolved"]

# From each state, where each event leads. No other event can be logged about an ask.
TRANSITIONS: dict[AskState, dict[type[Event], AskState]] = {
    "pending": {
        asks.ApprovalAgreed: "pending",  # A yes, short of the count.
        asks.ApprovalRouted: "pending",  # An approver hands it on.
        asks.ApprovalReassigned: "pending",  # An approver has gone.
        asks.ApprovalReminded: "pending",
        asks.ApprovalEscalated: "pending",
        asks.ApprovalJudged: "pending",  # Policy has changed, and still asks.
        asks.ApprovalExecuted: "pending",  # The harness did not wait.
        asks.ApprovalResolved: "resolved",  # By a person, the harness, policy, expiry or a Stop.
        asks.QuestionAnswered: "resolved",
    },
    "resolved": {
        asks.ApprovalExecuted: "resolved",
    },
}


def delay(seconds: Decimal) -> timedelta:
    """No finer than the log's times."""
    return timedelta(milliseconds=ceil(seconds * 1000))


@frozen(kw_only=True)
class Ask(Work):
    """What approvals and questions share.

    While `truncated`, each field in `in_log` is abridged, and whole in the event with that seq.
    `excerpts` are texts that a search finds it by, besides the fields here.
    """

    run_id: str | None
    goal: str | None
    headline: str
    state: AskState = "pending"
    requester_id: str
    approvers: tuple[str, ...]
    approvers_named: bool
    asked_at: datetime
    expires_at: datetime
    resolved_at: datetime | None = None
    resolved_by: str | None = None
    resolved_by_name: str | None = None
    resolved_on: str | None = None
    decided_by: asks.DecidedBy | None = None
    cause: asks.Cause | None = None
    reason: str | None = None
    truncated: bool = False
    in_log: dict[str, int] = field(factory=dict)
    excerpts: tuple[str, ...] = ()

    def next_due(self) -> datetime:
        return self.expires_at

    def listed_by(self) -> dict[str, Any]:
        return super().listed_by() | {
            "run_id": self.run_id,
            "state": self.state,
            "due": self.resolved_at or self.next_due(),
            "for_people": True,
        }

    def searched_by(self) -> list[str | None]:
        own = self.headline, self.resolved_by_name, self.reason, *self.excerpts
        return [*super().searched_by(), *own]


@frozen(kw_only=True)
class HandOn:
    by: str
    by_name: str | None
    note: str | None


@frozen(kw_only=True)
class Approval(Ask):
    """While it is pending, `updated_input` is an edit that waits for more people to agree.

    `quorum` is how many must. `terms` is the sign-off that the ask itself demanded, if any.
    """

    stored_as = "approval"
    id_field = "approval_id"
    approval_id: str
    resolution: asks.Resolution | None = None
    updated_input: Any = None
    edited_by: asks.Named | None = None
    scope: asks.Scope | None = None
    for_minutes: Decimal | None = None
    width: Width | None = None
    action: Action
    risk: tuple[Risk, ...]
    declared_risk: tuple[Risk, ...]
    question: str | None
    effect: str | None
    preview: asks.Preview | None
    context: dict[str, str] | None
    editable: bool
    input_schema: dict[str, Any] | None
    needs_person: bool
    person_only: bool
    fallback: asks.Fallback
    step_id: str | None
    cwd: str | None
    project: str | None
    facts: Facts | None
    why: str
    basis: Source
    parts: tuple[Part, ...]
    rules: tuple[Rule, ...]
    offers: tuple[Offer, ...]
    guarded: bool
    for_people: bool
    terms: Signoff | None
    panels: tuple[asks.Panel, ...] = ()
    quorum: int = 1
    not_requester: bool = False
    agreed: tuple[asks.Named, ...] = ()
    handed_on: HandOn | None = None
    remind_after: Decimal | None
    reminded_at: datetime | None = None
    escalated_at: datetime | None = None
    outcome: asks.Outcome | None = None
    outcome_detail: str | None = None

    def moment_after(self, seconds: Decimal) -> datetime:
        return self.asked_at + delay(seconds)

    def _delays(self) -> Iterator[Decimal]:
        if self.remind_after and not self.reminded_at:
            yield self.remind_after
        for panel in self.panels:
            if panel.signoff.escalate_after and not panel.escalated:
                yield panel.signoff.escalate_after

    def next_due(self) -> datetime:
        return min([self.expires_at, *map(self.moment_after, self._delays())])

    def listed_by(self) -> dict[str, Any]:
        return super().listed_by() | {"for_people": self.for_people}

    def searched_by(self) -> list[str | None]:
        context = self.context.values() if self.context else ()
        return [*super().searched_by(), self.action.kind, self.question, *context]


@frozen(kw_only=True)
class Question(Ask):
    """`named` are its approvers as it named them. One who no longer fits a name cannot answer."""

    stored_as = "question"
    id_field = "ask_id"
    ask_id: str
    questions: tuple[asks.Prompt, ...]
    on_no_answer: asks.OnNoAnswer
    named: tuple[str, ...]
    answers: tuple[asks.Answer, ...] | None = None
    timed_out: bool = False


def ask_class(ask_id: str) -> type[Ask]:
    return Approval if ask_id.startswith("apr_") else Question
