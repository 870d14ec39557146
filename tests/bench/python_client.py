"""What a call that policy allows costs a Python agent: the ask, and the report of its outcome."""

from statistics import median
from time import perf_counter

import anyio

from chips.client import AsyncRun, Connection, Run, gate
from tests.bench.report import figure, p99, table
from tests.bench.systems import new_home
from tests.support.servers import ProcessServer


def _blocking(chips, calls):
    @gate
    def refund(order: str, usd: float):
        pass

    times = []
    with Run("Refunds", connection=chips):
        for number in range(calls):
            began = perf_counter()
            refund(f"A-{number}", 25)
            times.append(1000 * (perf_counter() - began))
    return times


async def _awaiting(chips, calls):
    @gate
    async def refund(order: str, usd: float):
        pass

    times = []
    async with AsyncRun("Refunds", connection=chips):
        for number in range(calls):
            began = perf_counter()
            await refund(f"A-{number}", 25)
            times.append(1000 * (perf_counter() - began))
    return times


def measure(bench):
    ways = {
        "Blocking": _blocking,
        "asyncio": lambda *arguments: anyio.run(_awaiting, *arguments, backend="asyncio"),
        "Trio": lambda *arguments: anyio.run(_awaiting, *arguments, backend="trio"),
    }
    times = {title: [] for title in ways}
    with ProcessServer(new_home(bench), bench.postgres.new_database()) as server:
        harness = server.owner.register()
        server.owner.set_policy(harness, 1, {"match": "tool.refund.call", "decision": "allow"})
        fields = {"url": server.url, "harness_id": harness.id, "harness_token": harness.token}
        for _ in range(bench.rounds):
            for title, way in ways.items():
                times[title] += way(Connection(fields), 100)
    rows = [[title, figure(median(found)), figure(p99(found))] for title, found in times.items()]
    method = "A gated function that a rule allows, from its call to its return, taking turns."
    table("The Python client", method, ["Caller", "Median, ms", "99th percentile, ms"], rows)
