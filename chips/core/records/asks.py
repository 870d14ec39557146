"""Approvals and questions."""

from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from attrs import frozen

from chips.core.actions import Action, Risk, Rule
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
from chips.core.policy import Part, Source
from chips.core.records.base import Work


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

    def listed_by(self) -> dict[str, Any]:
        return super().listed_by() | {
            "run_id": self.run_id,
            "state": self.state,
            "due": self.expires_at if self.state == "pending" else None,
            "for_people": True,
        }

    def searched_by(self) -> list[str | None]:
        return [*super().searched_by(), self.headline, self.resolved_by_name]


@frozen(kw_only=True)
class Approval(Ask):
    stored_as = "approval"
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

    def listed_by(self) -> dict[str, Any]:
        return super().listed_by() | {"for_people": self.for_people}

    def searched_by(self) -> list[str | None]:
        return [*super().searched_by(), self.action.kind, self.question, self.reason]


@frozen(kw_only=True)
class Question(Ask):
    stored_as = "question"
    id_field = "ask_id"
    ask_id: str
    questions: tuple[Prompt, ...]
    on_no_answer: OnNoAnswer
    answers: tuple[Answer, ...] | None = None
    timed_out: bool = False


def ask_class(ask_id: str) -> type[Ask]:
    return Approval if ask_id.startswith("apr_") else Question
