"""Approvals and questions."""

from typing import Any, TypeVar

from chips.core import bulk
from chips.core.events import asks
from chips.core.gists import excerpts_of, gist_of, texts_in
from chips.core.log import Entry
from chips.core.panels import fewest_more, takes_more_than_the_owner, terms_of
from chips.core.projection.runs import origin, with_open_asks
from chips.core.projection.standing import leave_standing
from chips.core.records.asks import TRANSITIONS, Approval, Ask, HandOn, Question, ask_class
from chips.core.records.cost import Tally
from chips.core.records.runs import Run
from chips.core.records.workspace import Harness
from chips.core.state import State
from chips.core.text import one_line
from chips.core.thawing import evolve

A = TypeVar("A", bound=Ask)

_LONGEST_NOTE = 2000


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
        **bulk.to_keep(entry, {}),
        "run_id": event.run_id,
        "goal": goal,
        "requester_id": state.get(Harness, entry.actor.id).owner_id,
        "asked_at": entry.ts,
        "expires_at": event.expires_at,
    }


def _judged(judgement: asks.Judgement) -> dict[str, Any]:
    """What changes when policy judges again. A person may be choosing among the offers."""
    return {
        "why": judgement.why,
        "basis": judgement.basis,
        "for_people": judgement.for_people,
        "risk": judgement.risk,
        "approvers": judgement.approvers,
        "approvers_named": judgement.approvers_named,
        "guarded": judgement.guarded,
        "fallback": judgement.fallback,
        "panels": judgement.panels or (),
        "remind_after": judgement.remind_after,
    }


def request(event: asks.ApprovalRequest, entry: Entry, state: State) -> None:
    assert event.judgement
    gist, terms = gist_of(event.action, event.question), terms_of(event)
    headline = one_line(gist)
    approval = Approval(
        **_open(event, entry, state),
        **_judged(event.judgement),
        approval_id=event.approval_id,
        headline=headline,
        excerpts=excerpts_of([gist]) if headline != gist else (),
        declared_risk=event.risk,
        editable=event.editable,
        needs_person=event.needs_person,
        person_only=event.person_only or takes_more_than_the_owner(terms),
        terms=terms,
        step_id=event.step_id,
        cwd=event.cwd,
        project=event.project,
    )
    state.put(_recounted(approval))


def ask_questions(event: asks.QuestionAsk, entry: Entry, state: State) -> None:
    state.put(
        Question(
            **_open(event, entry, state),
            ask_id=event.ask_id,
            headline=one_line(event.questions[0].prompt),
            excerpts=excerpts_of(prompt.prompt for prompt in event.questions),
            on_no_answer=event.on_no_answer,
            named=event.approvers or ("owner",),
            approvers=event.put_to,
            approvers_named=bool(event.approvers),
        )
    )


def _recounted(approval: Approval) -> Approval:
    """Only the yeses of those who are still its approvers count."""
    if not approval.panels:
        return approval
    agreed = tuple(each for each in approval.agreed if each.id in approval.approvers)
    return evolve(
        approval,
        agreed=agreed,
        quorum=len(agreed) + fewest_more(approval.panels, {each.id for each in agreed}),
        not_requester=any(panel.signoff.not_requester for panel in approval.panels),
    )


def _as_edited(
    approval: Approval, event: asks.ApprovalResolved | asks.ApprovalAgreed
) -> dict[str, Any]:
    """The headline follows an edit, and goes back if the edit comes to nothing."""
    edit = event.updated_input
    if edit is None and approval.updated_input is None:
        return {}
    asked = one_line(gist_of(approval.action, approval.question))
    if edit is None:
        return {"headline": asked, "edited_by": None}
    return {
        "headline": one_line(gist_of(evolve(approval.action, input=edit), approval.question)),
        "excerpts": (*approval.excerpts[:2], *excerpts_of([asked, *texts_in(edit)])),
        "edited_by": event.edited_by,
    }


def _approval_changes(approval: Approval, entry: Entry) -> dict[str, Any]:
    match event := entry.event:
        case asks.ApprovalResolved():
            return {
                **_as_edited(approval, event),
                "resolution": event.decision,
                "scope": event.scope,
                "for_minutes": event.for_minutes,
                "width": event.width,
                "agreed": event.agreed or approval.agreed,
            }
        case asks.ApprovalAgreed():
            return {**_as_edited(approval, event), "agreed": event.agreed}
        case asks.ApprovalRouted():
            note = event.reason and event.reason[:_LONGEST_NOTE]
            return {
                "approvers": event.approvers,
                "approvers_named": True,
                "panels": event.panels or (),
                "handed_on": HandOn(by=entry.actor.id, by_name=event.by_name, note=note),
            }
        case asks.ApprovalEscalated():
            return {"approvers": event.approvers, "panels": event.panels, "escalated_at": entry.ts}
        case asks.ApprovalReassigned():
            return {"approvers": event.approvers, "panels": event.panels}
        case asks.ApprovalReminded():
            return {"reminded_at": entry.ts}
        case asks.ApprovalJudged():
            parts = () if "parts" in approval.in_log else event.judgement.parts
            return _judged(event.judgement) | {"parts": parts}
        case asks.ApprovalExecuted():
            return {"outcome": event.outcome}
    return {}


def _question_changes(question: Ask, event: asks.QuestionAnswered) -> dict[str, Any]:
    given = (text for answer in event.answers for text in (*answer.values, answer.free_text))
    return {
        "timed_out": event.decided_by == "expiry",
        "excerpts": (*question.excerpts, *excerpts_of(given)),
    }


def after(ask: A, entry: Entry) -> A:
    """An ask as a later entry about it leaves it. A wait uses this to answer with no query."""
    event = entry.event
    changes = bulk.to_keep(entry, ask.in_log)
    changes["state"] = TRANSITIONS[ask.state][type(event)]
    if isinstance(ask, Approval):
        changes |= _approval_changes(ask, entry)
    elif isinstance(event, asks.QuestionAnswered):
        changes |= _question_changes(ask, event)
    if isinstance(event, asks.Answering):
        changes |= {
            "resolved_at": entry.ts,
            "resolved_by": entry.actor.id,
            "resolved_by_name": event.resolved_by_name,
            "resolved_on": entry.actor.device_id,
            "decided_by": event.decided_by,
            "cause": event.cause,
        }
    later: Any = evolve(ask, **changes)
    return _recounted(later) if later.state == "pending" else later  # type: ignore[return-value]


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
