"""What `chips connect` and `chips disconnect` do on the server, each in one transaction."""

import base64
import secrets
from collections.abc import Sequence

from attrs import frozen

from chips.api.request import Request
from chips.api.shapes import Done, done
from chips.api.table import Reply, reply, route
from chips.core.admission import connecting, people
from chips.core.admission.connecting import Connected, Wanted
from chips.core.draft import Draft
from chips.core.events.senders import HARNESS, PERSON
from chips.core.fields import Name
from chips.core.ids import new_token
from chips.core.log import Actor
from chips.core.records.workspace import Space
from chips.core.refusals import InvalidEvent, NotFound
from chips.core.schema import to_json


@frozen(kw_only=True)
class WantedWithCode(Wanted):
    """As for `POST /v1/connections`, with a pairing code and the name of the agent's machine."""

    code: Name
    machine: Name = "another machine"


@route("POST", "/v1/connections", PERSON, Connected, statuses=(201,), body=Wanted)
async def connect(request: Request, body: Wanted) -> Reply:
    """Find or register one of the caller's harnesses, and give it a token, shown this once."""
    spaces = await request.node.lists.spaces(request.actor.id) if body.space else ()
    token = new_token()
    connected = await request.do(
        lambda draft: connecting.connect(draft, request.actor, body, _named(body, spaces), token)
    )
    return reply(to_json(connected), 201)


@route("POST", "/v1/connect", None, Connected, statuses=(201,), body=WantedWithCode)
async def connect_with_code(request: Request, body: WantedWithCode) -> Reply:
    """Spend a pairing code on a harness's token. Nothing that can approve is handed out."""
    node, token = request.node, new_token()
    key_that_nobody_holds = base64.b64encode(secrets.token_bytes(32)).decode()

    def spend(draft: Draft) -> Connected:
        name = f"chips connect on {body.machine.strip()}"
        device = people.pair(draft, body.code, name, key_that_nobody_holds)
        person = Actor("person", device.participant_id, device.device_id)
        connected = connecting.connect(draft, person, body, _named(body, spaces), token)
        people.revoke_device(draft, person, device.device_id)
        return connected

    with node.credentials.guessing_a_code():
        code = await node.appender.do(lambda draft: people.usable_code(draft, body.code), "anyone")
        spaces = await node.lists.spaces(code.participant_id) if body.space else ()
        return reply(to_json(await node.appender.do(spend, "anyone")), 201)


@route("POST", "/v1/disconnect", HARNESS, Done)
async def disconnect(request: Request) -> Reply:
    """Revoke the caller's own token. With its last, its open asks and runs end; its rules stay."""
    await request.do(lambda draft: connecting.disconnect(draft, request.caller))
    return done()


def _named(wanted: Wanted, spaces: Sequence[Space]) -> str | None:
    if wanted.space is None:
        return None
    typed = wanted.space.strip().casefold()
    found = (
        [each for each in spaces if each.title == wanted.space]
        or [each for each in spaces if (each.title or "").casefold() == typed]
        or [each for each in spaces if len(typed) >= 6 and each.space_id.casefold().endswith(typed)]
    )
    if not found:
        raise NotFound(f"You are in no space “{wanted.space}”. See `chips spaces`.")
    if len(found) > 1:
        ids = ", ".join(each.space_id for each in found[:5])
        raise InvalidEvent(f"More than one space fits “{wanted.space}”. Give its id: {ids}.")
    return found[0].space_id
