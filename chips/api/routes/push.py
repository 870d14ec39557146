"""Where a person's notifications go."""

import re
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

from attrs import asdict, field, frozen

from chips.api.request import Request
from chips.api.shapes import CREATED, Done, Keyed, done
from chips.api.table import Reply, reply, route
from chips.core.events.senders import PERSON
from chips.core.fields import Id, Name, Path
from chips.core.ids import read_id
from chips.core.log import receipt_for
from chips.core.records.workspace import Device, Person
from chips.core.refusals import InvalidEvent, NotFound
from chips.core.schema import to_json
from chips.core.text import one_line
from chips.core.wire import dumps, loads
from chips.push.addresses import Address, read_address, require_allowed
from chips.push.webpush import read_keys
from chips.store.push import Delivery, Kind, Route

RouteId = Annotated[str, Id(("rte",))]


@frozen(kw_only=True)
class PushRoute:
    """Its address and token are secrets, and never shown. `device_id` is who added it."""

    shows_nulls = True
    id: str
    kind: Kind
    participant_id: str
    device_id: str
    label: str
    last_delivery: Delivery | None


@frozen(kw_only=True)
class PushRoutes:
    """`vapid_public_key` is what a browser subscribes with, in base64url."""

    vapid_public_key: str
    routes: tuple[PushRoute, ...]


@frozen(kw_only=True)
class SubscriptionKeys:
    p256dh: Name
    auth: Name = field(repr=False)


@frozen(kw_only=True)
class PushSubscription:
    """What a browser's `PushSubscription.toJSON()` gives."""

    endpoint: Path = field(repr=False)
    keys: SubscriptionKeys


@frozen(kw_only=True)
class NewPushRoute(Keyed):
    """`url` is an ntfy topic's or a webhook's. `token` is sent as a bearer token."""

    kind: Literal["ntfy", "webhook"]
    url: Path = field(repr=False)
    token: Name | None = field(default=None, repr=False)
    label: Name | None = None


@frozen(kw_only=True)
class AddedPushRoute(PushRoute):
    duplicate: bool


@frozen(kw_only=True)
class PushTest(Keyed):
    """With no `route_id`, the calling device's own subscription."""

    route_id: RouteId | None = None


@frozen(kw_only=True)
class RouteDelivery(Delivery):
    route_id: str


@frozen(kw_only=True)
class PushTestResult:
    deliveries: tuple[RouteDelivery, ...]
    duplicate: bool


async def _caller(request: Request) -> tuple[Person, Device]:
    device_id = request.caller.credential_id
    return await request.do(
        lambda draft: (draft.get(Person, request.actor.id), draft.get(Device, device_id))
    )


async def _routes_for(request: Request, me: Person, only_id: str | None = None) -> list[Route]:
    routes = await request.node.courier.outbox.routes(only_id)
    return [r for r in routes if not r.is_void and (me.is_admin or r.person.id == me.id)]


async def _find(request: Request, me: Person, route_id: str) -> Route:
    for found in await _routes_for(request, me, read_id(route_id, "rte") or ""):
        return found
    raise NotFound(f"You have no route {one_line(route_id, 40)}.")


def _shown(request: Request, stored: Route) -> PushRoute:
    last = stored.last_delivery
    if obstacle := request.node.courier.obstacle(stored):
        # Said now, so that nobody has to miss an ask to learn of it.
        last = Delivery(at=request.node.settings.clock(), ok=False, detail=obstacle)
    return PushRoute(
        id=stored.id,
        kind=stored.kind,
        participant_id=stored.person.id,
        device_id=stored.device.id,
        label=stored.label,
        last_delivery=last,
    )


def _allowed_address(request: Request, me: Person, kind: Kind, text: str) -> Address:
    address = read_address(kind, text)
    require_allowed(kind, address, me.role, request.node.settings.push_hosts)
    return address


async def _once(request: Request, key: str, work: Callable[[], Awaitable[Any]]) -> dict[str, Any]:
    """These writes are not in the log, so their keys are kept beside it, for a day."""
    outbox = request.node.courier.outbox
    receipt = receipt_for(request.actor, f"{request.exchange.scope['path']}\n{key}")
    if first := await outbox.first_answer(receipt):
        return {**loads(first), "duplicate": True}
    answer = to_json(await work())
    await outbox.keep_answer(receipt, request.node.settings.clock(), dumps(answer))
    return answer | {"duplicate": False}


@route("GET", "/v1/push", PERSON, PushRoutes)
async def list_push_routes(request: Request) -> Reply:
    """The caller's routes, each with its last delivery. An admin sees everyone's."""
    me, _ = await _caller(request)
    routes = tuple(_shown(request, each) for each in await _routes_for(request, me))
    vapid = await request.node.courier.vapid()
    return reply(to_json(PushRoutes(vapid_public_key=vapid.public_key, routes=routes)))


@route("PUT", "/v1/push/subscription", PERSON, PushRoute, body=PushSubscription)
async def subscribe(request: Request, body: PushSubscription) -> Reply:
    """Set this device's Web Push subscription."""
    me, device = await _caller(request)
    address = _allowed_address(request, me, "webpush", body.endpoint)
    keys = read_keys(body.keys.p256dh, body.keys.auth)
    courier = request.node.courier
    route_id = await courier.outbox.subscribe(device, one_line(device.name), address.url, *keys)
    courier.rouse()
    return reply(to_json(_shown(request, await _find(request, me, route_id))))


@route("POST", "/v1/push/routes", PERSON, AddedPushRoute, statuses=CREATED, body=NewPushRoute)
async def add_push_route(request: Request, body: NewPushRoute) -> Reply:
    """Add an ntfy topic or a webhook. Adding an address again replaces its token and label."""
    me, device = await _caller(request)
    address = _allowed_address(request, me, body.kind, body.url)
    token = body.token and body.token.strip()
    if token and not re.fullmatch("[!-~]+", token):
        raise InvalidEvent.at("token", "must be ASCII, with no spaces")
    label = one_line((body.label or f"{body.kind} at {address.authority}").strip())

    async def add() -> PushRoute:
        route_id = await request.node.courier.outbox.add(
            body.kind, device, label, address.url, token
        )
        request.node.courier.rouse()
        return _shown(request, await _find(request, me, route_id))

    answer = await _once(request, body.idempotency_key, add)
    return reply(answer, 200 if answer["duplicate"] else 201)


@route("DELETE", "/v1/push/routes/<route_id>", PERSON, Done)
async def remove_push_route(request: Request, route_id: str) -> Reply:
    """Remove a route, and forget its address."""
    me, _ = await _caller(request)
    await request.node.courier.outbox.remove((await _find(request, me, route_id)).id)
    return done()


@route("POST", "/v1/push/test", PERSON, PushTestResult, body=PushTest)
async def send_test(request: Request, body: PushTest) -> Reply:
    """Send a test to a route, and wait up to ten seconds for the service's answer."""
    me, device = await _caller(request)

    async def this_devices() -> Route:
        for each in await _routes_for(request, me):
            if each.kind == "webpush" and each.device.id == device.id:
                return each
        raise NotFound("This device has no subscription. Turn notifications on, or name a route.")

    async def send() -> PushTestResult:
        target = await (_find(request, me, body.route_id) if body.route_id else this_devices())
        delivery = RouteDelivery(
            route_id=target.id, **asdict(await request.node.courier.test(target))
        )
        return PushTestResult(deliveries=(delivery,), duplicate=False)

    return reply(await _once(request, body.idempotency_key, send))
