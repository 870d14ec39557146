"""Each way that Chips says no, and the envelope that it says it in."""

import pytest

from chips.core.ids import new_id, new_token
from tests.protocol.team import issue_paths, new_space
from tests.support.callers import Person
from tests.support.postgres import sql
from tests.support.servers import until

MESSAGE = b'{"type": "message.post", "text": "Hello"}'


def nested(depth):
    return b'{"type":"checkpoint","label":"x","next":%s%s}' % (b"[" * depth, b"]" * depth)


REFUSALS = {
    "a body that is not JSON": (
        (400, "invalid_frame"),
        lambda t: t.harness.request("POST", "/v1/events", b"type=hello", key="k"),
    ),
    "no credential": ((401, "unauthorized"), lambda t: t.nobody.get("/me")),
    "an unknown token": (
        (401, "unauthorized"),
        lambda t: t.nobody.request(
            "GET", "/v1/me", headers={"Authorization": f"Bearer {new_token()}"}
        ),
    ),
    "an unknown device": (
        (401, "unauthorized"),
        lambda t: Person(t.keeper.server, t.keeper.id, new_id("dev"), t.keeper.key).get("/me"),
    ),
    "a revoked token, even with a bad body": (
        (401, "unauthorized"),
        lambda t: t.revoked_token.request("POST", "/v1/events", b"{"),
    ),
    "a harness changing its own policy": (
        (403, "forbidden"),
        lambda t: Person.set_policy(t.harness, t.harness, 3),
    ),
    "another harness's run": ((403, "forbidden"), lambda t: t.neighbour.ask(t.harness.start_run())),
    "starting another harness's run again": (
        (403, "forbidden"),
        lambda t: t.neighbour.send(
            "run.started", run_id=t.harness.start_run(), space_id=t.space_id, goal="Mine"
        ),
    ),
    "a run in another space": (
        (403, "forbidden"),
        lambda t: t.harness.ask(t.harness.start_run(), space_id=new_space(t.keeper, t.harness)),
    ),
    "a space that the sender is not in": (
        (403, "forbidden"),
        lambda t: t.harness.ask(space_id=t.stranger.space_id),
    ),
    "a space that does not exist": (
        (403, "forbidden"),
        lambda t: t.keeper.send("message.post", text="Hello", space_id=new_id("spc")),
    ),
    "naming another actor": (
        (403, "forbidden"),
        lambda t: t.harness.ask(actor={"kind": "person", "id": t.keeper.id}),
    ),
    "naming someone else as resolved_by": (
        (403, "forbidden"),
        lambda t: t.keeper.decide(t.harness.ask()["approval_id"], resolved_by=t.member.id),
    ),
    "a person saying expired": (
        (403, "forbidden"),
        lambda t: t.keeper.decide(t.harness.ask()["approval_id"], "expired"),
    ),
    "a run that nobody started": ((404, "not_found"), lambda t: t.harness.ask(new_id("run"))),
    "a route's run that nobody started": (
        (404, "not_found"),
        lambda t: t.harness.request("POST", f"/v1/runs/{new_id('run')}/events", MESSAGE, key="k"),
    ),
    "no such approval to answer": ((404, "not_found"), lambda t: t.keeper.decide(new_id("apr"))),
    "no such approval to wait for": ((404, "not_found"), lambda t: t.harness.wait(new_id("apr"))),
    "a wait for the text null": ((404, "not_found"), lambda t: t.harness.wait("null")),
    "a filter by another's space": (
        (404, "not_found"),
        lambda t: t.stranger.get("/events", space_id=t.space_id),
    ),
    "no such route": ((404, "not_found"), lambda t: t.harness.get("/nothing")),
    "no such method": ((405, "method_not_allowed"), lambda t: t.harness.delete("/events")),
    "a body over 8 MiB": (
        (413, "too_large"),
        lambda t: t.harness.request("POST", "/v1/events", headers={"Content-Length": 2**23 + 1}),
    ),
    "nesting 101 deep": (
        (413, "too_large"),
        lambda t: t.harness.request("POST", "/v1/events", nested(100), key="k"),
    ),
    "an unknown type": ((422, "invalid_event"), lambda t: t.harness.send("run.exploded")),
    "no idempotency key": (
        (422, "invalid_event"),
        lambda t: t.harness.request("POST", "/v1/events", MESSAGE),
    ),
    "a key of 256 characters": (
        (422, "invalid_event"),
        lambda t: t.harness.request("POST", "/v1/events", MESSAGE, key="k" * 256),
    ),
    "a run_id that is not the route's": (
        (422, "invalid_event"),
        lambda t: t.harness.post(
            f"/runs/{t.harness.start_run()}/events",
            {"type": "checkpoint", "label": "x", "run_id": t.harness.start_run()},
        ),
    ),
    "an approval's id used again": (
        (422, "invalid_event"),
        lambda t: t.harness.ask(approval_id=t.harness.ask()["approval_id"]),
    ),
    "a run's id used again": (
        (422, "invalid_event"),
        lambda t: t.harness.send(
            "run.started", run_id=t.harness.start_run(), space_id=t.space_id, goal="Again"
        ),
    ),
    "a space's id used again": (
        (422, "invalid_event"),
        lambda t: t.outsider.send("space.created", space_id=t.space_id, kind="group"),
    ),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_a_refusal_has_its_status_code_and_envelope(team, case):
    expected, send = REFUSALS[case]
    refused = send(team)
    assert refused.refusal == expected
    [error] = refused.json.values()
    assert error["message"].endswith(".")
    assert error["request_id"] == refused.headers["X-Request-Id"]


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"expires_in": 0}, "expires_in"),
        ({"expires_in": 7 * 86400 + 1}, "expires_in"),
        ({"risk": ["privacy", "scary"]}, "risk[1]"),
        ({"approvers": ["everyone"]}, "approvers[0]"),
        ({"approvers": ["Member", "Membr"]}, "approvers[1]"),
        ({"approval_id": "apr_8" + "0" * 25}, "approval_id"),
        ({"approval_id": new_id("run")}, "approval_id"),
        ({"action": {"kind": "pay", "irreversable": True}}, "action.irreversable"),
        ({"action": {"input": {}}}, "action.kind"),
    ],
)
def test_a_schema_failure_names_the_field(team, fields, path):
    assert issue_paths(team.harness.ask(**fields)) == [path]


@pytest.mark.parametrize(
    ("rule", "path"),
    [
        ({"wen": {"starts_with": ["ls"]}}, "policy.rules[0].wen"),
        ({"when": {"start_with": ["ls"]}}, "policy.rules[0].when.start_with"),
        ({"when": {"starts_with": []}}, "policy.rules[0]"),
    ],
)
def test_a_typo_that_would_widen_a_rule_is_refused(team, rule, path):
    rule = {"match": "shell.exec", "decision": "allow"} | rule
    assert issue_paths(team.keeper.set_policy(team.harness, 1, rule)) == [path]


def test_what_is_just_inside_each_limit_is_accepted(harness):
    assert harness.request("POST", "/v1/events", nested(99), key="k" * 255).status == 201
    assert harness.request("POST", "/v1/events", MESSAGE.ljust(2**23), key="large").status == 201
    assert harness.ask(expires_in=7 * 86400).status == 201


def test_a_sender_with_too_much_in_progress_is_told_when_to_retry(harness, monkeypatch):
    harness.get("/me")
    monkeypatch.setattr("chips.store.appender.MAX_QUEUED_BYTES_PER_SENDER", 10)
    refused = harness.request("POST", "/v1/events", MESSAGE, key="k")
    assert (refused.refusal, refused.headers["Retry-After"]) == ((429, "rate_limited"), "1")


def test_with_the_database_away_a_write_gets_503_and_its_key_is_safe_to_send_again(fresh, postgres):
    harness, name = fresh.owner.register(), fresh.sql("SELECT current_database()")[0][0]
    sql(postgres.url, f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    end_connections = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1"
    sql(postgres.url, end_connections, name)
    until(lambda: fresh.nobody.get("/health").status == 503)
    refused = harness.request("POST", "/v1/events", MESSAGE, key="k")
    assert (refused.refusal, refused.headers["Retry-After"]) == ((503, "unavailable"), "1")

    sql(postgres.url, f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert harness.request("POST", "/v1/events", MESSAGE, key="k").status == 201
