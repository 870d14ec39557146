"""A workspace with a month of history, built by Chips's own rules and appender, and kept."""

import hashlib
import random
from collections import deque
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import trio
from attrs import frozen
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from chips.core.admission import harnesses, people
from chips.core.admission.prepared import Prepared
from chips.core.catalog import EVENT_TYPES
from chips.core.events.asks import ApprovalRequest, ApprovalResolved, QuestionAsk
from chips.core.ids import new_code, new_id, new_token
from chips.core.log import SYSTEM, Actor
from chips.core.policy import read_action
from chips.core.records.asks import Approval
from chips.core.records.workspace import Workspace
from chips.core.refusals import Unavailable
from chips.core.schema import parse
from chips.core.submit import submit
from chips.server.cluster import private_cluster
from chips.store.appender import Appender
from chips.store.bridge import open_database
from chips.store.migrations import migrate
from tests.bench import coding_run
from tests.bench.report import progress
from tests.bench.systems import RULES, new_home
from tests.support.callers import public_half
from tests.support.postgres import sql
from tests.support.servers import ProcessServer

_MONTH = timedelta(days=30)
_BATCH = 200
_SQL = Path(__file__).parents[2] / "sql"


@frozen
class Size:
    events: int
    harnesses: int
    people: int


def _url_of(cluster_url, name):
    return cluster_url.replace(f"{urlsplit(cluster_url).path}?", f"/{name}?")


@contextmanager
def kept_cluster(bench):
    with private_cluster(bench.cache / "logs") as url:
        yield url


@contextmanager
def serving_a_copy(bench, cluster_url, size, *flags):
    """`chips up`, paired as the owner, on a copy of the workspace of this size."""
    # Later migrations apply to the copy, as they would to anyone's database.
    schema = hashlib.sha256(min(_SQL.glob("[0-9]*.sql")).read_bytes()).hexdigest()[:8]
    name = f"log_{size.events}_{size.harnesses}_{size.people}_{schema}"
    kept = [row[0] for row in sql(cluster_url, "SELECT datname FROM pg_database")]
    if name not in kept:
        for stale in kept:
            if stale == "building" or (stale.startswith("log_") and schema not in stale):
                sql(cluster_url, f"DROP DATABASE {stale}")
        sql(cluster_url, "CREATE DATABASE building")
        trio.run(_build, _url_of(cluster_url, "building"), size)
        # As autovacuum would have, over the month.
        sql(_url_of(cluster_url, "building"), "VACUUM ANALYZE")
        sql(cluster_url, f"ALTER DATABASE building RENAME TO {name}")
    sql(cluster_url, f"DROP DATABASE IF EXISTS {name}_copy")
    sql(cluster_url, f"CREATE DATABASE {name}_copy TEMPLATE {name}")
    sql(cluster_url, "CHECKPOINT")
    try:
        with ProcessServer(new_home(bench), _url_of(cluster_url, f"{name}_copy"), *flags) as server:
            server.command("recover", f"--database-url={server.database_url}", check=True)
            yield server
    finally:
        sql(cluster_url, f"DROP DATABASE {name}_copy WITH (FORCE)")


async def _build(url, size):
    began, seq = datetime.now(UTC) - _MONTH, 0

    def clock():
        return began + _MONTH * min(seq / size.events, 1)

    async with open_database(url) as database, trio.open_nursery() as nursery:
        await migrate(database)
        appender = Appender(database, clock, lambda links: None)
        nursery.start_soon(appender.run)
        owner, agents = await appender.do(partial(_found, size))
        stream = _interleaved(owner, agents)
        while seq < size.events:
            batch = [next(stream) for _ in range(_BATCH)]
            before = seq
            while seq == before:
                # A busy disk must not waste minutes of work, and the keys make a retry safe.
                with suppress(Unavailable):
                    seq = await appender.do(partial(_submit_all, owner, batch))
            if not before or before // 100_000 < seq // 100_000:
                progress(f"Building a log, once: {seq:,} of {size.events:,} events")
        nursery.cancel_scope.cancel()


def _event(fields):
    fields = {"idempotency_key": new_id("key"), **fields}
    return parse(EVENT_TYPES[fields.pop("type")].cls, fields)[0]


def _found(size, draft):
    def pair(code):
        paired = people.pair(draft, code, "Phone", public_half(Ed25519PrivateKey.generate()))
        return Actor("person", paired.participant_id, paired.device_id)

    people.found(draft, "Owner")
    owner_id = draft.get(Workspace, Workspace.ID).owner_id
    people.issue_code(draft, SYSTEM, None, owner_id, code := new_code())
    owner, agents = pair(code), []
    for number in range(1, size.people):
        people.invite(
            draft, owner, new_id("key"), f"Reviewer {number}", "member", code := new_code()
        )
        pair(code)
    for number in range(size.harnesses):
        name, key = f"Builder {number}", new_id("key")
        made = harnesses.register(draft, owner, key, name, 1, None, new_token()).event
        policy = {"harness_id": made.harness_id, "policy": {"autonomy": 1, "rules": list(RULES)}}
        submit(draft, owner, _event({"type": "policy.updated", **policy}), Prepared())
        agents.append((Actor("harness", made.harness_id), made.home_space_id))
    return owner, agents


def _interleaved(owner, agents):
    """Senders and their events. A few runs are under way at a time, and harnesses take turns."""
    chance, idle, working = random.Random(1), deque(agents), []
    while True:
        while idle and len(working) < 4:
            agent = idle.popleft()
            working.append((agent, coding_run.events(chance, agent[1])))
        agent, run = chosen = chance.choice(working)
        if fields := next(run, None):
            yield owner if fields["type"] == "run.steer" else agent[0], _event(fields)
        else:
            working.remove(chosen)
            idle.append(agent)


def _submit_all(owner, batch, draft):
    """The owner answers whatever policy does not, and says no to one in ten."""
    for sender, event in batch:
        if not isinstance(event, ApprovalRequest):
            submit(draft, sender, event, Prepared())
            if isinstance(event, QuestionAsk):
                fields = {"idempotency_key": event.ask_id, "ask_id": event.ask_id}
                fields |= {"type": "question.answered", "answers": coding_run.ANSWERS}
                submit(draft, owner, _event(fields), Prepared())
            continue
        reading = read_action(event.action, event.risk, guarded_paths=())
        submit(draft, sender, event, Prepared(reading=reading))
        if draft.get(Approval, event.approval_id).state == "pending":
            answer = ApprovalResolved(
                idempotency_key=event.approval_id,
                approval_id=event.approval_id,
                decision="approved" if draft.head.seq % 10 else "denied",
            )
            submit(draft, owner, answer, Prepared())
    return draft.head.seq
