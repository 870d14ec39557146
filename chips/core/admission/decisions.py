"""A person's or a harness's answer to an approval."""

from typing import Any

import simplejson
from attrs import evolve

from chips.core.access import governed_harness
from chips.core.admission import asking, standing
from chips.core.admission.approvals import new_demands
from chips.core.admission.judging import verdict_now
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events.asks import ApprovalAgreed, ApprovalResolved, Named
from chips.core.log import Actor, Entry
from chips.core.panels import fewest_more, yeses_missing
from chips.core.records.asks import Approval
from chips.core.refusals import Forbidden, InvalidEvent, Unavailable


def stands(event: ApprovalResolved) -> bool:
    return event.scope != "once" or event.for_minutes is not None


def resolve(draft: Draft, sender: Actor, event: ApprovalResolved, prepared: Prepared) -> Entry:
    approval = draft.get(Approval, event.approval_id)
    fields = asking.signed_by(draft, sender, event)
    _require_right(draft, sender, approval, event)
    asking.require_open(draft, approval)
    if (event.decision == "edited") != (event.updated_input is not None):
        raise InvalidEvent.at("updated_input", "goes with the decision edited, and only then")
    if stands(event):
        fields["rules"] = standing.rules_left(draft, prepared.whole(approval), event)
    if event.decision == "edited":
        _require_sound_edit(draft, sender, approval, prepared)
    if event.decision == "denied" or sender.kind == "harness":
        return draft.append(sender, evolve(event, **fields))

    count = _count(approval, Named(id=sender.id, name=fields["resolved_by_name"]), event, prepared)
    if approval.panels and fewest_more(approval.panels, {each.id for each in count["agreed"]}):
        if stands(event):
            raise InvalidEvent("Several people must agree to this, so it cannot be remembered.")
        agreed = ApprovalAgreed(
            **asking.about(approval),
            **count,
            idempotency_key=event.idempotency_key,
            decision="edited" if event.decision == "edited" else "approved",
            reason=event.reason,
            updated_input=event.updated_input,
        )
        return draft.append(sender, agreed)
    return draft.append(sender, evolve(event, **fields, **count))


def _require_right(
    draft: Draft, sender: Actor, approval: Approval, event: ApprovalResolved
) -> None:
    if event.decision == "expired":
        raise Forbidden("Only Chips says that an ask expired.")
    if sender.kind == "harness":
        if stands(event):
            raise Forbidden(
                "A harness answers only with scope once. Standing answers are a person's."
            )
        reserved = approval.approvers_named or approval.guarded or approval.person_only
        if reserved and event.decision != "denied":
            raise Forbidden(
                "Only a person may say yes to this ask. A harness may only withdraw it."
            )
        return
    if event.decision != "denied" or not asking.may_deny(draft, sender, approval):
        is_barred = approval.not_requester and sender.id not in approval.approvers
        if is_barred and sender.id == approval.requester_id:
            raise Forbidden("Your own agent asked this, so someone else must approve it.")
        asking.require_approver(sender, approval)
    if stands(event):
        governed_harness(draft, sender, approval.harness_id, "give it a standing answer")


def _count(
    approval: Approval, person: Named, event: ApprovalResolved, prepared: Prepared
) -> dict[str, Any]:
    """Who has agreed, with this yes. It names its input, so it counts for no other."""
    if event.decision == "edited":
        if not _same(event.updated_input, prepared.whole(approval).updated_input):
            return {"agreed": (person,) if approval.panels else None, "edited_by": person}
    elif approval.edited_by:
        raise InvalidEvent(
            f"{approval.edited_by.name} edited this ask. Read it again, and approve the edit.",
            stale=True,
        )
    if any(each.id == person.id for each in approval.agreed):
        raise InvalidEvent("You have already agreed. Someone else must, too.")
    agreed = (*approval.agreed, person) if approval.panels else None
    return {"agreed": agreed, "edited_by": approval.edited_by}


def _same(edit: Any, proposed: Any) -> bool:
    # As text, because in Python true equals 1.
    return proposed is not None and (
        simplejson.dumps(edit, sort_keys=True) == simplejson.dumps(proposed, sort_keys=True)
    )


def _require_sound_edit(
    draft: Draft, sender: Actor, approval: Approval, prepared: Prepared
) -> None:
    """An edit is a yes to another action, so it must be one that the sender could say yes to."""
    if not approval.editable:
        raise InvalidEvent("This ask cannot be edited. Approve it or deny it.")
    if prepared.reading is None:
        raise Unavailable("This ask changed while it was being read. Send this again.")
    if prepared.misfits:
        faults = "; ".join(
            f"{path.partition('.')[2]}: {message}".removeprefix(": ")
            for path, message in prepared.misfits
        )
        raise InvalidEvent(
            f"The agent cannot take this edit. {faults}.",
            issues=[{"path": path, "message": message} for path, message in prepared.misfits],
        )
    verdict = verdict_now(draft, approval, prepared.reading)
    if verdict.decision == "deny":
        raise InvalidEvent(f"Policy denies the edited action. {verdict.reason}")
    if sender.kind == "harness" and (verdict.guarded or verdict.signoffs):
        raise Forbidden("Only a person may say yes to the edited action.")
    if any(yeses_missing(panel, {sender.id}) for panel in new_demands(draft, approval, verdict)):
        raise Forbidden(f"A rule needs other approvers for the edited action. {verdict.reason}")
