"""Founding the workspace, inviting and removing people, and pairing and revoking devices."""

from collections.abc import Sequence
from datetime import timedelta

from chips.core.access import is_admin, live_person, people_named, require_admin
from chips.core.admission import harnesses, spaces
from chips.core.draft import Draft
from chips.core.events import workspace
from chips.core.ids import code_digest, new_id
from chips.core.log import SYSTEM, Actor, Entry
from chips.core.records.workspace import Code, Device, Person, Secret, Space, Workspace
from chips.core.refusals import Forbidden, NotFound, Unauthorized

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


def pair(draft: Draft, typed_code: str, name: str, public_key: str) -> workspace.DevicePaired:
    secret = draft.find(Secret, code_digest(typed_code))
    code = draft.find(Code, secret.subject_id) if secret else None
    if code is None:
        raise Unauthorized("That pairing code is not known. Check it, or make a new one.")
    if code.used or draft.now >= code.expires_at:
        cause = "was already used" if code.used else "has expired"
        raise Unauthorized(f"That pairing code {cause}. Make a new one.")
    # Whoever held a device before it was revoked must not come back with a code made on it.
    issuer_revoked = code.issued_on is not None and draft.get(Device, code.issued_on).revoked
    if issuer_revoked or draft.get(Person, code.participant_id).removed:
        raise Unauthorized("That pairing code was withdrawn. Make a new one.")
    paired = workspace.DevicePaired(
        participant_id=code.participant_id,
        device_id=new_id("dev"),
        name=name,
        public_key=public_key,
        code_id=code.id,
    )
    draft.append(Actor("person", paired.participant_id, paired.device_id), paired)
    return paired


def revoke_device(draft: Draft, sender: Actor, device_id: str) -> None:
    device = draft.find(Device, device_id)
    if device is None:
        raise NotFound(f"There is no device {device_id}.")
    if device.participant_id != sender.id and not is_admin(draft, sender):
        raise Forbidden("Only a device's person or an admin may revoke it.")
    if not device.revoked:
        revoked = workspace.DeviceRevoked(participant_id=device.participant_id, device_id=device_id)
        draft.append(sender, revoked)


def _anyone_but_the_owner(draft: Draft, sender: Actor, person_id: str, to: str) -> Person:
    require_admin(draft, sender, to)
    person = live_person(draft, person_id)
    if person.role == "owner":
        raise Forbidden("The workspace's owner stays its owner.")
    return person


def change_role(
    draft: Draft, sender: Actor, key: str, person_id: str, role: workspace.Role
) -> Entry:
    _anyone_but_the_owner(draft, sender, person_id, "change a person's role")
    changed = workspace.RoleChanged(idempotency_key=key, participant_id=person_id, role=role)
    return draft.append(sender, changed)


def remove(
    draft: Draft, sender: Actor, person_id: str, space_ids: Sequence[str], work: harnesses.OpenWork
) -> None:
    """Take away a person's devices, harnesses and spaces. A space of theirs passes to a member."""
    person = _anyone_but_the_owner(draft, sender, person_id, "remove people")
    for device_id in person.devices:
        revoke_device(draft, sender, device_id)
    for harness_id in person.harnesses:
        harnesses.retire(draft, sender, harness_id, work)
    draft.foresee((Space, space_id) for space_id in space_ids)
    for space_id in space_ids:
        _unseat(draft, sender, draft.get(Space, space_id), person_id)
    draft.append(sender, workspace.PersonRemoved(participant_id=person_id))


def _unseat(draft: Draft, sender: Actor, space: Space, person_id: str) -> None:
    if person_id not in space.members:
        return
    draft.append(
        sender, workspace.MembershipRemoved(space_id=space.space_id, participant_id=person_id)
    )
    if spaces.is_last_owner(space, person_id):
        heirs = people_named(draft, draft.get(Space, space.space_id), ("any",))
        for heir in heirs[:1]:
            promoted = workspace.MembershipAdded(
                space_id=space.space_id, participant_id=heir, role="owner"
            )
            draft.append(sender, promoted)
