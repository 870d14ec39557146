"""The faults. Each lasts a moment, and mends what it broke."""

import random
import signal
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock

from chips.store.bridge import PATIENCE
from tests.support.postgres import sql
from tests.support.servers import until
from tests.system.faults.database import signal_all

AT_ONCE = 2


def _start_again(node):
    """As a supervisor would, since a node refuses to start while its database is away."""

    def started():
        try:
            node.start()
        except AssertionError as printed:
            if "database" not in str(printed) or "Traceback" in str(printed):
                raise
            return False
        return True

    until(started, 120)


@contextmanager
def _set(proxy, name):
    setattr(proxy, name, True)
    yield
    setattr(proxy, name, False)


def kill_a_node(node, seconds):
    node.kill()
    _start_again(node)


def stop_a_node(node, seconds):
    node.front.target = None
    node.server.stop()
    _start_again(node)


def kill_a_worker(node, seconds):
    signal_all(until(lambda: node.processes[1:]), signal.SIGKILL)


def freeze_a_node(node, seconds):
    processes = node.processes
    signal_all(processes, signal.SIGSTOP)
    time.sleep(2 * seconds)
    signal_all(processes, signal.SIGCONT)


def restart_postgres(database, seconds):
    database.stop()
    time.sleep(seconds / 2)
    database.start()


def kill_postgres(database, seconds):
    database.kill()
    database.start()


def fill_the_disk(database, seconds):
    with database.disk.full():
        time.sleep(seconds)
    database.start()


def fail_over(database, seconds):
    database.fail_over()


def jump_every_clock(deployment, seconds, nodes=None):
    """Forwards or backwards, by minutes or by a day, and then back."""
    ahead = random.Random(seconds).choice((-86_400, -150, 150, 86_400))
    deployment.clock_jumps.append(span := [time.time(), None])
    for node in nodes or deployment.nodes:
        node.set_clock(ahead)
    time.sleep(seconds)
    for node in deployment.nodes:
        node.set_clock(0)
    span[1] = time.time()


def jump_one_clock(deployment, seconds):
    jump_every_clock(deployment, seconds, [random.Random(seconds).choice(deployment.nodes)])


def cut_listen(database, seconds):
    cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1"
    until(lambda: sql(database.url, cut, "chips tail"))


def stall_a_link(link, seconds):
    with _set(link, "stalled"):
        time.sleep(seconds)


def stall_a_link_until_chips_gives_up(link, seconds):
    stall_a_link(link, PATIENCE + seconds / 2)


def drop_responses(proxy, seconds):
    """Until some are lost. A write's response is only sent once it has committed."""
    before = proxy.dropped
    with _set(proxy, "drops_replies"):
        time.sleep(seconds / 2)
        until(lambda: proxy.dropped > before, 120)


def drop_database_replies(link, seconds):
    drop_responses(link, seconds)


def _nodes(deployment):
    return deployment.nodes


def _database(deployment):
    return [deployment.database]


def _links(deployment):
    return [node.link for node in deployment.nodes]


# Each fault, and what it may befall.
FAULTS = {
    kill_a_node: _nodes,
    stop_a_node: _nodes,
    kill_a_worker: lambda deployment: [node for node in deployment.nodes if node.workers > 1],
    freeze_a_node: _nodes,
    restart_postgres: _database,
    kill_postgres: _database,
    fill_the_disk: _database,
    fail_over: _database,
    jump_every_clock: lambda deployment: [deployment],
    jump_one_clock: lambda deployment: [deployment],
    cut_listen: _database,
    stall_a_link: _links,
    stall_a_link_until_chips_gives_up: _links,
    drop_database_replies: _links,
    drop_responses: lambda deployment: [node.front for node in deployment.nodes],
}


def inflict(deployment, chance, count, kinds, announce):
    """`count` faults, two at a time, dealt from shuffled packs so that every kind comes up."""
    plan, locks = [], defaultdict(Lock)
    while len(plan) < count:
        for fault in chance.sample(kinds, len(kinds)):
            victim = chance.choice(FAULTS[fault](deployment))
            plan.append((fault, victim, locks[victim], chance.random(), chance.uniform(0.2, 2)))

    def one(fault, victim, lock, pause, seconds):
        time.sleep(0.3 + 1.5 * pause)
        with lock:
            announce(fault.__name__)
            fault(victim, seconds)
        return fault.__name__

    with ThreadPoolExecutor(AT_ONCE) as threads:
        return list(threads.map(lambda planned: one(*planned), plan[:count]))
