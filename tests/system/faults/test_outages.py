"""Nodes starting and stopping, and losing their database. `pytest -s` shows the times."""

import random
from contextlib import ExitStack, contextmanager
from time import perf_counter

import pytest

from chips.core.ids import new_id
from chips.store.migrations import MIGRATIONS
from tests.support.callers import in_background
from tests.support.servers import ProcessServer, until
from tests.system.faults.deployment import deployment


@contextmanager
def timed(what):
    started = perf_counter()
    yield
    print(f"\n{what}: {perf_counter() - started:.2f} s", end=" ")


def park(harness):
    """An approval's id, and the future of a request that is now waiting for its answer."""
    approval_id = new_id("apr")
    fields = {"type": "approval.request", "approval_id": approval_id, "action": {"kind": "deploy"}}
    waiting = in_background(harness.post, "/events?wait=55", fields)
    until(lambda: harness.get(f"/approvals/{approval_id}").status == 200)
    # The wait's own first read was queued with that one at the latest.
    assert harness.get("/me").status == 200
    return approval_id, waiting


def test_nodes_that_start_together_migrate_and_found_once(database_url, tmp_path):
    nodes = [ProcessServer(tmp_path / f"node-{number}", database_url) for number in range(3)]
    with ExitStack() as stack:
        for started in [in_background(stack.enter_context, node) for node in nodes]:
            started.result()
        assert [node.nobody.get("/health").status for node in nodes] == [200] * 3
        versions = nodes[0].sql("SELECT version FROM chips_schema ORDER BY version")
        assert [version for (version,) in versions] == list(MIGRATIONS)
        assert len(nodes[0].sql("SELECT FROM events WHERE type = 'person.added'")) == 1
        (founder,) = [node for node in nodes if (node.home / "logins.json").exists()]
        assert founder.owner.verify()["ok"]


def test_a_starting_worker_does_not_hold_up_the_first_process(database_url, tmp_path):
    """They share the listening socket, and with it whether `accept` blocks."""
    with ProcessServer(tmp_path / "home", database_url, "--workers=2") as server:

        def serves():
            assert in_background(server.nobody.get, "/health").result(10).status == 200
            return "Worker ready" in server.log.read_text()

        until(serves)
        assert all(serves() for _ in range(100))


@contextmanager
def stopped(running):
    running.database.stop()
    yield
    running.database.start()


@contextmanager
def stalled(running):
    running.nodes[0].link.stalled = True
    yield
    running.nodes[0].link.stalled = False


@pytest.mark.parametrize("away", [stopped, stalled])
def test_requests_get_503_and_waits_survive_while_the_database_is_away(tmp_path, away):
    with deployment(tmp_path, workers=[1]) as running:
        server, owner = running.nodes[0].server, running.owner
        harness = owner.register()
        approval_id, waiting = park(harness)

        def decide():
            return owner.post(f"/approvals/{approval_id}/decision", {"decision": "approved"}, "key")

        with away(running), timed(f"503 with the database {away.__name__}"):
            calls = [decide, harness.ask, lambda: owner.get("/runs"), lambda: owner.get("/health")]
            for refused in [in_background(call) for call in calls]:
                assert refused.result().refusal == (503, "unavailable")
                assert refused.result().headers["Retry-After"]
            assert not waiting.done()

        with timed("From its return to the wake"):
            until(lambda: decide().status in (200, 201))
            assert waiting.result()["resolution"] == "approved"
        assert server.process.poll() is None
        assert len(harness.events(type="approval.resolved")) == 1


def test_sigterm_answers_the_open_waits_of_every_worker_and_exits(tmp_path):
    with deployment(tmp_path, workers=[2]) as running:
        node, harness = running.nodes[0], running.owner.register()
        until(lambda: "Worker ready" in node.server.log.read_text())
        processes, waits = node.processes, [park(harness)[1] for _ in range(12)]
        with timed("SIGTERM to exit"):
            assert node.server.stop() == 0
        assert [waiting.result()["state"] for waiting in waits] == ["pending"] * 12
        assert not any(process.is_running() for process in processes)


def test_sigterm_answers_open_waits_and_exits_though_the_database_has_stalled(tmp_path):
    with deployment(tmp_path, workers=[1]) as running:
        _, waiting = park(running.owner.register())
        with stalled(running), timed("SIGTERM to exit, with the database stalled"):
            assert running.nodes[0].server.stop() == 0
        assert waiting.result()["state"] == "pending"


def test_a_full_disk_is_named_by_health_and_by_a_write_and_loses_nothing(tmp_path):
    with deployment(tmp_path, workers=[1]) as running:
        harness, nobody = running.owner.register(), running.nodes[0].server.nobody
        action = {"kind": "save", "input": random.Random(1).randbytes(100_000).hex()}
        with running.database.disk.full():
            until(lambda: nobody.get("/health").status == 503)
            for refused in (nobody.get("/health"), harness.ask(action=action)):
                assert refused.refusal == (503, "unavailable")
                assert "disk is full" in refused.message
        running.database.start()
        until(lambda: nobody.get("/health").status == 200)
        assert harness.ask(action=action).status == 201
        assert running.owner.verify()["ok"]
