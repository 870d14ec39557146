"""Whose yes a rule demands. Rules never replace each other: every one's demand must be met."""

from decimal import Decimal

from attrs import frozen

from chips.core.actions import Rule


@frozen(kw_only=True)
class Signoff:
    """A yes from `quorum` different `approvers`, or from the ask's own if the rule names none.

    Its escalation widens this sign-off alone, so a member's rule cannot widen an admin's.
    """

    approvers: tuple[str, ...] | None = None
    quorum: int = 1
    not_requester: bool = False
    escalate_after: Decimal | None = None
    escalate_to: tuple[str, ...] | None = None
    by_admin: bool = False


def signoff_of(rule: Rule, by_admin: bool) -> Signoff | None:
    if not (rule.approvers or (rule.quorum or 1) > 1 or rule.not_requester or rule.escalate_to):
        return None
    return Signoff(
        approvers=rule.approvers or None,
        quorum=rule.quorum or 1,
        not_requester=rule.not_requester,
        escalate_after=rule.escalate_after,
        escalate_to=rule.escalate_to,
        by_admin=by_admin,
    )
