"""Closing asks that nobody answered: at their deadline, or because their work was stopped."""

from collections.abc import Sequence

from chips.core.admission import approvals, questions
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events.runs import RunCancel
from chips.core.log import SYSTEM, Actor, Entry
from chips.core.records.asks import Approval, Question, ask_class
from chips.core.records.runs import ENDED, Run
from chips.core.records.workspace import Space


def pending(draft: Draft, ask_ids: Sequence[str]) -> list[Approval | Question]:
    found = [draft.find(ask_class(ask_id), ask_id) for ask_id in ask_ids]
    return [ask for ask in found if isinstance(ask, Approval | Question) and ask.state == "pending"]


def expire(draft: Draft, ask_id: str, prepared: Prepared) -> bool:
    """Expire an ask if it is due. Returns whether it is now closed, by this or by anything else."""
    for ask in pending(draft, [ask_id]):
        if draft.now < ask.expires_at:
            return False
        if isinstance(ask, Approval):
            approvals.expire(draft, ask, prepared)
            continue
        questions.settle(draft, ask, "expiry")
        if ask.on_no_answer == "cancel" and ask.run_id:
            stop(draft, draft.get(Run, ask.run_id), "Nobody answered its question in time.")
    return True


def withdraw(draft: Draft, ask_ids: Sequence[str], reason: str) -> None:
    for ask in pending(draft, ask_ids):
        if isinstance(ask, Question):
            questions.settle(draft, ask, "cancel")
        else:
            approvals.settle(draft, ask, "denied", "cancel", reason)


def abandon(draft: Draft, ask_ids: Sequence[str]) -> None:
    withdraw(draft, ask_ids, "Nobody is waiting: the agent is gone.")


def review(draft: Draft, ask_ids: Sequence[str]) -> None:
    for ask in pending(draft, ask_ids):
        if draft.get(Space, ask.space_id).members.keys().isdisjoint(ask.approvers):
            withdraw(draft, [ask.record_id], "Nobody who could answer is left.")


def stop(draft: Draft, run: Run, reason: str) -> None:
    """Chips cancels a run, unless it has ended."""
    if run.state not in ENDED:
        cancel(draft, SYSTEM, RunCancel(run_id=run.run_id, space_id=run.space_id, reason=reason))


def cancel(draft: Draft, sender: Actor, event: RunCancel) -> Entry:
    entry = draft.append(sender, event)
    reason = f"The run was stopped: {event.reason}" if event.reason else "The run was stopped."
    withdraw(draft, draft.get(Run, event.run_id).open_asks, reason[:1000])
    return entry
