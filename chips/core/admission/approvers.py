"""Who may say yes to an approval: when it arrives, after a hand-on or escalation, and as people go.

Nothing here gives an ask to its requester because others are missing.
"""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from attrs import evolve, frozen

from chips.core.access import name_of, people_meant
from chips.core.admission import asking
from chips.core.admission.guests import bring_in
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events.asks import ApprovalEscalated, ApprovalReassigned, ApprovalRouted, Panel
from chips.core.log import SYSTEM, Actor, Entry
from chips.core.panels import everyone_in, panels_of, takes_more_than_the_owner, yeses_missing
from chips.core.policy import Signoff
from chips.core.records.asks import Approval
from chips.core.records.workspace import Space
from chips.core.refusals import Forbidden, InvalidEvent


def demanded(terms: Signoff | None, by_rules: Sequence[Signoff]) -> list[Panel]:
    """An empty panel for each sign-off. A rule's list replaces the ask's, but not its count."""
    signoffs = list(by_rules) or ([terms] if terms else [])
    lender = next((each for each in (*signoffs, terms) if each and each.approvers), None)
    panels = []
    for number, signoff in enumerate(signoffs):
        namer = signoff if signoff.approvers else lender
        if namer and signoff.by_admin and takes_more_than_the_owner(signoff) and not namer.by_admin:
            namer = None  # The requester does not choose who makes up an admin's count.
        if terms:
            signoff = evolve(
                signoff,
                quorum=max(signoff.quorum, terms.quorum if number == 0 else 1),
                not_requester=signoff.not_requester or terms.not_requester,
            )
        default = ("any",) if takes_more_than_the_owner(signoff) else ("owner",)
        named = evolve(signoff, approvers=namer.approvers if namer else default)
        panels.append(Panel(signoff=named, brings_in=bool(namer and namer.by_admin)))
    if terms and lender is terms and all(p.signoff.approvers != terms.approvers for p in panels):
        panels.append(Panel(signoff=Signoff(approvers=terms.approvers)))
    return panels


@frozen
class Seating:
    """Finds the people for the panels of one requester's asks in one space."""

    _draft: Draft
    _requester_id: str
    _space_id: str

    @classmethod
    def of(cls, draft: Draft, approval: Approval) -> "Seating":
        return cls(draft, approval.requester_id, approval.space_id)

    def named(self, names: tuple[str, ...] | None, by_admin: bool = False) -> tuple[str, ...]:
        """An admin's names reach the whole workspace, and anyone else's only the space."""
        draft, owner_id, space_id = self._draft, self._requester_id, self._space_id
        if not by_admin:
            return asking.people_for(draft, owner_id, space_id, names or ())
        space = draft.get(Space, space_id)
        return people_meant(draft, space, asking.spelled_out(draft, names or (), owner_id))

    def eligible(self, panel: Panel, people: Sequence[str]) -> tuple[str, ...]:
        barred = self._requester_id if panel.signoff.not_requester else None
        return tuple(each for each in dict.fromkeys(people) if each != barred)

    def filled(self, panel: Panel) -> Panel:
        named = self.named(panel.signoff.approvers, panel.brings_in)
        return evolve(panel, people=self.eligible(panel, named))

    def reviewed(self, panel: Panel) -> Panel:
        """Without those who have gone. If too few are left, with whomever its names now mean.

        The space's owner is often the requester, and must not pick among those whom an admin named.
        """
        signoff, named = panel.signoff, self.filled(panel).people
        present = {*self._draft.get(Space, self._space_id).members}
        if panel.brings_in:
            present.update(named)
        if signoff.by_admin and panel.escalated:
            present.update(self.named(signoff.escalate_to, by_admin=True))
        entitled = present.intersection([*named, *panel.stand_ins])
        people = [each for each in panel.people if each in entitled]
        if len(people) < panel.signoff.quorum:
            returning = panel.stood_down if panel.signoff.quorum == 1 else ()
            barred = {self._requester_id, *panel.stood_down}.difference(returning)
            people += [each for each in named if each not in barred and each not in people]
        return evolve(panel, people=tuple(people))

    def escalated(self, panel: Panel) -> Panel:
        """Someone who handed their place on does not get a second one."""
        signoff = panel.signoff
        barred = {*panel.people, *(panel.stood_down if signoff.quorum > 1 else ())}
        if "owner" not in (signoff.escalate_to or ()):
            barred.add(self._requester_id)
        named = self.named(signoff.escalate_to, signoff.by_admin)
        added = self.eligible(panel, [each for each in named if each not in barred])
        return evolve(
            panel, people=panel.people + added, stand_ins=panel.stand_ins + added, escalated=True
        )

    def admit(self, panels: Sequence[Panel]) -> None:
        """Only an admin's rule can have named anyone who is not in the space."""
        members = self._draft.get(Space, self._space_id).members
        if outsiders := tuple(each for each in everyone_in(panels) if each not in members):
            bring_in(self._draft, self._space_id, outsiders)


def shortfall(panels: Sequence[Panel]) -> str | None:
    """Why these panels could never all be met, if they could not."""
    for panel in panels:
        signoff, count = panel.signoff, len(panel.people)
        if count < signoff.quorum:
            needed = f"{signoff.quorum} approvers" if signoff.quorum > 1 else "an approver"
            besides = " besides the requester" * signoff.not_requester
            names = ", ".join(f"`{name}`" for name in (signoff.approvers or ())[:5])
            where = "the workspace" if panel.brings_in else "this space"
            found = f"only {count}" if count else "nobody"
            return f"{needed}{besides} from {names}, and {where} has {found}"
    return None


def escalate(
    draft: Draft, approval: Approval, has_waited: Callable[[Decimal | None], bool]
) -> None:
    seating = Seating.of(draft, approval)
    panels = tuple(
        seating.escalated(panel)
        if not panel.escalated and has_waited(panel.signoff.escalate_after)
        else panel
        for panel in approval.panels
    )
    if panels != approval.panels:
        seating.admit(panels)
        draft.append(SYSTEM, ApprovalEscalated(**_seated(approval, panels)))


def reassign(draft: Draft, approval: Approval) -> bool:
    """Returns whether enough people are left. Those whom an admin's rule needs come back in."""
    seating = Seating.of(draft, approval)
    panels = tuple(map(seating.reviewed, panels_of(approval)))
    if shortfall(panels):
        return False
    seating.admit(panels)
    if panels != panels_of(approval):
        draft.append(SYSTEM, ApprovalReassigned(**_seated(approval, panels)))
    return True


def _seated(approval: Approval, panels: tuple[Panel, ...]) -> dict[str, Any]:
    return asking.about(approval) | {"approvers": everyone_in(panels), "panels": panels}


def hand_on(draft: Draft, sender: Actor, event: ApprovalRouted, _: Prepared) -> Entry:
    approval = draft.get(Approval, event.approval_id)
    asking.require_approver(sender, approval)
    asking.require_open(draft, approval)
    agreed = {each.id for each in approval.agreed}
    if sender.id in agreed:
        raise Forbidden("You have already agreed, so you have no answer left to hand on.")
    seating = Seating.of(draft, approval)
    to = seating.named((event.to,))
    if not to:
        raise InvalidEvent.at("to", "names nobody in this ask's space")
    panels = tuple(
        _handed(panel, sender.id, seating.eligible(panel, to))
        if sender.id in panel.people and yeses_missing(panel, agreed)
        else panel
        for panel in panels_of(approval)
    )
    routed = evolve(
        event, approvers=everyone_in(panels), panels=panels, by_name=name_of(draft, sender)
    )
    return draft.append(sender, routed)


def _handed(panel: Panel, sender_id: str, to: tuple[str, ...]) -> Panel:
    """Where several must agree, each has one place to pass on. So nobody can make up the count."""
    if not to:
        raise InvalidEvent.at("to", "names only the requester, who may not approve this ask")
    people = to
    if panel.signoff.quorum > 1:
        if len(to) > 1 or to[0] in panel.people:
            raise InvalidEvent.at("to", "must be one person who is not yet an approver of this ask")
        people = tuple(to[0] if each == sender_id else each for each in panel.people)
    left_out = (each for each in (*panel.stood_down, *panel.people) if each not in people)
    stand_ins = (each for each in people if each in to or each in panel.stand_ins)
    return evolve(
        panel, people=people, stand_ins=tuple(stand_ins), stood_down=tuple(dict.fromkeys(left_out))
    )
