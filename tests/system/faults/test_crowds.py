"""A person can still decide while others crowd the server. `pytest -s` shows the times."""

import asyncio
import resource
from collections import Counter
from contextlib import ExitStack
from statistics import median
from time import perf_counter

import pytest

from chips.core.ids import new_id
from chips.server.sockets import raise_open_file_limit
from tests.bench.agents import shell_ask, step
from tests.bench.client import Link, request
from tests.bench.systems import with_agents
from tests.support.servers import ProcessServer

DECISIONS = 3
IDLE_SOCKETS = 3000
FEW_FILES = 512
LONGEST_FLOOD_SECONDS = 60


@pytest.fixture(scope="module")
def system(postgres, tmp_path_factory):
    """Two agents: one that behaves, and one that may not."""
    raise_open_file_limit()
    with ProcessServer(
        tmp_path_factory.mktemp("crowds") / "home", postgres.new_database()
    ) as server:
        yield with_agents(server, 2)


async def decide_some(system, amid):
    """Each on new connections, as a hook and a phone would."""
    agent, times, began = system.agents[0], [], perf_counter()
    for _ in range(DECISIONS):
        with await Link.open(system.port) as hook:
            waiting = await agent.park(hook, approval_id := new_id("apr"))
            started = perf_counter()
            with await Link.open(system.port) as phone:
                agent.check_decided(await phone.send(agent.decide(approval_id)))
            agent.check_woken(await waiting, approval_id)
            times.append(perf_counter() - started)
    print(
        f"\nAmid {amid}: {DECISIONS} cycles in {perf_counter() - began:.2f} s;"
        f" decision to wake {median(times):.3f} s, at worst {max(times):.3f} s",
        end=" ",
    )


def long_commands():
    action = {"kind": "shell.exec", "input": {"command": "ls src | wc -l; " * 1000}}
    return shell_ask(new_id("apr")) | {"action": action}


def large_messages():
    return {"type": "message.post", "text": "a" * 1_000_000}


@pytest.mark.parametrize(
    ("event", "connections"), [(step, 500), (long_commands, 10), (large_messages, 20)]
)
def test_a_flooding_harness_does_not_stop_a_person_from_deciding(system, event, connections):
    flooder, statuses = system.agents[1].harness, Counter()

    async def flood(link, under_way):
        while True:
            reply = await link.send(request(flooder, "POST", "/v1/events", placed | event()))
            statuses[reply.status] += 1
            under_way.set()

    async def main():
        with ExitStack() as stack:
            links = [stack.enter_context(await Link.open(system.port)) for _ in range(connections)]
            async with asyncio.timeout(LONGEST_FLOOD_SECONDS), asyncio.TaskGroup() as group:
                under_way = asyncio.Event()
                floods = [group.create_task(flood(link, under_way)) for link in links]
                await under_way.wait()
                await decide_some(system, f"{event.__name__} on {connections} connections")
                for each in floods:
                    each.cancel()

    placed = {"run_id": system.agents[1].run_id}
    asyncio.run(main())
    assert statuses[201]
    assert set(statuses) <= {201, 429}


def test_a_crowd_of_idle_sockets_does_not_stop_a_person_from_deciding(system):
    whole = system.agents[1].append()
    beginnings = (b"", whole[:40], whole[:-10])  # Silent, amid the headers, amid the body.

    async def main():
        with ExitStack() as stack:
            replies = [
                stack.enter_context(await Link.open(system.port)).send(beginnings[number % 3])
                for number in range(IDLE_SOCKETS)
            ]
            await decide_some(system, f"{IDLE_SOCKETS} idle sockets")
            assert not all(reply.done() for reply in replies), "The crowd had already left."

    asyncio.run(main())


def test_idle_sockets_past_the_open_file_limit_make_way(database_url, tmp_path):
    async def main():
        with ExitStack() as stack:
            earliest = stack.enter_context(await Link.open(system.port)).send(b"")
            for _ in range(FEW_FILES + 50):
                stack.enter_context(await Link.open(system.port))
            await decide_some(system, "more idle sockets than the server may have")
            assert not earliest.done(), "It only got in when the crowd's time was up."

    with ProcessServer(tmp_path / "home", database_url) as server:
        system = with_agents(server, 1)
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (FEW_FILES, FEW_FILES))
        asyncio.run(main())
    assert "Traceback" not in server.log.read_text()
