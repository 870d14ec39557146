"""Pairing codes, and the devices that they pair."""

import base64
from collections.abc import Callable
from datetime import datetime

from attrs import asdict, frozen

from chips.api.request import Request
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
from chips.core.access import is_admin
from chips.core.admission import people
from chips.core.draft import Draft
from chips.core.events.senders import PERSON
from chips.core.events.workspace import CodeIssued, DeviceRenamed, GivenRole, Role
from chips.core.fields import Name
from chips.core.ids import new_code
from chips.core.log import Entry
from chips.core.names import could_mean, people_labels
from chips.core.records.workspace import Code, Device, Person
from chips.core.refusals import InvalidEvent
from chips.core.repeats import key_reused
from chips.core.schema import to_json
from chips.core.submit import once
from chips.store.device_uses import last_uses


@frozen(kw_only=True)
class Invitation(Keyed):
    name: Name
    role: GivenRole = "member"


@frozen(kw_only=True)
class Account:
    """Whose account a code opens."""

    participant_id: str
    name: str
    role: Role


@frozen(kw_only=True)
class NewCode(CodeReceipt):
    """`name` and `role` say whose account the code opens."""

    name: str | None = None
    role: Role | None = None


@frozen(kw_only=True)
class OpenCode(Account):
    """A code that could be used now. `made_by` is a person's id, or `system` for the server."""

    made_by: str
    made_by_name: str
    expires_at: datetime


@frozen(kw_only=True)
class OpenCodes(Listing):
    codes: tuple[OpenCode, ...]


@frozen(kw_only=True)
class TypedCode:
    code: Name


@frozen(kw_only=True)
class Pairing(TypedCode):
    """`public_key` is the base64 of an Ed25519 key's 32 bytes."""

    name: Name
    public_key: Name


@frozen(kw_only=True)
class Paired(Account):
    device_id: str


@frozen(kw_only=True)
class ListedDevice(Device):
    """`last_used_at` may be a minute behind for a device that uses another node."""

    last_used_at: datetime | None


@frozen(kw_only=True)
class Devices(Listing):
    devices: tuple[ListedDevice, ...]


@frozen(kw_only=True)
class NewName(Keyed):
    name: Name


def _account(draft: Draft, person_id: str) -> Account:
    role = draft.get(Person, person_id).role
    return Account(participant_id=person_id, name=people_labels(draft)[person_id], role=role)


def _open_code(draft: Draft, code: Code) -> OpenCode:
    return OpenCode(
        **asdict(_account(draft, code.participant_id)),
        made_by=code.issued_by,
        made_by_name=people_labels(draft).get(code.issued_by, "the server"),
        expires_at=draft.corrected(code.expires_at, code.seq),
    )


async def _hand_out_code(
    request: Request, key: str, issue: Callable[[Draft, str], Entry], person: str | None = None
) -> Reply:
    code = new_code()

    def write(draft: Draft) -> Reply:
        entry, is_repeat = once(draft, request.actor, key, lambda: issue(draft, code))
        if not isinstance(first := entry.event, CodeIssued):
            raise key_reused()
        if person and not could_mean(draft, person, first.participant_id):
            raise key_reused()
        fields = to_json(_account(draft, first.participant_id))
        if not is_repeat:
            # In the fragment, the code reaches no proxy's log.
            url = f"{request.node.settings.public_url.rstrip('/')}/#pair={code}"
            fields |= {"code": code, "url": url}
        return receipt(request, entry, is_repeat, fields)

    return await request.do(write)


@route("POST", "/v1/pairing-codes", PERSON, NewCode, statuses=CREATED, body=Keyed)
async def make_code(request: Request, body: Keyed) -> Reply:
    """A code that pairs another of the caller's devices: one use, 15 minutes."""
    key, me = body.idempotency_key, request.actor
    return await _hand_out_code(
        request, key, lambda draft, code: people.issue_code(draft, me, key, me.id, code)
    )


@route("POST", "/v1/invites", PERSON, NewCode, statuses=CREATED, body=Invitation)
async def invite(request: Request, body: Invitation) -> Reply:
    """Add a person, and get the code that pairs their first device."""
    key, name = body.idempotency_key, body.name.strip()
    return await _hand_out_code(
        request,
        key,
        lambda draft, code: people.invite(draft, request.actor, key, name, body.role, code),
    )


@route("POST", "/v1/people/<person>/codes", PERSON, NewCode, statuses=CREATED, body=Keyed)
async def make_code_for(request: Request, person: str, body: Keyed) -> Reply:
    """A code that pairs a device for another person, by name or id. They can see who made it."""
    key, me = body.idempotency_key, request.actor
    return await _hand_out_code(
        request,
        key,
        lambda draft, code: people.issue_code_for(draft, me, key, person, code),
        person,
    )


@route("GET", "/v1/pairing-codes", PERSON, OpenCodes)
async def list_codes(request: Request) -> Reply:
    """The unused codes that would open the caller's account. An admin sees everyone's."""
    now = request.node.settings.clock()
    ids = [code.id for code in await request.node.lists.every(Code) if code.expires_at > now]

    def look(draft: Draft) -> Reply:
        sees_all = is_admin(draft, request.actor)
        draft.foresee((Code, each) for each in ids)
        codes = [
            _open_code(draft, code)
            for code in sorted((draft.get(Code, each) for each in ids), key=lambda code: code.seq)
            if (sees_all or code.participant_id == request.actor.id)
            and not people.why_unusable(draft, code)
        ]
        return whole_list("codes", codes, draft.head.seq)

    return await request.do(look)


@route("POST", "/v1/pair/preview", None, OpenCode, body=TypedCode)
async def preview(request: Request, body: TypedCode) -> Reply:
    """Whose account a code opens. The code is not spent."""
    with request.node.credentials.guessing_a_code():
        code = await request.node.appender.do(
            lambda draft: _open_code(draft, people.usable_code(draft, body.code)), "anyone"
        )
    return reply(to_json(code))


@route("POST", "/v1/pair", None, Paired, statuses=(201,), body=Pairing)
async def pair(request: Request, body: Pairing) -> Reply:
    """Spend a code to pair a device."""
    try:
        key = base64.b64decode(body.public_key.strip(), validate=True)
    except ValueError:
        key = b""
    if len(key) != 32:
        raise InvalidEvent.at("public_key", "must be the base64 of an Ed25519 key's 32 bytes")

    def write(draft: Draft) -> Paired:
        paired = people.pair(draft, body.code, body.name.strip(), base64.b64encode(key).decode())
        return Paired(**asdict(_account(draft, paired.participant_id)), device_id=paired.device_id)

    with request.node.credentials.guessing_a_code():
        return reply(to_json(await request.node.appender.do(write, "anyone")), 201)


@route("GET", "/v1/devices", PERSON, Devices)
async def list_devices(request: Request) -> Reply:
    """The caller's devices. An admin sees everyone's."""
    me, head_seq = await request.do(
        lambda draft: (draft.get(Person, request.actor.id), draft.head.seq)
    )
    used = await last_uses(request.node.database, request.node.credentials.unsaved_uses)
    devices = [
        ListedDevice(**asdict(device), last_used_at=used.get(device.id))
        for device in await request.node.lists.every(Device)
        if not device.revoked and (me.is_admin or device.participant_id == me.id)
    ]
    return whole_list("devices", sorted(devices, key=lambda device: device.created_at), head_seq)


@route("POST", "/v1/devices/<device_id>/name", PERSON, Receipt, statuses=CREATED, body=NewName)
async def rename_device(request: Request, device_id: str, body: NewName) -> Reply:
    """Give a device another name."""
    key, name = body.idempotency_key, body.name.strip()
    entry, is_repeat = await request.once(
        key, lambda draft: people.rename_device(draft, request.actor, key, device_id, name)
    )
    first = entry.event
    if not (
        isinstance(first, DeviceRenamed) and (first.device_id, first.name) == (device_id, name)
    ):
        raise key_reused()
    return receipt(request, entry, is_repeat, {})


@route("DELETE", "/v1/devices/<device_id>", PERSON, Done)
async def revoke_device(request: Request, device_id: str) -> Reply:
    """Revoke a device, and end its open waits."""
    await request.do(lambda draft: people.revoke_device(draft, request.actor, device_id))
    return done()
