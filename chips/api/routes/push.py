"""Where a person's notifications go."""

import re
from collections.abc import Awaitable, Callable
from decimal import Decimal
from typing import Annotated, Any, Literal

from attrs import asdict, field, frozen

from chips.api.request import Request
from chips.api.shapes import CREATED, Done, Keyed, done
from chips.api.table import Reply, reply, route
from chips.core.events.base import Event
from chips.core.events.notifying import PushRouteRemoved, PushRouteSet, PushSettingsChanged
from chips.core.events.senders import PERSON
from chips.core.fields import Id, Name, Path, UpTo
from chips.core.ids import new_id, read_id
from chips.core.log import receipt_for
from chips.core.records.notifying import PushSettings
from chips.core.records.workspace import Device, Person
from chips.core.refusals import InvalidEvent, NotFound
from chips.core.schema import to_json
from chips.core.text import one_line
from chips.core.wire import dumps, loads
from chips.push.addresses import Address, read_address, require_allowed
from chips.push.webpush import read_keys
from chips.store.push import MAX_ROUTES_A_PERSON, Delivery, Kind, Route, too_many_routes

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

    shows_nulls = True
    vapid_public_key: str
    routes: tuple[PushRoute, ...]
    finish_after_seconds: Decimal | None


@frozen(kw_only=True)
class NewPushSettings:
    """A run that took `finish_after_seconds` or more is news when it finishes. Null is never."""

    closed = True
    finish_after_seconds: Annotated[Decimal, UpTo(10**6)] | None = None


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


async def _log(request: Request, event: Event) -> None:
    await request.do(lambda draft: draft.append(request.actor, event))


async def _log_route(
    request: Request, was: Route | None, kind: Kind, label: str, to: Address
) -> str:
    """Returns the route's id. Routes are kept beside the log, so the entry goes first: a crash may
    then leave an entry without its change, and never a change without its entry."""
    route_id, me = was.id if was else new_id("rte"), request.actor.id
    event = PushRouteSet(
        participant_id=me, route_id=route_id, kind=kind, label=label, host=to.authority
    )
    await _log(request, event)
    return route_id


async def _once(request: Request, key: str, work: Callable[[], Awaitable[Any]]) -> dict[str, Any]:
    """Routes and tests are not made by events, so their keys are kept beside the log, for a day."""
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
    settings = await request.do(lambda draft: draft.find(PushSettings, me.id))
    least = (settings or PushSettings(id=me.id)).finish_after_seconds
    listed = PushRoutes(
        vapid_public_key=vapid.public_key, routes=routes, finish_after_seconds=least
    )
    return reply(to_json(listed))


@route("PUT", "/v1/push/settings", PERSON, Done, body=NewPushSettings)
async def change_push_settings(request: Request, body: NewPushSettings) -> Reply:
    """Choose when the caller is told that an agent of theirs has finished."""
    await _log(request, PushSettingsChanged(participant_id=request.actor.id, **asdict(body)))
    return done()


@route("PUT", "/v1/push/subscription", PERSON, PushRoute, body=PushSubscription)
async def subscribe(request: Request, body: PushSubscription) -> Reply:
    """Set this device's Web Push subscription."""
    me, device = await _caller(request)
    address = _allowed_address(request, me, "webpush", body.endpoint)
    keys = read_keys(body.keys.p256dh, body.keys.auth)
    courier = request.node.courier
    routes, label = await _routes_for(request, me), one_line(device.name)
    was = next((r for r in routes if r.kind == "webpush" and r.device.id == device.id), None)
    # The app sends its subscription each time that it opens, which is no change.
    if was and (was.url, was.p256dh, was.auth) == (address.url, *keys):
        route_id = was.id
    else:
        route_id = await _log_route(request, was, "webpush", label, address)
    route_id = await courier.outbox.subscribe(route_id, device, label, address.url, *keys)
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
    typed, _ = request.node.vault.masker.mask(body.label, me.id, trusted=True)
    label = one_line((typed or f"{body.kind} at {address.authority}").strip())

    async def add() -> PushRoute:
        routes = await _routes_for(request, me)
        own = [each for each in routes if each.person.id == me.id and each.kind != "webpush"]
        was = next(
            (each for each in own if (each.kind, each.url) == (body.kind, address.url)), None
        )
        if was is None and len(own) >= MAX_ROUTES_A_PERSON:
            raise too_many_routes()
        route_id = await _log_route(request, was, body.kind, label, address)
        route_id = await request.node.courier.outbox.add(
            route_id, body.kind, device, label, address.url, token
        )
        request.node.courier.rouse()
        return _shown(request, await _find(request, me, route_id))

    answer = await _once(request, body.idempotency_key, add)
    return reply(answer, 200 if answer["duplicate"] else 201)


@route("DELETE", "/v1/push/routes/<route_id>", PERSON, Done)
async def remove_push_route(request: Request, route_id: str) -> Reply:
    """Remove a route, and forget its address."""
    me, _ = await _caller(request)
    found = await _find(request, me, route_id)
    removed = PushRouteRemoved(participant_id=found.person.id, route_id=found.id, label=found.label)
    await _log(request, removed)
    await request.node.courier.outbox.remove(found.id)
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
