"""Opening spaces and changing their members."""

from attrs import evolve

from chips.core import access
from chips.core.admission.departures import close_work, is_awaited_by_admins, review_asks
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events.workspace import MembershipAdded, MembershipRemoved, SpaceCreated, SpaceRole
from chips.core.ids import digest, new_id
from chips.core.log import Actor, Entry
from chips.core.names import person_id_for
from chips.core.records.workspace import Harness, Person, Space, SpaceKey
from chips.core.refusals import Forbidden, InvalidEvent, NotFound


def open_space(draft: Draft, sender: Actor, event: SpaceCreated, _: Prepared) -> Entry:
    access.require_no_guest(draft, sender, "open a space")
    if draft.find(Space, event.space_id):
        raise InvalidEvent.at("space_id", "is already used")
    return draft.append(sender, evolve(event, owner_id=sender.id))


def require_full_member(draft: Draft, sender: Actor, space_id: str) -> None:
    space = access.require_member(draft, sender, space_id)
    if access.role_in(space, draft.get(Person, sender.id)) == "guest":
        raise Forbidden("A guest of a space may not bring a harness into it or change its members.")


def owners_of(draft: Draft, space: Space) -> list[str]:
    titled = [member for member, role in space.members.items() if role == "owner"]
    draft.foresee((Person, each) for each in titled)
    return [each for each in titled if draft.get(Person, each).role != "guest"]


def _require_right_to_seat(draft: Draft, sender: Actor, space: Space, member_id: str) -> None:
    """Owners choose the members, and each member brings and takes away their own harnesses."""
    owners = owners_of(draft, space)
    if sender.id in owners:
        return
    if owners and member_id not in draft.get(Person, sender.id).harnesses:
        raise Forbidden("Only a space's owner may change its members.")
    require_full_member(draft, sender, space.space_id)


def _require_an_owner_left(draft: Draft, space: Space, leaving_id: str) -> None:
    if owners_of(draft, space) == [leaving_id]:
        raise InvalidEvent("A space needs an owner. Make someone else its owner first.")


def _participant_id(draft: Draft, sender: Actor, typed: str) -> str:
    if typed.startswith(("usr_", "hrn_")):
        return typed
    access.require_no_guest(draft, sender, "change a space's members")
    try:
        return person_id_for(draft, typed)
    except NotFound as unknown:
        cause = unknown.message.rstrip(".")
        raise InvalidEvent.at("participant_id", f"must be an id or a name. {cause}") from None


def add(draft: Draft, sender: Actor, event: MembershipAdded, _: Prepared) -> Entry:
    space = draft.get(Space, event.space_id)
    member_id = _participant_id(draft, sender, event.participant_id)
    _require_right_to_seat(draft, sender, space, member_id)
    if member_id.startswith("hrn_"):
        # Its owner can read the space with its token, so the list of members says so.
        owner_id, may_own = access.live_harness(draft, member_id).owner_id, False
        if owner_id not in space.members:
            draft.append(sender, _seat(space, owner_id, "guest"))
    else:
        may_own = access.live_person(draft, member_id).role != "guest"
    if event.role != "owner":
        _require_an_owner_left(draft, space, member_id)
    elif not may_own:
        raise InvalidEvent.at("role", "cannot be owner for a harness or a guest")
    entry = draft.append(sender, evolve(event, participant_id=member_id))
    if member_id.startswith("usr_") and space.members.get(member_id, event.role) != event.role:
        review_asks(draft, member_id, space_id=space.space_id)
    return entry


def _seat(space: Space, person_id: str, role: SpaceRole) -> MembershipAdded:
    return MembershipAdded(space_id=space.space_id, participant_id=person_id, role=role)


def remove(draft: Draft, sender: Actor, event: MembershipRemoved, _: Prepared) -> Entry:
    space = draft.get(Space, event.space_id)
    member_id = _participant_id(draft, sender, event.participant_id)
    _require_right_to_seat(draft, sender, space, member_id)
    if member_id not in space.members:
        raise InvalidEvent.at("participant_id", "is not in this space")
    _require_an_owner_left(draft, space, member_id)
    # Otherwise a requester could turn out whoever might say no.
    may_overrule = sender.id == member_id or access.is_admin(draft, sender)
    if not may_overrule and is_awaited_by_admins(draft, member_id, space.space_id):
        raise Forbidden("An admin's rule has put an open ask here to them. Wait until it closes.")
    entry = take_out(draft, sender, evolve(event, participant_id=member_id))
    if member_id.startswith("usr_"):
        review_asks(draft, member_id, space_id=space.space_id)
    return entry


def take_out(draft: Draft, sender: Actor, event: MembershipRemoved) -> Entry:
    """A harness's work in the space is closed, and a person's harnesses go first."""
    space_id, member_id = event.space_id, event.participant_id
    if member_id.startswith("hrn_"):
        close_work(draft, member_id, "The harness was taken out of its space.", space_id)
    else:
        for each in draft.get(Person, member_id).harnesses:
            if each in draft.get(Space, space_id).members:
                take_out(draft, sender, MembershipRemoved(space_id=space_id, participant_id=each))
    return draft.append(sender, event)


def find_an_owner(draft: Draft, admin: Actor, space_id: str, last_resort: str) -> None:
    """A space whose last owner has gone passes to a member, if it has one who is no guest."""
    space = draft.get(Space, space_id)
    if not owners_of(draft, space) and any(each.startswith("usr_") for each in space.members):
        heirs = [*access.people_named(draft, space, ("any",)), last_resort]
        draft.append(admin, _seat(space, heirs[0], "owner"))


def open_direct(draft: Draft, opener: Actor, owner_id: str, title: str, key: str | None) -> str:
    space_id = new_id("spc")
    opened = SpaceCreated(space_id=space_id, kind="direct", title=title, key=key, owner_id=owner_id)
    draft.append(opener, opened)
    return space_id


def find_or_open(
    draft: Draft, harness: Actor, key: str, masked_key: str, title: str
) -> tuple[Space, bool]:
    """A harness's one door. Returns its space for `key`, and whether it was there already."""
    for each in dict.fromkeys([key, masked_key]):
        if found := draft.find(SpaceKey, digest(f"{harness.id}:{each}")):
            return access.require_member(draft, harness, found.space_id), True
    key = f"{harness.id}:{masked_key}"
    space_id = open_direct(draft, harness, draft.get(Harness, harness.id).owner_id, title, key)
    draft.append(harness, MembershipAdded(space_id=space_id, participant_id=harness.id))
    return draft.get(Space, space_id), False


def as_named_by(harness_id: str, space: Space) -> Space:
    """Without the harness's prefix, a key that is sent back finds the same space."""
    return evolve(space, key=space.key and space.key.removeprefix(f"{harness_id}:"))
