"""Asking for approval, and every way that one is answered."""

import glob

from attrs import evolve

from chips.core.access import governed_harness
from chips.core.actions import Rule, When
from chips.core.admission import asking
from chips.core.admission.judging import situation, verdict_now
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events.asks import (
    ApprovalJudged,
    ApprovalRequest,
    ApprovalResolved,
    ApprovalRouted,
    DecidedBy,
    Judgement,
    Resolution,
)
from chips.core.log import SYSTEM, Actor, Entry
from chips.core.policy import Verdict, judge
from chips.core.policy.reading import MAX_QUOTED_IN_RULE
from chips.core.records.asks import Approval
from chips.core.records.runs import ENDED, Run
from chips.core.refusals import Forbidden, InvalidEvent
from chips.core.wire import dumps


def request(draft: Draft, sender: Actor, event: ApprovalRequest, prepared: Prepared) -> Entry:
    assert prepared.reading and event.space_id
    asking.require_unused(draft, "approval_id", event.approval_id)
    verdict = judge(
        prepared.reading,
        situation(
            draft,
            sender.id,
            event.space_id,
            event.run_id,
            needs_person=event.needs_person,
            person_only=event.person_only,
        ),
    )
    if verdict.decision == "ask":
        asking.require_room(draft, sender.id)
    named = verdict.approvers or event.approvers
    judgement = Judgement(
        why=verdict.reason,
        basis=verdict.source,
        for_people=verdict.decision == "ask",
        risk=verdict.risk,
        parts=verdict.parts,
        rules=verdict.rules,
        approvers=asking.approvers_for(draft, sender.id, event.space_id, named),
        approvers_named=bool(named),
        guarded=verdict.guarded,
        fallback=event.fallback if verdict.may_fall_back else "deny",
    )
    expires_at = asking.deadline(draft, event.expires_in)
    entry = draft.append(sender, evolve(event, expires_at=expires_at, judgement=judgement))
    if verdict.decision != "ask":
        _obey(draft, draft.get(Approval, event.approval_id), verdict)
    return entry


def settle(
    draft: Draft, approval: Approval, decision: Resolution, decided_by: DecidedBy, reason: str
) -> None:
    """Chips answers an approval itself."""
    answer = ApprovalResolved(
        **asking.by_chips(approval),
        approval_id=approval.approval_id,
        decision=decision,
        decided_by=decided_by,
        reason=reason,
    )
    draft.append(SYSTEM, answer)


def _obey(draft: Draft, approval: Approval, verdict: Verdict) -> None:
    decided_by: dict[str, DecidedBy] = {"rule": "rule", "standing": "standing", "level": "level"}
    decision: Resolution = "approved" if verdict.decision == "allow" else "denied"
    settle(draft, approval, decision, decided_by[verdict.source], verdict.reason)


def judge_again(draft: Draft, approval: Approval, prepared: Prepared) -> None:
    verdict = verdict_now(draft, approval, prepared)
    if verdict.decision != "ask":
        _obey(draft, approval, verdict)
    elif verdict.reason != approval.why:
        _log_judgement(draft, approval, verdict)


def expire(draft: Draft, approval: Approval, prepared: Prepared) -> None:
    """A pause, a rule or a budget that came after the ask takes its fallback away."""
    if approval.fallback == "allow":
        verdict = verdict_now(draft, approval, prepared)
        if verdict.decision != "allow" and not verdict.may_fall_back:
            _log_judgement(draft, approval, verdict)
    settle(draft, approval, "expired", "expiry", "Nobody answered in time.")


def _reserved_for(draft: Draft, approval: Approval, verdict: Verdict) -> tuple[str, ...] | None:
    """The people whom a rule names to answer, if one does."""
    if not verdict.approvers:
        return None
    return asking.approvers_for(draft, approval.harness_id, approval.space_id, verdict.approvers)


def _log_judgement(draft: Draft, approval: Approval, verdict: Verdict) -> None:
    judgement = Judgement(
        why=verdict.reason,
        basis=verdict.source,
        for_people=True,
        risk=verdict.risk,
        parts=verdict.parts,
        rules=approval.rules,  # A person may be looking at these, so they never change.
        approvers=_reserved_for(draft, approval, verdict) or approval.approvers,
        approvers_named=approval.approvers_named or bool(verdict.approvers),
        guarded=verdict.guarded,
        fallback=approval.fallback if verdict.may_fall_back else "deny",
    )
    judged = ApprovalJudged(
        run_id=approval.run_id,
        space_id=approval.space_id,
        approval_id=approval.approval_id,
        judgement=judgement,
    )
    draft.append(SYSTEM, judged)


def resolve(draft: Draft, sender: Actor, event: ApprovalResolved, prepared: Prepared) -> Entry:
    approval = draft.get(Approval, event.approval_id)
    signature = asking.signed_by(draft, sender, event)
    stands = event.scope != "once" or event.for_minutes is not None
    if event.decision == "expired":
        raise Forbidden("Only Chips says that an ask expired.")
    if sender.kind == "harness":
        _require_harness_may(approval, event, stands)
    else:
        asking.require_approver(sender, approval)
        if stands:
            governed_harness(draft, sender, approval.harness_id, "give it a standing answer")
    asking.require_open(draft, approval)
    if (event.decision == "edited") != (event.updated_input is not None):
        raise InvalidEvent.at("updated_input", "goes with the decision edited, and only then")
    if event.decision == "edited":
        _require_sound_edit(draft, sender, approval, event, prepared)
    rules = _rules_left(draft, approval, event) if stands else ()
    return draft.append(sender, evolve(event, **signature, rules=rules or None))


def _require_harness_may(approval: Approval, event: ApprovalResolved, stands: bool) -> None:
    if stands:
        raise Forbidden("A harness answers only with scope once. Standing answers are a person's.")
    reserved = approval.approvers_named or approval.guarded or approval.person_only
    if reserved and event.decision != "denied":
        raise Forbidden("Only a person may say yes to this ask. A harness may only withdraw it.")


def _require_sound_edit(
    draft: Draft, sender: Actor, approval: Approval, event: ApprovalResolved, prepared: Prepared
) -> None:
    """An edit is a yes to another action, so it must be one that the sender could say yes to."""
    if not approval.editable:
        raise InvalidEvent("This ask cannot be edited. Approve it or deny it.")
    verdict = verdict_now(
        draft, approval, prepared, evolve(approval.action, input=event.updated_input)
    )
    if verdict.decision == "deny":
        raise InvalidEvent(f"Policy denies the edited action. {verdict.reason}")
    if sender.kind == "harness" and (verdict.guarded or verdict.approvers):
        raise Forbidden("Only a person may say yes to the edited action.")
    entitled = _reserved_for(draft, approval, verdict)
    if entitled is None or sender.id in entitled:
        return
    # Someone who was handed the ask stands in for the people whom its own rule named.
    if entitled != _reserved_for(draft, approval, verdict_now(draft, approval, prepared)):
        raise Forbidden(f"A rule names other approvers for the edited action. {verdict.reason}")


def _rules_left(draft: Draft, approval: Approval, event: ApprovalResolved) -> tuple[Rule, ...]:
    if event.decision == "edited":
        return ()
    if event.scope == "session" and (
        approval.run_id is None or draft.get(Run, approval.run_id).state in ENDED
    ):
        return ()
    if event.decision == "approved":
        return approval.rules
    action = approval.action
    if not approval.rules and len(dumps(action.input)) > MAX_QUOTED_IN_RULE:
        return ()
    exactly = Rule(match=glob.escape(action.kind), decision="deny", when=When(input=action.input))
    shown = approval.rules or (exactly,)
    return tuple(evolve(rule, decision="deny", reason=event.reason) for rule in shown)


def hand_on(draft: Draft, sender: Actor, event: ApprovalRouted, _: Prepared) -> Entry:
    approval = draft.get(Approval, event.approval_id)
    asking.require_approver(sender, approval)
    asking.require_open(draft, approval)
    people = asking.people_for(draft, approval.harness_id, approval.space_id, (event.to,))
    if not people:
        raise InvalidEvent.at("to", "names nobody in this ask's space")
    return draft.append(sender, evolve(event, approvers=people))
