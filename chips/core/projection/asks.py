"""Approvals and questions."""

from typing import Any, TypeVar

from attrs import asdict, evolve

from chips.core.actions import Action
from chips.core.events import asks
from chips.core.log import Entry
from chips.core.projection.runs import origin, with_open_asks
from chips.core.projection.standing import leave_standing
from chips.core.records.asks import Approval, Ask, Question, ask_class
from chips.core.records.cost import Tally
from chips.core.records.runs import Run
from chips.core.state import State
from chips.core.text import one_line

A = TypeVar("A", bound=Ask)

# The input fields that say most about an action, best first.
_TELLING_FIELDS = ("command", "file_path", "path", "url", "pattern", "query")


def _headline(action: Action) -> str:
    fields = action.input if isinstance(action.input, dict) else {}
    telling = (fields.get(name) for name in _TELLING_FIELDS)
    return one_line(next((text for text in telling if text and isinstance(text, str)), action.kind))


def _open(event: asks.Asking, entry: Entry, state: State) -> dict[str, Any]:
    """Count a new ask as open, and return the fields that every ask has."""
    goal = None
    if event.run_id:
        run = state.get(Run, event.run_id)
        state.put(with_open_asks(run, (*run.open_asks, event.ask_id)))
        goal = one_line(run.goal)
    state.update(Tally, entry.actor.id, open_asks=state.get(Tally, entry.actor.id).open_asks + 1)
    return {
        **origin(entry, state),
        "run_id": event.run_id,
        "goal": goal,
        "asked_at": entry.ts,
        "expires_at": event.expires_at,
    }


def request(event: asks.ApprovalRequest, entry: Entry, state: State) -> None:
    assert event.judgement
    state.put(
        Approval(
            **_open(event, entry, state),
            **asdict(event.judgement, recurse=False),
            approval_id=event.approval_id,
            headline=_headline(event.action),
            action=event.action,
            declared_risk=event.risk,
            question=event.question,
            effect=event.effect,
            preview=event.preview,
            editable=event.editable,
            needs_person=event.needs_person,
            person_only=event.person_only,
            step_id=event.step_id,
            cwd=event.cwd,
            project=event.project,
        )
    )


def ask_questions(event: asks.QuestionAsk, entry: Entry, state: State) -> None:
    state.put(
        Question(
            **_open(event, entry, state),
            ask_id=event.ask_id,
            headline=one_line(event.questions[0].prompt),
            questions=event.questions,
            on_no_answer=event.on_no_answer,
            approvers=event.put_to,
            approvers_named=bool(event.approvers),
        )
    )


def after(ask: A, entry: Entry) -> A:
    """An ask as a later entry about it leaves it. A wait uses this to answer with no query."""
    event = entry.event
    changes: dict[str, Any] = {}
    match event:
        case asks.ApprovalResolved():
            changes = {
                "resolution": event.decision,
                "reason": event.reason,
                "updated_input": event.updated_input,
                "scope": event.scope,
                "for_minutes": event.for_minutes,
            }
        case asks.QuestionAnswered():
            changes = {"answers": event.answers, "timed_out": event.decided_by == "expiry"}
        case asks.ApprovalRouted():
            changes = {"approvers": event.approvers, "approvers_named": True}
        case asks.ApprovalJudged():
            changes = asdict(event.judgement, recurse=False)
        case asks.ApprovalExecuted():
            changes = {"outcome": event.outcome, "outcome_detail": event.detail}
    if isinstance(event, asks.Answering):
        changes |= {
            "state": "resolved",
            "resolved_at": entry.ts,
            "resolved_by": entry.actor.id,
            "resolved_by_name": event.resolved_by_name,
            "resolved_on": entry.actor.device_id,
            "decided_by": event.decided_by,
        }
    return evolve(ask, **changes)


def change(event: asks.ApprovalEvent, entry: Entry, state: State) -> None:
    state.put(after(state.get(Approval, event.approval_id), entry))


def close(event: asks.Answering, entry: Entry, state: State) -> None:
    ask = state.get(ask_class(event.ask_id), event.ask_id)
    state.put(after(ask, entry))
    state.update(Tally, ask.harness_id, open_asks=state.get(Tally, ask.harness_id).open_asks - 1)
    if ask.run_id:
        run = state.get(Run, ask.run_id)
        state.put(
            with_open_asks(run, tuple(each for each in run.open_asks if each != event.ask_id))
        )
    if isinstance(event, asks.ApprovalResolved) and event.rules:
        leave_standing(event, entry, state, ask)
