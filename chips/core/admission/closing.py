"""What Chips does with asks that nobody answers: as time passes, work stops and people go."""

from collections.abc import Sequence
from decimal import Decimal

from chips.core.access import is_admin, name_of
from chips.core.admission import approvals, approvers, asking, questions
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events.asks import ApprovalReminded, Cause
from chips.core.events.runs import RunCancel
from chips.core.log import SYSTEM, Actor, Entry
from chips.core.records.asks import Approval, Question, ask_class
from chips.core.records.runs import ENDED, Run
from chips.core.records.workspace import Space
from chips.core.refusals import Forbidden, InvalidEvent, NotFound

_LONGEST_REASON = 1000


def pending(draft: Draft, ask_ids: Sequence[str]) -> list[Approval | Question]:
    found = [draft.find(ask_class(ask_id), ask_id) for ask_id in ask_ids]
    return [ask for ask in found if isinstance(ask, Approval | Question) and ask.state == "pending"]


def expire(draft: Draft, ask_id: str, prepared: Prepared) -> bool:
    """Do what is due for an ask. Returns whether it is now closed, by this or by anything else."""
    for ask in pending(draft, [ask_id]):
        if asking.is_open(draft, ask):
            if isinstance(ask, Approval):
                _chase(draft, ask)
            return False
        if isinstance(ask, Approval):
            approvals.expire(draft, ask, prepared)
            continue
        questions.expire(draft, ask, prepared)
        if ask.on_no_answer == "cancel" and ask.run_id:
            stop(draft, draft.get(Run, ask.run_id), "Nobody answered its question in time.")
    return True


def _chase(draft: Draft, approval: Approval) -> None:
    """Remind and escalate. The record says what was done, so no node does it again."""

    def has_waited(seconds: Decimal | None) -> bool:
        return seconds is not None and draft.is_past(approval.moment_after(seconds), approval.seq)

    if not approval.reminded_at and has_waited(approval.remind_after):
        draft.append(SYSTEM, ApprovalReminded(**asking.about(approval)))
    approvers.escalate(draft, approval, has_waited)


def withdraw(draft: Draft, ask_ids: Sequence[str], reason: str, cause: Cause = "stopped") -> None:
    why = {"decided_by": "cancel", "cause": cause, "reason": reason[:_LONGEST_REASON]}
    for ask in pending(draft, ask_ids):
        if isinstance(ask, Question):
            questions.settle(draft, ask, answers=(), **why)
        else:
            approvals.settle(draft, ask, "denied", **why)


def abandon(draft: Draft, ask_ids: Sequence[str]) -> None:
    withdraw(draft, ask_ids, "Nobody is waiting: the agent is gone.", "abandoned")


def dismiss(draft: Draft, sender: Actor, ask_id: str, reason: str | None) -> None:
    """Chips closes a stuck ask for someone who need not be in its space, and tells them nothing."""
    ask = draft.find(ask_class(ask_id), ask_id)
    if ask is None or not (sender.id == ask.requester_id or is_admin(draft, sender)):
        if ask and sender.id in draft.get(Space, ask.space_id).members:
            raise Forbidden("Only the harness's owner or an admin may close an ask this way.")
        raise NotFound(f"There is no ask {ask_id} in your spaces.")
    if ask.state != "pending":
        raise InvalidEvent("This ask has already closed.")
    said = f"Closed by {name_of(draft, sender)}" + (f": {reason}" if reason else ".")
    withdraw(draft, [ask_id], said, "dismissed")


def review(draft: Draft, ask_ids: Sequence[str]) -> None:
    """After someone left or lost a role: find who may now answer each ask, or else close it."""
    for ask in pending(draft, ask_ids):
        if isinstance(ask, Question):
            can_go_on = bool(questions.still_asked(draft, ask))
        else:
            can_go_on = approvers.reassign(draft, ask)
        if not can_go_on:
            reason = "Too few of those who could answer are left."
            withdraw(draft, [ask.record_id], reason, "unanswerable")


def stop(draft: Draft, run: Run, reason: str) -> None:
    """Chips cancels a run, unless it has ended."""
    if run.state not in ENDED:
        cancel(draft, SYSTEM, RunCancel(run_id=run.run_id, space_id=run.space_id, reason=reason))


def cancel(draft: Draft, sender: Actor, event: RunCancel) -> Entry:
    entry = draft.append(sender, event)
    reason = f"The run was stopped: {event.reason}" if event.reason else "The run was stopped."
    withdraw(draft, draft.get(Run, event.run_id).open_asks, reason)
    return entry
