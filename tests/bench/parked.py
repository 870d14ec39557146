"""What a crowd of parked waits costs, beside a second server that has none."""

import asyncio
import math
import re
import time
from contextlib import ExitStack
from functools import partial
from statistics import median

import psutil

from chips.core.admission.asking import MAX_OPEN_ASKS
from chips.core.ids import new_id
from tests.bench import trials
from tests.bench.client import Link
from tests.bench.report import figure, p99, pooled, progress, table
from tests.bench.systems import AGENTS, new_home, with_agents
from tests.support.postgres import sql
from tests.support.servers import ProcessServer

_AT_ONCE = 50


def measure(bench):
    with ExitStack() as stack:
        # Its loop holds the waits' sockets while other loops come and go.
        runner = stack.enter_context(asyncio.Runner())
        servers, systems = {}, {}
        for name in ("none", "parked"):
            server = ProcessServer(new_home(bench), bench.postgres.new_database())
            servers[name] = stack.enter_context(server)
            count = max(AGENTS, math.ceil(bench.waits / (MAX_OPEN_ASKS - 1)))
            systems[name] = with_agents(server, count)
            trials.run(trials.wakes(systems[name], 12))
        crowd = Crowd(servers["parked"], systems["parked"], stack)
        memory = psutil.Process(crowd.server.process.pid).memory_info

        progress(f"Parking {bench.waits:,} waits")
        empty = memory().rss
        runner.run(crowd.ask(bench.waits))
        asked = memory().rss
        runner.run(crowd.park())
        parked = memory().rss

        statements, cpu = _while_idle(bench, servers, systems)
        found = trials.in_turns(bench.rounds, systems, partial(trials.wakes, samples=bench.samples))
        wakes = {name: [each.wake_ms for each in pooled(found[name])] for name in found}
        progress("Deciding them all")
        runner.run(crowd.release())

    def row(title, values):
        none, many = values["none"], values["parked"]
        return [title, figure(none), figure(many), f"{many / none:.2f}x" if none else ""]

    def each(size):
        return figure(size / bench.waits / 1000)

    table(
        f"{bench.waits:,} parked waits",
        f"Each has its own ask and connection, and was woken at the end. The server grew by"
        f" **{each(parked - asked)} KB for each wait**, and {each(asked - empty)} KB for its ask.",
        ["Measure", "None parked", f"{bench.waits:,} parked", "Ratio"],
        [
            row("Database statements a second while idle", statements),
            row("CPU while idle, % of a core", cpu),
            row("Wake, median, ms", {name: median(wakes[name]) for name in wakes}),
            row("Wake, p99, ms", {name: p99(wakes[name]) for name in wakes}),
        ],
    )


class Crowd:
    def __init__(self, server, system, stack):
        self.server, self._agents, self._stack = server, system.agents, stack
        self._asks, self._waits = [], []

    async def _for_each_ask(self, call):
        asks = iter(self._asks)

        async def work():
            with await Link.open(self.server.port) as link:
                for agent, approval_id in asks:
                    await call(link, agent, approval_id)

        await asyncio.gather(*(work() for _ in range(_AT_ONCE)))

    async def ask(self, count):
        async def ask(link, agent, approval_id):
            agent.check_asked(await link.send(agent.ask(approval_id)), approval_id)

        self._asks = [(self._agents[n % len(self._agents)], new_id("apr")) for n in range(count)]
        await self._for_each_ask(ask)

    def _parked(self):
        metrics = self.server.owner.get("/metrics").content.decode()
        return float(re.search(r"^chips_waits\S* (\S+)", metrics, re.MULTILINE)[1])

    async def park(self):
        """A few at a time, as they would arrive, so that a burst is not counted as their cost."""
        for number, (agent, approval_id) in enumerate(self._asks, 1):
            link = self._stack.enter_context(await Link.open(self.server.port))
            self._waits.append(link.send(agent.wait(approval_id)))
            while (number % _AT_ONCE == 0 or number == len(self._asks)) and self._parked() < number:
                await asyncio.sleep(0.01)

    async def release(self):
        async def decide(link, agent, approval_id):
            agent.check_decided(await link.send(agent.decide(approval_id)))

        assert self._parked() == len(self._asks), "Some waits ended early."
        await self._for_each_ask(decide)
        for (agent, approval_id), waiting in zip(self._asks, self._waits, strict=True):
            agent.check_woken(await waiting, approval_id)


def _while_idle(bench, servers, systems):
    """Statements a second, as PostgreSQL itself logs them, and the share of a core."""

    def configure(*changes):
        for change in changes:
            sql(bench.postgres.url, f"ALTER SYSTEM {change}")
        sql(bench.postgres.url, "SELECT pg_reload_conf()")

    configure("SET log_line_prefix = '%d '", "SET log_statement = 'all'")
    time.sleep(1)
    before = {name: system.cpu_seconds() for name, system in systems.items()}
    with (bench.scratch / "postgres" / "postgres.log").open() as log:
        log.read()
        time.sleep(bench.seconds)
        logged = re.findall(r"^(\w+) LOG: +(?:statement|execute)", log.read(), re.MULTILINE)
    statements, cpu = {}, {}
    for name, server in servers.items():
        cpu[name] = 100 * (systems[name].cpu_seconds() - before[name]) / bench.seconds
        statements[name] = (
            logged.count(server.sql("SELECT current_database()")[0][0]) / bench.seconds
        )
    configure("RESET ALL")
    return statements, cpu
