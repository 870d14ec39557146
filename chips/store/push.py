"""Notification routes, and the notices that each is owed."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

import asyncpg
import trio
from attrs import field, fields_dict, frozen

from chips.core.records.notifying import PushSettings
from chips.core.records.workspace import Device, Person
from chips.core.refusals import InvalidEvent, Unavailable
from chips.core.schema import from_json, to_json
from chips.core.wire import dumps, loads
from chips.store.bridge import Database, Row
from chips.store.sql import named_queries

Kind = Literal["webpush", "ntfy", "webhook"]

MAX_ROUTES_A_PERSON = 20
MOST_NOTICES_AT_ONCE = 200

_QUERIES = named_queries("push.sql")


@frozen(kw_only=True)
class Delivery:
    """`ok` means that the service accepted it. `status` is its HTTP status, if it answered."""

    shows_nulls = True
    at: datetime
    ok: bool
    status: int | None = None
    detail: str | None = None


@frozen(kw_only=True)
class Pace:
    failures: int
    busy_until: datetime
    not_before: datetime


@frozen(kw_only=True)
class Route:
    id: str
    kind: Kind
    label: str
    person: Person
    device: Device
    settings: PushSettings
    url: str = field(repr=False)
    token: str | None = field(repr=False)
    p256dh: bytes | None = field(repr=False)
    auth: bytes | None = field(repr=False)
    pace: Pace
    last_delivery: Delivery | None

    @property
    def is_void(self) -> bool:
        """Whether the one it led to is no longer there."""
        return self.person.removed or (self.kind == "webpush" and self.device.revoked)


@frozen(kw_only=True)
class Notice:
    """An ask, a run's end or an unapproved call, and how a route's person stands to it."""

    subject_id: str
    kind: Literal["approval", "question", "run", "unapproved"]
    version: int
    told: bool
    alone: bool = False  # It was told in a message of its own.
    event: dict[str, Any] = field(factory=dict)  # What happened, if the subject is a run.
    subject: dict[str, Any]  # The record as JSON, abridged if it is large.
    is_member: bool
    is_approver: bool

    @property
    def is_ask(self) -> bool:
        return self.kind in ("approval", "question")


def _route(row: Row) -> Route:
    last = row["last_delivery"]
    parts: dict[str, Any] = {
        "person": from_json(Person, loads(row["person"])),
        "device": from_json(Device, loads(row["device"])),
        "settings": from_json(
            PushSettings, {"id": row["person_id"]} | loads(row["settings"] or "{}")
        ),
        "pace": Pace(**{name: row[name] for name in fields_dict(Pace)}),
        "last_delivery": last and from_json(Delivery, loads(last)),
    }
    return Route(**{name: row[name] for name in fields_dict(Route) if name not in parts} | parts)


def too_many_routes() -> InvalidEvent:
    return InvalidEvent(f"You have {MAX_ROUTES_A_PERSON} routes. Remove one first.")


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database
        # However many routes are busy, most of the pool is left for requests.
        self._turns = trio.CapacityLimiter(2)

    async def _fetch(self, name: str, *args: Any) -> list[Row]:
        async with self._turns:
            try:
                return await self._database.fetch(_QUERIES[name], *args)
            except asyncpg.DeadlockDetectedError:
                raise Unavailable("The database was busy. Send the same request again.") from None

    async def routes(self, only_id: str | None = None) -> list[Route]:
        return [_route(row) for row in await self._fetch("routes", only_id)]

    async def subscribe(
        self, route_id: str, device: Device, label: str, url: str, p256dh: bytes, auth: bytes
    ) -> str:
        """Set a device's one Web Push subscription. Returns the route's id."""
        whose = device.participant_id, device.id
        [row] = await self._fetch("subscribe", route_id, *whose, label, url, p256dh, auth)
        return str(row["id"])

    async def add(
        self, route_id: str, kind: Kind, device: Device, label: str, url: str, token: str | None
    ) -> str:
        whose = device.participant_id, device.id
        for row in await self._fetch(
            "add", route_id, kind, *whose, label, url, token, MAX_ROUTES_A_PERSON
        ):
            return str(row["id"])
        raise too_many_routes()

    async def remove(self, *route_ids: str) -> None:
        await self._fetch("remove", route_ids)

    async def collect(self) -> bool:
        """Make notices of what has happened. Returns whether there is any route."""
        return bool((await self._fetch("collect"))[0][0])

    async def claim(self, now: datetime, lease: datetime, latest: datetime) -> list[str]:
        return [row["id"] for row in await self._fetch("claim", now, lease, latest)]

    async def release(self, route_id: str, lease: datetime) -> None:
        await self._fetch("release", route_id, lease)

    async def due(self, route: Route) -> list[Notice]:
        """Oldest first."""
        rows = await self._fetch("due", route.id, route.person.id, MOST_NOTICES_AT_ONCE)
        return [
            Notice(**dict(row) | {name: loads(row[name] or "{}") for name in ("subject", "event")})
            for row in rows
        ]

    async def settle(self, route: Route, told: Sequence[Notice], dropped: Sequence[Notice]) -> None:
        if notices := [*told, *dropped]:
            rows = [
                (each.subject_id, each.kind, each.version, index < len(told), each.alone)
                for index, each in enumerate(notices)
            ]
            await self._fetch("settle", route.id, *zip(*rows, strict=True))

    async def record(self, route: Route, delivery: Delivery, pace: Pace, gone: bool) -> None:
        pacing = pace.failures, pace.busy_until, pace.not_before
        await self._fetch("record", route.id, route.url, dumps(to_json(delivery)), gone, *pacing)

    async def sweep(self, a_day_ago: datetime) -> None:
        await self._fetch("sweep", a_day_ago)
        if void := [route.id for route in await self.routes() if route.is_void]:
            await self.remove(*void)

    async def vapid_key(self, candidate: str) -> str:
        return str((await self._fetch("vapid_key", candidate))[0][0])

    async def first_answer(self, receipt: str) -> str | None:
        return next((row["answer"] for row in await self._fetch("first_answer", receipt)), None)

    async def keep_answer(self, receipt: str, now: datetime, answer: str) -> None:
        await self._fetch("keep_answer", receipt, now, answer)
