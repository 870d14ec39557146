"""Opening spaces and changing their members."""

from attrs import evolve

from chips.core import access
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events.workspace import MembershipAdded, MembershipRemoved, SpaceCreated
from chips.core.ids import digest, new_id
from chips.core.log import Actor, Entry
from chips.core.records.workspace import Harness, Person, Space, SpaceKey
from chips.core.refusals import Forbidden, InvalidEvent


def open_space(draft: Draft, sender: Actor, event: SpaceCreated, _: Prepared) -> Entry:
    access.require_no_guest(draft, sender, "open a space")
    if draft.find(Space, event.space_id):
        raise InvalidEvent.at("space_id", "is already used")
    return draft.append(sender, evolve(event, owner_id=sender.id))


def owned_space(draft: Draft, sender: Actor, space_id: str) -> Space:
    space = access.require_member(draft, sender, space_id)
    if access.role_in(space, draft.get(Person, sender.id)) != "owner":
        raise Forbidden("Only a space's owner may change its members.")
    return space


def is_last_owner(space: Space, member_id: str) -> bool:
    return [member for member, role in space.members.items() if role == "owner"] == [member_id]


def _require_an_owner_left(space: Space, leaving_id: str) -> None:
    if is_last_owner(space, leaving_id):
        raise InvalidEvent("A space needs an owner. Make someone else its owner first.")


def add(draft: Draft, sender: Actor, event: MembershipAdded, _: Prepared) -> Entry:
    space = owned_space(draft, sender, event.space_id)
    if event.participant_id.startswith("hrn_"):
        access.live_harness(draft, event.participant_id)
        may_own = False
    else:
        may_own = access.live_person(draft, event.participant_id).role != "guest"
    if event.role != "owner":
        _require_an_owner_left(space, event.participant_id)
    elif not may_own:
        raise InvalidEvent.at("role", "cannot be owner for a harness or a guest")
    return draft.append(sender, event)


def remove(draft: Draft, sender: Actor, event: MembershipRemoved, _: Prepared) -> Entry:
    space = owned_space(draft, sender, event.space_id)
    if event.participant_id not in space.members:
        raise InvalidEvent.at("participant_id", "is not in this space")
    _require_an_owner_left(space, event.participant_id)
    return draft.append(sender, event)


def open_direct(draft: Draft, opener: Actor, owner_id: str, title: str, key: str | None) -> str:
    space_id = new_id("spc")
    opened = SpaceCreated(space_id=space_id, kind="direct", title=title, key=key, owner_id=owner_id)
    draft.append(opener, opened)
    return space_id


def find_or_open(draft: Draft, harness: Actor, key: str, title: str) -> tuple[Space, bool]:
    """A harness's one door. Returns its space for `key`, and whether it was there already."""
    key = f"{harness.id}:{key}"
    if found := draft.find(SpaceKey, digest(key)):
        return access.require_member(draft, harness, found.space_id), True
    space_id = open_direct(draft, harness, draft.get(Harness, harness.id).owner_id, title, key)
    draft.append(harness, MembershipAdded(space_id=space_id, participant_id=harness.id))
    return draft.get(Space, space_id), False


def as_named_by(harness_id: str, space: Space) -> Space:
    """Without the harness's prefix, a key that is sent back finds the same space."""
    return evolve(space, key=space.key and space.key.removeprefix(f"{harness_id}:"))
