"""Counting yeses towards an approval's sign-offs."""

from collections.abc import Collection, Sequence

from chips.core.events.asks import ApprovalRequest, Panel
from chips.core.policy import Signoff
from chips.core.records.asks import Approval


def terms_of(request: ApprovalRequest) -> Signoff | None:
    """The sign-off that an ask demands by itself."""
    quorum = request.quorum or 1
    if not (request.approvers or quorum > 1 or request.not_requester or request.escalate_to):
        return None
    return Signoff(
        approvers=request.approvers or None,
        quorum=quorum,
        not_requester=bool(request.not_requester),
        escalate_after=request.escalate_after,
        escalate_to=request.escalate_to or None,
    )


def takes_more_than_the_owner(signoff: Signoff | None) -> bool:
    return signoff is not None and (signoff.quorum > 1 or signoff.not_requester)


def panels_of(approval: Approval) -> tuple[Panel, ...]:
    """An approval that demands nothing stores no panel, and any of its approvers meets it."""
    people = approval.approvers
    return approval.panels or (Panel(signoff=Signoff(approvers=people), people=people),)


def everyone_in(panels: Sequence[Panel]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(person for panel in panels for person in panel.people))


def yeses_missing(panel: Panel, agreed: Collection[str]) -> int:
    return max(panel.signoff.quorum - sum(person in agreed for person in panel.people), 0)


def fewest_more(panels: Sequence[Panel], agreed: Collection[str]) -> int:
    """How many more people must agree, at least. Zero only once every panel is met."""
    total, counted = 0, set[str]()
    for panel in sorted(panels, key=lambda each: -yeses_missing(each, agreed)):
        if counted.isdisjoint(panel.people):
            total += yeses_missing(panel, agreed)
            counted.update(panel.people)
    return total
