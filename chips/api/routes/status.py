"""The server's health and metrics, and who the caller is."""

from datetime import datetime
from hmac import compare_digest
from importlib.metadata import version
from typing import Literal

from attrs import frozen
from prometheus_client import CONTENT_TYPE_LATEST

from chips.api.request import Request
from chips.api.table import Reply, reply, route
from chips.core.access import name_of, require_admin
from chips.core.draft import Draft
from chips.core.events.senders import EITHER
from chips.core.events.workspace import Role
from chips.core.records.workspace import Harness, Person
from chips.core.schema import to_json

VERSION = version("chips")


@frozen(kw_only=True)
class Health:
    status: Literal["ok"] = "ok"
    version: str = VERSION


@frozen(kw_only=True)
class Me:
    """For a harness, `away` is its owner's."""

    shows_nulls = True
    participant_id: str
    kind: str
    name: str
    role: Role | None
    device_id: str | None
    away: bool
    public_url: str
    now: datetime
    version: str = VERSION
    head_seq: int


@route("GET", "/v1/health", None, Health)
async def health(request: Request) -> Reply:
    """200 when this process could record an event, else 503 with the cause."""
    await request.node.appender.do(lambda draft: None, "health")
    await request.node.require_room()
    return reply(to_json(Health()))


@route("GET", "/v1/me", EITHER, Me)
async def me(request: Request) -> Reply:
    """Who the caller is."""
    actor = request.actor

    def look(draft: Draft) -> Me:
        is_person = actor.kind == "person"
        person = draft.get(Person, actor.id if is_person else draft.get(Harness, actor.id).owner_id)
        return Me(
            participant_id=actor.id,
            kind=actor.kind,
            name=name_of(draft, actor),
            role=person.role if is_person else None,
            device_id=actor.device_id,
            away=person.away,
            public_url=request.node.settings.public_url,
            now=draft.now,
            head_seq=draft.head.seq,
        )

    return reply(to_json(await request.do(look)))


@route("GET", "/v1/metrics", None, "text/plain")
async def metrics(request: Request) -> Reply:
    """Prometheus metrics, for an admin or the bearer of CHIPS_METRICS_TOKEN."""
    token = request.node.settings.metrics_token
    sent = request.header(b"authorization").partition(" ")[2].encode("latin-1")
    if not (token and compare_digest(sent, token.encode())):
        await request.identify()
        await request.do(lambda draft: require_admin(draft, request.actor, "read the metrics"))
    return Reply(request.node.metrics.render(), content_type=CONTENT_TYPE_LATEST)
