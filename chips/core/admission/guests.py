"""Approvers whom an admin's rule names join the space, since only its members read an ask."""

from chips.core.access import people_meant
from chips.core.draft import Draft
from chips.core.events.workspace import MembershipAdded
from chips.core.log import SYSTEM
from chips.core.records.workspace import Space


def bring_in(draft: Draft, space_id: str, names: tuple[str, ...]) -> tuple[str, ...]:
    """Returns everyone whom `names` stand for. Those who were not in the space are now guests."""
    space = draft.get(Space, space_id)
    people = people_meant(draft, space, names)
    for each in people:
        if each not in space.members:
            joined = MembershipAdded(space_id=space_id, participant_id=each, role="guest")
            draft.append(SYSTEM, joined)
    return people
