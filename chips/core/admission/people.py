"""Founding the workspace, inviting and removing people, and pairing and revoking devices."""

from datetime import timedelta

from chips.core.access import is_admin, live_person, require_admin
from chips.core.admission import auditors, harnesses, spaces
from chips.core.admission.departures import review_asks
from chips.core.draft import Draft
from chips.core.events import workspace
from chips.core.ids import code_digest, new_id
from chips.core.log import SYSTEM, Actor, Entry
from chips.core.names import person_id_for, roster
from chips.core.records.workspace import Code, Device, Person, Secret, Workspace
from chips.core.refusals import Forbidden, NotFound, Unauthorized
from chips.core.ties import spaces_of

CODE_LIFETIME = timedelta(minutes=15)


def found(draft: Draft, owner_name: str) -> bool:
    """Create the workspace and its owner. Returns False if they exist."""
    if draft.find(Workspace, Workspace.ID):
        return False
    owner = workspace.PersonAdded(participant_id=new_id("usr"), name=owner_name, role="owner")
    draft.append(SYSTEM, owner)
    return True


def issue_code(draft: Draft, sender: Actor, key: str | None, person_id: str, code: str) -> Entry:
    issued = workspace.CodeIssued(
        idempotency_key=key, participant_id=person_id, expires_at=draft.now + CODE_LIFETIME
    )
    entry = draft.append(sender, issued)
    draft.put(Secret(id=code_digest(code), subject_id=entry.id))
    return entry


def invite(
    draft: Draft, sender: Actor, key: str, name: str, role: workspace.Role, code: str
) -> Entry:
    require_admin(draft, sender, "invite people")
    added = workspace.PersonAdded(participant_id=new_id("usr"), name=name, role=role)
    draft.append(sender, added)
    return issue_code(draft, sender, key, added.participant_id, code)


def issue_code_for(draft: Draft, sender: Actor, key: str, who: str, code: str) -> Entry:
    """For someone whose invitation lapsed, or who lost their device."""
    require_admin(draft, sender, "make a code for a person")
    person = live_person(draft, person_id_for(draft, who))
    if person.role == "owner" and person.id != sender.id:
        raise Forbidden("Only the owner makes their own codes, or `chips recover` on the server.")
    return issue_code(draft, sender, key, person.id, code)


def why_unusable(draft: Draft, code: Code) -> str | None:
    if code.used:
        return "was already used"
    if draft.is_past(code.expires_at, code.seq):
        return "has expired"
    # Whoever has lost a device or an admin's rights must not come back with a code made before.
    if draft.get(Person, code.participant_id).removed or (
        code.issued_on
        and (
            draft.get(Device, code.issued_on).revoked
            or not (
                code.issued_by == code.participant_id or draft.get(Person, code.issued_by).is_admin
            )
        )
    ):
        return "was withdrawn"
    return None


def usable_code(draft: Draft, typed_code: str) -> Code:
    secret = draft.find(Secret, code_digest(typed_code))
    code = draft.find(Code, secret.subject_id) if secret else None
    if cause := why_unusable(draft, code) if code else "is not known":
        raise Unauthorized(
            f"That pairing code {cause}. Make a new one on a device of your own,"
            " or ask an admin for one in your name."
        )
    assert code
    return code


def pair(draft: Draft, typed_code: str, name: str, public_key: str) -> workspace.DevicePaired:
    code = usable_code(draft, typed_code)
    paired = workspace.DevicePaired(
        participant_id=code.participant_id,
        device_id=new_id("dev"),
        name=name,
        public_key=public_key,
        code_id=code.id,
    )
    draft.append(Actor("person", paired.participant_id, paired.device_id), paired)
    return paired


def _own_device(draft: Draft, sender: Actor, device_id: str, to: str) -> Device:
    device = draft.find(Device, device_id)
    if device is None:
        raise NotFound(f"There is no device {device_id}.")
    if device.participant_id != sender.id and not is_admin(draft, sender):
        raise Forbidden(f"Only a device's person or an admin may {to} it.")
    return device


def rename_device(draft: Draft, sender: Actor, key: str, device_id: str, name: str) -> Entry:
    person_id = _own_device(draft, sender, device_id, "rename").participant_id
    renamed = workspace.DeviceRenamed(
        idempotency_key=key, participant_id=person_id, device_id=device_id, name=name
    )
    return draft.append(sender, renamed)


def revoke_device(draft: Draft, sender: Actor, device_id: str) -> None:
    device = _own_device(draft, sender, device_id, "revoke")
    if not device.revoked:
        revoked = workspace.DeviceRevoked(participant_id=device.participant_id, device_id=device_id)
        draft.append(sender, revoked)


def _anyone_but_the_owner(draft: Draft, sender: Actor, who: str, to: str) -> Person:
    require_admin(draft, sender, to)
    person = live_person(draft, person_id_for(draft, who))
    if person.role == "owner":
        raise Forbidden("The workspace's owner stays its owner.")
    return person


def _take_back(draft: Draft, sender: Actor, person: Person, role: workspace.Role) -> None:
    """Whatever only a higher role than `role` may hold, since tokens cannot be unlearned."""
    for harness_id in person.harnesses if role == "guest" else ():
        harnesses.retire(draft, sender, harness_id)
    for auditor_id in person.auditors if role != "admin" else ():
        auditors.revoke(draft, sender, auditor_id)


def _last_resort(draft: Draft, sender: Actor, person: Person) -> str:
    return roster(draft).owner_id if sender.id == person.id else sender.id


def change_role(draft: Draft, sender: Actor, key: str, who: str, role: workspace.Role) -> Entry:
    person = _anyone_but_the_owner(draft, sender, who, "change a person's role")
    _take_back(draft, sender, person, role)
    changed = workspace.RoleChanged(idempotency_key=key, participant_id=person.id, role=role)
    entry = draft.append(sender, changed)
    for space in spaces_of(draft, person.id) if role == "guest" else ():
        if space.members[person.id] == "owner":
            seat = workspace.MembershipAdded(space_id=space.space_id, participant_id=person.id)
            draft.append(sender, seat)
            spaces.find_an_owner(draft, sender, space.space_id, _last_resort(draft, sender, person))
    review_asks(draft, person.id)
    return entry


def remove(draft: Draft, sender: Actor, who: str) -> None:
    """Take away a person's devices, tokens and spaces, and find others to answer their asks."""
    person = _anyone_but_the_owner(draft, sender, who, "remove people")
    for device_id in person.devices:
        revoke_device(draft, sender, device_id)
    _take_back(draft, sender, person, "guest")
    for space in spaces_of(draft, person.id):
        left = workspace.MembershipRemoved(space_id=space.space_id, participant_id=person.id)
        draft.append(sender, left)
        spaces.find_an_owner(draft, sender, space.space_id, _last_resort(draft, sender, person))
    draft.append(sender, workspace.PersonRemoved(participant_id=person.id))
    review_asks(draft, person.id)
