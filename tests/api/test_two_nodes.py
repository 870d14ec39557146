"""Two nodes on one database behave as one."""

import pytest

from tests.support.callers import in_background
from tests.support.servers import ThreadServer


@pytest.fixture
def other(fresh):
    with ThreadServer(fresh.database_url, fresh.home) as server:
        yield server


def test_ask_on_one_and_wait_on_the_other_with_or_without_its_listening_connection(fresh, other):
    harness = fresh.owner.register()
    for cut in (False, True):
        approval_id = harness.ask()["approval_id"]
        waiting = in_background(harness.on(other).wait, approval_id)
        other.until_parked(1)
        if cut:
            assert fresh.sql(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                " WHERE application_name = 'chips tail' AND datname = current_database()"
            )
        fresh.owner.decide(approval_id)
        assert waiting.result()["resolution"] == "approved"


def test_a_revocation_on_one_holds_from_the_next_request_on_the_other(fresh, other):
    harness = fresh.owner.register()
    there = harness.on(other)
    waiting = in_background(there.wait, there.ask()["approval_id"])
    other.until_parked(1)
    [token] = fresh.owner.get(f"/harnesses/{harness.id}/tokens")["tokens"]
    fresh.owner.delete(f"/harnesses/{harness.id}/tokens/{token['id']}")
    assert there.ask(command="ls").status == there.get("/runs").status == 401
    assert waiting.result().status == 401


def test_a_policy_set_on_one_judges_the_next_ask_on_the_other(fresh, other):
    harness = fresh.owner.register()
    assert harness.on(other).ask(command="ls")["resolution"] == "approved"
    fresh.owner.set_policy(harness, 0)
    assert harness.on(other).ask(command="ls")["resolution"] is None


def test_an_event_of_an_unknown_type_stops_the_node_with_one_clear_line(process):
    process.sql(
        "WITH moved AS (UPDATE head SET seq = seq + 1 RETURNING seq)"
        " INSERT INTO events (seq, type, audience, digest, hash, body)"
        """ SELECT seq, 'new.thing', '{}', '', '', '{"type":"new.thing"}' FROM moved"""
    )
    assert process.process.wait(30) == 1
    printed = process.log.read_text()
    assert "new.thing, which a newer Chips wrote" in printed
    assert "Traceback" not in printed
