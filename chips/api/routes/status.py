"""The server's health and metrics, and who the caller is."""

from datetime import datetime
from hmac import compare_digest
from importlib.metadata import version
from typing import Literal

from attrs import frozen
from prometheus_client import CONTENT_TYPE_LATEST

from chips.api.call import Call
from chips.api.table import Reply, reply, route
from chips.core.access import name_of, require_admin
from chips.core.draft import Draft
from chips.core.events.catalog import EITHER
from chips.core.events.workspace import Role
from chips.core.records import Harness, Person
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
async def health(call: Call) -> Reply:
    """200 when this process can reach its database, else 503."""
    await call.node.appender.do(lambda draft: None, "health")
    return reply(to_json(Health()))


@route("GET", "/v1/me", EITHER, Me)
async def me(call: Call) -> Reply:
    """Who the caller is."""
    actor = call.actor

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
            public_url=call.node.settings.public_url,
            now=draft.now,
            head_seq=draft.head.seq,
        )

    return reply(to_json(await call.do(look)))


@route("GET", "/v1/metrics", None, "text/plain")
async def metrics(call: Call) -> Reply:
    """Prometheus metrics, for an admin or the bearer of CHIPS_METRICS_TOKEN."""
    token = call.node.settings.metrics_token
    sent = call.header(b"authorization").partition(" ")[2].encode("latin-1")
    if not (token and compare_digest(sent, token.encode())):
        await call.identify()
        await call.do(lambda draft: require_admin(draft, call.actor, "read the metrics"))
    return Reply(call.node.metrics.render(), content_type=CONTENT_TYPE_LATEST)
