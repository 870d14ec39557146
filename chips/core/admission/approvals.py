"""Asking for approval, and what policy makes of an approval then and while it waits."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from attrs import evolve

from chips.core.admission import asking
from chips.core.admission.approvers import Seating, demanded, shortfall
from chips.core.admission.judging import situation, verdict_now
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events.asks import (
    ApprovalJudged,
    ApprovalRequest,
    ApprovalResolved,
    DecidedBy,
    Judgement,
    Panel,
    Resolution,
)
from chips.core.log import SYSTEM, Actor, Entry
from chips.core.masking.judging import judge
from chips.core.panels import everyone_in, panels_of, takes_more_than_the_owner, terms_of
from chips.core.policy import Signoff, Verdict
from chips.core.records.asks import Approval
from chips.core.records.workspace import Space
from chips.core.refusals import InvalidEvent

_THE_OWNER = Signoff(approvers=("owner",))
_DECIDED_BY: dict[str, DecidedBy] = {"rule": "rule", "standing": "standing", "level": "level"}


def request(draft: Draft, sender: Actor, event: ApprovalRequest, prepared: Prepared) -> Entry:
    assert prepared.reading and event.space_id
    asking.require_unused(draft, "approval_id", event.approval_id)
    if bool(event.escalate_to) != bool(event.escalate_after):
        raise InvalidEvent.at("escalate_to", "and escalate_after go together")
    terms, owner_id = terms_of(event), asking.owner_of(draft, sender.id)
    asking.require_known_names(draft, owner_id, event.space_id, event.approvers)
    verdict = judge(
        prepared.reading,
        situation(
            draft,
            sender.id,
            event.space_id,
            event.run_id,
            needs_person=event.needs_person,
            person_only=event.person_only or takes_more_than_the_owner(terms),
        ),
    )
    panels: Sequence[Panel] = ()
    if verdict.decision == "ask":
        asking.require_room(draft, sender.id)
        if terms or verdict.signoffs or owner_id not in draft.get(Space, event.space_id).members:
            seating = Seating(draft, owner_id, event.space_id)
            panels, verdict = _seated(seating, terms, verdict)
    judgement = Judgement(
        **_said_by(verdict),
        for_people=verdict.decision == "ask",
        rules=verdict.rules,
        offers=verdict.offers or None,
        approvers=everyone_in(panels) or (owner_id,),
        approvers_named=bool(event.approvers or verdict.approvers)
        or any(takes_more_than_the_owner(panel.signoff) for panel in panels),
        panels=tuple(panels) or None,
        fallback=event.fallback if verdict.may_fall_back else "deny",
        remind_after=_sooner(event.remind_after, verdict.remind_after),
    )
    expires_at = asking.deadline(draft, event.expires_in)
    entry = draft.append(sender, evolve(event, expires_at=expires_at, judgement=judgement))
    if verdict.decision != "ask":
        _obey(draft, draft.get(Approval, event.approval_id), verdict)
    return entry


def _seated(
    seating: Seating, terms: Signoff | None, verdict: Verdict
) -> tuple[Sequence[Panel], Verdict]:
    """An ask that nobody could approve is refused if that is its own doing, and else denied."""
    wanted = demanded(terms, verdict.signoffs) or [Panel(signoff=_THE_OWNER)]
    panels = [seating.filled(panel) for panel in wanted]
    if lack := shortfall(panels):
        if verdict.signoffs:
            return (), _unanswerable(verdict, lack)
        raise InvalidEvent.at("approvers", f"are too few: this ask needs {lack}")
    if terms and terms.escalate_to and not (verdict.signoffs or seating.named(terms.escalate_to)):
        raise InvalidEvent.at("escalate_to", "comes to nobody in this space")
    seating.admit(panels)
    return panels, verdict


def _unanswerable(verdict: Verdict, lack: str) -> Verdict:
    reason = f"Nobody can approve this. A rule needs {lack}."
    return evolve(verdict, decision="deny", source="rule", reason=reason)


def _sooner(one: Decimal | None, other: Decimal | None) -> Decimal | None:
    return min(one, other) if one and other else one or other


def _said_by(verdict: Verdict) -> dict[str, Any]:
    return {
        "why": verdict.reason,
        "basis": verdict.source,
        "risk": verdict.risk,
        "parts": verdict.parts,
        "guarded": verdict.guarded,
    }


def settle(draft: Draft, approval: Approval, decision: Resolution, **fields: Any) -> None:
    """Chips answers an approval itself."""
    answer = ApprovalResolved(
        **asking.by_chips(approval), approval_id=approval.approval_id, decision=decision, **fields
    )
    draft.append(SYSTEM, answer)


def _obey(draft: Draft, approval: Approval, verdict: Verdict) -> None:
    decision: Resolution = "approved" if verdict.decision == "allow" else "denied"
    settle(draft, approval, decision, decided_by=_DECIDED_BY[verdict.source], reason=verdict.reason)


def _is_for_others(approval: Approval) -> bool:
    """Whether its requester could not approve it alone. Nor then may a rule of theirs."""
    was_only_held = approval.basis in ("paused", "budget") and not approval.handed_on
    return not was_only_held and any(
        panel.signoff.quorum > 1 or approval.requester_id not in panel.people
        for panel in panels_of(approval)
    )


def judge_again(draft: Draft, approval: Approval, prepared: Prepared) -> None:
    """Policy may settle a waiting approval or demand more of it, but never demands less."""
    reading = prepared.as_asked.get(approval.approval_id)
    if reading is None:
        return
    verdict = verdict_now(draft, approval, reading)
    if verdict.decision == "ask":
        _tighten(draft, approval, verdict)
    elif verdict.decision == "deny" or not _is_for_others(approval):
        _obey(draft, approval, verdict)


def new_demands(draft: Draft, approval: Approval, verdict: Verdict) -> list[Panel]:
    """The panels that a verdict calls for, and that the approval does not have."""
    if not verdict.signoffs:
        return []
    present, seating = [panel.signoff for panel in approval.panels], Seating.of(draft, approval)
    wanted = demanded(approval.terms, verdict.signoffs)
    return [seating.filled(panel) for panel in wanted if panel.signoff not in present]


def _tighten(draft: Draft, approval: Approval, verdict: Verdict) -> None:
    added = new_demands(draft, approval, verdict)
    if lack := shortfall(added):
        return _obey(draft, approval, _unanswerable(verdict, lack))
    if verdict.source in ("paused", "budget") and _is_for_others(approval):
        verdict = evolve(verdict, source=approval.basis, reason=approval.why)
    fallback = approval.fallback if verdict.may_fall_back else "deny"
    remind_after = _sooner(approval.remind_after, verdict.remind_after)
    was = approval.why, approval.fallback, approval.remind_after
    if not added and (verdict.reason, fallback, remind_after) == was:
        return None
    Seating.of(draft, approval).admit(added)
    panels = (
        *(panels_of(approval) if added and approval.approvers_named else approval.panels),
        *added,
    )
    judgement = Judgement(
        **_said_by(verdict),
        for_people=True,
        rules=approval.rules,
        approvers=everyone_in(panels) or approval.approvers,
        approvers_named=approval.approvers_named or bool(added),
        panels=panels or None,
        fallback=fallback,
        remind_after=remind_after,
    )
    draft.append(SYSTEM, ApprovalJudged(**asking.about(approval), judgement=judgement))
    return None


def expire(draft: Draft, approval: Approval, prepared: Prepared) -> None:
    """A pause, a rule or a budget that came after the ask takes its fallback away."""
    if approval.fallback == "allow":
        verdict = verdict_now(draft, approval, prepared.as_asked[approval.approval_id])
        if verdict.decision != "allow" and not verdict.may_fall_back:
            _tighten(draft, approval, evolve(verdict, signoffs=()))
    settle(draft, approval, "expired", decided_by="expiry", reason="Nobody answered in time.")
