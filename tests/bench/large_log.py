"""A large log against a nearly empty one, in the same workspace."""

from contextlib import ExitStack
from functools import partial
from statistics import median
from time import perf_counter

from attrs import frozen

from chips.core.ids import new_id
from tests.bench import trials
from tests.bench.agents import shell_ask
from tests.bench.client import request
from tests.bench.commands import time_command
from tests.bench.report import figure, pooled, progress, table
from tests.bench.systems import System, with_agents
from tests.bench.workspaces import Size, kept_cluster, serving_a_copy
from tests.support.servers import ProcessServer

# Enough for a full page of history, so that both logs give answers of one size.
NEARLY_EMPTY = 1000
_PENDING = 20
_READS = {
    "Inbox": "/approvals?state=pending",
    "History": "/approvals?state=resolved&for_people=true&limit=50",
    "The newest events": "/events?last=50",
    "Open runs": "/runs?state=open",
    "A search of history that finds nothing": "/approvals?state=resolved&q=zeppelin",
    "The newest events of a type that has none": "/events?last=50&type=handoff",
}


@frozen
class Log:
    server: ProcessServer
    system: System


def measure(bench):
    with ExitStack() as stack:
        cluster_url, logs = stack.enter_context(kept_cluster(bench)), {}
        for name, events in (("small", NEARLY_EMPTY), ("large", bench.events)):
            size = Size(events, harnesses=20, people=5)
            server = stack.enter_context(serving_a_copy(bench, cluster_url, size))
            logs[name] = Log(server, with_agents(server))
            for agent in logs[name].system.agents[:_PENDING]:
                asked = agent.harness.post(f"/runs/{agent.run_id}/events", shell_ask(new_id("apr")))
                assert asked["resolution"] is None
        _compare(bench, logs)
        _audit(bench, logs)


def _compare(bench, logs):
    async def start_up(log):
        log.server.stop()
        started = perf_counter()
        log.server.start()
        assert log.server.nobody.get("/health").status == 200
        return [1000 * (perf_counter() - started)]

    def read(target, log):
        samples = bench.samples // (20 if "zeppelin" in target or "handoff" in target else 2)
        make = partial(request, log.server.owner, "GET", f"/v1{target}")
        return trials.latencies(log.server.port, make, max(samples, 1))

    def append(log):
        return trials.latencies(log.server.port, log.system.agents[0].append, bench.samples)

    async def append_under_load(log):
        return [1000 / (await trials.appends(log.system, bench.seconds / 2)).per_second]

    async def wake(log):
        return [each.wake_ms for each in await trials.wakes(log.system, bench.samples // 2 + 1)]

    # Reads go before writes, which fill the small log. A restart changes the process's id.
    measures = {title: partial(read, target) for title, target in _READS.items()} | {
        "Wake": wake,
        "Append, one at a time": append,
        "Append, 64 clients (time over appends)": append_under_load,
        "Start-up": start_up,
    }
    rows = []
    for title, trial in measures.items():
        if bench.match.lower() in title.lower():
            progress(title)
            found = trials.in_turns(bench.rounds, logs, trial)
            small, large = (median(pooled(rounds)) for rounds in found.values())
            rows.append([title, figure(small), figure(large), f"{large / small:.2f}x"])
    table(
        f"A log of {bench.events:,} events",
        f"Median milliseconds, over {bench.rounds} rounds. The small log begins with just enough"
        " for a full page of history.",
        ["Measure", f"{NEARLY_EMPTY:,} events", f"{bench.events:,} events", "Ratio"],
        rows,
    )


def _audit(bench, logs):
    rows = []
    for verb in ("export", "verify"):
        for log in logs.values() if bench.match.lower() in f"chips audit {verb}" else ():
            events = log.server.owner.get("/me")["head_seq"]
            progress(f"chips audit {verb}, of {events:,} events")
            cost = time_command(log.server, "audit", verb)
            figures = (cost.ms / 1000, cost.command_mb, cost.server_mb)
            rows.append([f"`chips audit {verb}`", f"{events:,}", *map(figure, figures)])
    header = ["Command", "Events", "Seconds", "Command's peak, MB", "Server's peak, MB"]
    table("The audit", "Each log with what the trials added to it, timed once.", header, rows)
