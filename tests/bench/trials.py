"""One timed trial of one system, and how trials take turns."""

import asyncio
import gc
import os
import time
from contextlib import ExitStack
from time import perf_counter
from typing import NamedTuple

from chips.core.ids import new_id
from tests.bench.client import Link
from tests.bench.systems import cpu_seconds, family

CYCLE_CLIENTS = 32
APPEND_CLIENTS = 64
WAKE_CLIENTS = 4
SECONDS_TO_PARK = 0.02
_LONGEST_TRIAL = 600


class Rate(NamedTuple):
    per_second: float
    cpu_ms: float  # Each one's cost to the server's own processes, less PostgreSQL.


def run(trial):
    """The client's garbage collector would be timed as the server's delay."""
    gc.disable()
    try:
        return asyncio.run(asyncio.wait_for(trial, _LONGEST_TRIAL))
    finally:
        gc.enable()


def _until_quiet():
    """What the last trial left to do in the background must not count against the next."""
    processes = family(os.getpid())[1:]
    for _ in range(30):
        before = cpu_seconds(processes)
        time.sleep(0.1)
        if cpu_seconds(processes) - before < 0.025:
            return


def in_turns(rounds, subjects, trial, warm_up=None):
    """Each subject's results, with a different one going first in each round."""
    names = list(subjects)
    for name in names if warm_up else ():
        run(warm_up(subjects[name]))
    results = {name: [] for name in names}
    for number in range(rounds):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            _until_quiet()
            results[name].append(run(trial(subjects[name])))
    return results


async def _rate(system, clients, links_each, seconds, once):
    """Every client repeats `once`. The clock stops when the last that began in time has ended."""

    async def repeat(agent, links):
        done = 0
        while perf_counter() < started + seconds:
            await once(agent, *links)
            done += 1
        return done

    with ExitStack() as stack:
        links = [
            [stack.enter_context(await Link.open(system.port)) for _ in range(links_each)]
            for _ in range(clients)
        ]
        async with system.at_work() as agents:
            cpu, started = system.cpu_seconds(), perf_counter()
            done = sum(await asyncio.gather(*map(repeat, agents, links)))
            elapsed = perf_counter() - started
            return Rate(done / elapsed, 1000 * (system.cpu_seconds() - cpu) / done)


async def cycles(system, seconds):
    async def cycle(agent, hook, phone):
        approval_id = new_id("apr")
        waiting = await agent.park(hook, approval_id)
        agent.check_decided(await phone.send(agent.decide(approval_id)))
        agent.check_woken(await waiting, approval_id)

    return await _rate(system, CYCLE_CLIENTS, 2, seconds, cycle)


async def appends(system, seconds):
    async def append(agent, hook):
        (await hook.send(agent.append())).expect(201, duplicate=False)

    return await _rate(system, APPEND_CLIENTS, 1, seconds, append)


class Wake(NamedTuple):
    ask_ms: float
    wake_ms: float


async def wakes(system, samples):
    """One cycle at a time. Clients take turns, so that some cross from one worker to another."""
    found = []
    with ExitStack() as stack:
        links = [
            [stack.enter_context(await Link.open(system.port)) for _ in range(2)]
            for _ in range(WAKE_CLIENTS)
        ]
        async with system.at_work() as agents:
            for number in range(samples):
                turn = number % WAKE_CLIENTS
                found.append(await _wake(agents[turn], *links[turn]))
    return found


async def _wake(agent, hook, phone):
    approval_id, began = new_id("apr"), perf_counter()
    waiting = await agent.park(hook, approval_id)
    asked = perf_counter()
    await asyncio.sleep(SECONDS_TO_PARK)
    assert not waiting.done(), "The wait ended before the decision."
    decision = agent.decide(approval_id)
    sent = perf_counter()
    decided = await phone.send(decision)
    agent.check_decided(decided)
    woken = await waiting
    agent.check_woken(woken, approval_id)
    return Wake(1000 * (asked - began), 1000 * (woken.arrived - sent))


async def latencies(port, make_request, samples):
    """Milliseconds for each of some requests, one at a time, all of which must succeed."""
    found = []
    with await Link.open(port) as link:
        for _ in range(samples):
            data = make_request()
            sent = perf_counter()
            reply = await link.send(data)
            assert reply.status < 300, (data.splitlines()[0], reply.body[:500])
            found.append(1000 * (reply.arrived - sent))
    return found
