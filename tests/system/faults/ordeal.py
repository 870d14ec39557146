"""One run: load, faults, and the history that they leave."""

import random
from collections import Counter

from chips.core.wire import loads
from tests.support.postgres import sql
from tests.support.servers import until
from tests.system.faults.clients import Clients
from tests.system.faults.faults import FAULTS, inflict
from tests.system.faults.history import History


def ordeal(deployment, seed, count, kinds=tuple(FAULTS), announce=lambda name: None):
    """The seed fixes the faults and each client's choices, though not how they interleave."""
    history = History()
    clients = Clients(deployment, seed, history)
    try:
        history.faults = inflict(deployment, random.Random(seed), count, kinds, announce)
    finally:
        clients.finish_writing()
    for node in deployment.nodes:
        until(lambda node=node: node.server.nobody.get("/health").status == 200)
    rows = sql(deployment.database.url, "SELECT body FROM events ORDER BY seq")
    history.log = [loads(row["body"]) for row in rows]
    clients.finish_reading(history.log[-1]["seq"])
    history.clock_jumps = deployment.clock_jumps
    history.audit = deployment.owner.verify()
    history.node_logs = [node.server.log.read_text() for node in deployment.nodes]
    return history


def tally(history):
    """What happened, to show that the run was no quiet one."""
    writes = history.writes
    refusals = [write.answer["error"] for write in writes if write.status >= 400]
    resolutions = [event for event in history.log if event["type"] == "approval.resolved"]
    return {
        "events": len(history.log),
        "acknowledged writes": len(writes) - len(refusals),
        "writes sent more than once": sum(write.attempts > 1 for write in writes),
        "of those, already committed": sum(write.status == 200 for write in writes),
        **Counter(f"asks {event['decision']}" for event in resolutions),
        "decisions that lost a race": sum("resolved_by" in error for error in refusals),
        "decisions that came too late": sum("resolved_by" not in error for error in refusals),
        "waits": len(history.waits),
    }
