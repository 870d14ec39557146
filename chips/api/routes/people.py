"""People, their devices, and pairing."""

import base64
from collections.abc import Callable
from typing import Literal

from attrs import frozen

from chips.api.request import Request
from chips.api.routes.harnesses import neighbours, open_work
from chips.api.shapes import (
    CREATED,
    CodeReceipt,
    Done,
    Keyed,
    Listing,
    Receipt,
    done,
    receipt,
    whole_list,
)
from chips.api.table import Reply, reply, route
from chips.core.admission import people
from chips.core.draft import Draft
from chips.core.events.senders import EITHER, PERSON
from chips.core.events.workspace import Role
from chips.core.fields import Name
from chips.core.ids import new_code
from chips.core.log import Entry
from chips.core.records.workspace import Device, Harness, Person
from chips.core.refusals import InvalidEvent

GivenRole = Literal["admin", "member", "guest"]


@frozen(kw_only=True)
class Participant:
    shows_nulls = True
    id: str
    kind: Literal["person", "harness"]
    name: str
    role: Role | None = None
    away: bool | None = None
    owner_id: str | None = None


@frozen(kw_only=True)
class Participants(Listing):
    participants: tuple[Participant, ...]


@frozen(kw_only=True)
class Devices(Listing):
    devices: tuple[Device, ...]


@frozen(kw_only=True)
class Invitation(Keyed):
    name: Name
    role: GivenRole = "member"


@frozen(kw_only=True)
class NewRole(Keyed):
    role: GivenRole


@frozen(kw_only=True)
class Pairing:
    """`public_key` is the base64 of an Ed25519 key's 32 bytes."""

    code: Name
    name: Name
    public_key: Name


@frozen(kw_only=True)
class Paired:
    device_id: str
    participant_id: str


@route("GET", "/v1/participants", EITHER, Participants)
async def list_participants(request: Request) -> Reply:
    """Whoever shares a space with the caller. Members also see all people, and admins everyone."""
    me, head_seq = await request.do(
        lambda draft: (draft.find(Person, request.actor.id), draft.head.seq)
    )
    near = await neighbours(request)
    listed = [
        Participant(id=p.id, kind="person", name=p.name, role=p.role, away=p.away)
        for p in await request.node.lists.every(Person)
        if not p.removed and (p.id in near or (me and me.role != "guest"))
    ]
    listed += [
        Participant(id=h.harness_id, kind="harness", name=h.name, owner_id=h.owner_id)
        for h in await request.node.lists.every(Harness)
        if not h.removed and (h.harness_id in near or (me and (me.is_admin or me.id == h.owner_id)))
    ]
    return whole_list("participants", listed, head_seq)


async def _hand_out_code(request: Request, key: str, issue: Callable[[Draft, str], Entry]) -> Reply:
    code = new_code()
    entry, is_repeat = await request.once(key, lambda draft: issue(draft, code))
    # In the fragment, the code reaches no proxy's log.
    url = f"{request.node.settings.public_url.rstrip('/')}/#pair={code}"
    return receipt(request, entry, is_repeat, {} if is_repeat else {"code": code, "url": url})


@route("POST", "/v1/pairing-codes", PERSON, CodeReceipt, statuses=CREATED, body=Keyed)
async def make_code(request: Request, body: Keyed) -> Reply:
    """A code that pairs another of the caller's devices: one use, 15 minutes."""
    key, me = body.idempotency_key, request.actor
    return await _hand_out_code(
        request, key, lambda draft, code: people.issue_code(draft, me, key, me.id, code)
    )


@route("POST", "/v1/invites", PERSON, CodeReceipt, statuses=CREATED, body=Invitation)
async def invite(request: Request, body: Invitation) -> Reply:
    """Add a person, and get the code that pairs their first device."""
    key, name = body.idempotency_key, body.name.strip()
    return await _hand_out_code(
        request,
        key,
        lambda draft, code: people.invite(draft, request.actor, key, name, body.role, code),
    )


@route("POST", "/v1/pair", None, Paired, statuses=(201,), body=Pairing)
async def pair(request: Request, body: Pairing) -> Reply:
    """Spend a code to pair a device."""
    try:
        key = base64.b64decode(body.public_key.strip(), validate=True)
    except ValueError:
        key = b""
    if len(key) != 32:
        raise InvalidEvent.at("public_key", "must be the base64 of an Ed25519 key's 32 bytes")
    with request.node.credentials.guessing_a_code():
        paired = await request.node.pair(
            body.code, body.name.strip(), base64.b64encode(key).decode()
        )
    return reply(paired, 201)


@route("GET", "/v1/devices", PERSON, Devices)
async def list_devices(request: Request) -> Reply:
    """The caller's devices. An admin sees everyone's."""
    me, head_seq = await request.do(
        lambda draft: (draft.get(Person, request.actor.id), draft.head.seq)
    )
    devices = [
        device
        for device in await request.node.lists.every(Device)
        if not device.revoked and (me.is_admin or device.participant_id == me.id)
    ]
    return whole_list("devices", sorted(devices, key=lambda device: device.created_at), head_seq)


@route("DELETE", "/v1/devices/<device_id>", PERSON, Done)
async def revoke_device(request: Request, device_id: str) -> Reply:
    """Revoke a device, and end its open waits."""
    await request.do(lambda draft: people.revoke_device(draft, request.actor, device_id))
    return done()


@route("POST", "/v1/people/<person_id>/role", PERSON, Receipt, statuses=CREATED, body=NewRole)
async def change_role(request: Request, person_id: str, body: NewRole) -> Reply:
    """Give a person another role."""
    key = body.idempotency_key
    entry, is_repeat = await request.once(
        key, lambda draft: people.change_role(draft, request.actor, key, person_id, body.role)
    )
    return receipt(request, entry, is_repeat, {})


@route("DELETE", "/v1/people/<person_id>", PERSON, Done)
async def remove_person(request: Request, person_id: str) -> Reply:
    """Remove a person, with their devices and harnesses."""
    person = await request.do(lambda draft: draft.find(Person, person_id))
    space_ids = await request.node.lists.space_ids(person_id)
    work = await open_work(request, person.harnesses if person else ())
    await request.do(lambda draft: people.remove(draft, request.actor, person_id, space_ids, work))
    return done()
