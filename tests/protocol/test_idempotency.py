"""Sending a write again changes nothing."""

import uuid

import pytest

from chips.core.ids import new_id
from chips.core.schema import sendable
from tests.protocol.samples import ADMITTED, EVENTS
from tests.protocol.scene import BY_NAME, Scene
from tests.protocol.team import question
from tests.protocol.test_routes_by_caller import EXPECTED

SECRETS = {"token", "code", "url"}
ANSWERED_WITH_CHANGES = "POST /v1/policy/file/apply"
KEYED = [n for n, r in BY_NAME.items() if r.body and "idempotency_key" in sendable(r.body)]


def assert_repeats(team, send, created=201):
    first = send()
    head = team.admin.get("/me")["head_seq"]
    second = send()
    assert (first.status, second.status) == (created, 200)
    no_secrets = {name: value for name, value in first.json.items() if name not in SECRETS}
    assert second.json == no_secrets | {"duplicate": True}
    assert team.admin.events(since=head) == team.keeper.events(since=head) == []


def test_only_what_logs_nothing_or_cannot_happen_twice_needs_no_key():
    posts = {name for name in BY_NAME if name.startswith("POST")}
    assert {name.removeprefix("POST /v1") for name in posts - set(KEYED)} == {
        *("/pair", "/connect", "/disconnect", "/connections", "/harnesses/{harness_id}/spaces"),
        *("/audit/erasures", "/pair/preview", "/markdown"),
        *("/policy/explain", "/policy/replay", "/policy/file/diff"),
    }


@pytest.mark.parametrize("name", sorted(set(KEYED) - {ANSWERED_WITH_CHANGES}))
def test_a_route_needs_a_key_and_a_repeat_gives_the_first_ids_and_no_secret(apart, name):
    caller, key = apart.keeper if EXPECTED[name]["keeper"] < 300 else apart.admin, uuid.uuid4().hex
    request = Scene(apart).request(name)
    assert caller.request(*request).refusal == (422, "invalid_event")
    assert_repeats(apart, lambda: caller.request(*request, key=key), BY_NAME[name].statuses[0])


@pytest.mark.parametrize("type", EVENTS)
def test_an_event_sent_twice_is_logged_once(team, harness, type):
    scene = Scene(team, harness)
    sender = scene.caller(ADMITTED[type][0])
    event = scene.event(type) | {"idempotency_key": uuid.uuid4().hex}
    assert_repeats(team, lambda: sender.post("/events", event))


def say(sender, space_id, **fields):
    return sender.send("message.post", text="Hello", space_id=space_id, **fields)


def test_a_key_is_its_senders_own(team, harness):
    key = uuid.uuid4().hex
    for sender in (harness, team.neighbour, team.keeper, team.member):
        assert say(sender, team.space_id, idempotency_key=key).status == 201
    assert say(team.keeper.another_device(), team.space_id, idempotency_key=key).status == 200


def test_either_place_for_the_key_is_read_and_the_bodys_counts(harness):
    event = {"type": "message.post", "text": "Hello"}
    first = harness.post("/events", event | {"idempotency_key": "body"}, key="header")
    assert harness.post("/events", event, key="body")["seq"] == first["seq"]
    assert harness.post("/events", event, key="header").status == 201


def test_a_repeat_with_other_content_is_still_a_repeat(harness):
    first = say(harness, None, idempotency_key="k")
    again = harness.send("checkpoint", label="Other", idempotency_key="k")
    assert (again.status, again["event_id"]) == (200, first["event_id"])


def test_a_refused_write_uses_up_no_key(harness):
    run_id = new_id("run")
    assert harness.ask(run_id, idempotency_key="k").status == 404
    assert harness.ask(harness.start_run(run_id=run_id), idempotency_key="k").status == 201


def test_a_retry_after_the_run_ended_reports_the_first_ids_and_the_outcome_now(team, harness):
    run_id = harness.start_run()
    first = harness.ask(run_id, idempotency_key="k")
    team.keeper.send("run.cancel", run_id=run_id)
    again = harness.ask(run_id, idempotency_key="k")
    assert (again.status, again["seq"], again["resolution"]) == (200, first["seq"], "denied")
    assert again["approval_id"] == first["approval_id"]


def test_a_retry_may_order_the_inputs_keys_differently(harness):
    harness.ask(action={"kind": "pay", "input": {"a": 1, "b": 2}}, idempotency_key="k")
    again = harness.ask(action={"input": {"b": 2, "a": 1}, "kind": "pay"}, idempotency_key="k")
    assert again.status == 200


@pytest.mark.parametrize(
    "other",
    [
        {"action": {"kind": "file.read", "input": {"all": 2}}},
        {"action": {"kind": "file.read", "input": {"all": True}}},
        {"action": {"kind": "file.delete", "input": {"all": 1}}},
        {"action": {"kind": "file.read", "input": {"all": 1}, "external": True}},
        {"run_id": new_id("run")},
        {"cwd": "/elsewhere"},
    ],
)
def test_one_actions_yes_is_never_handed_to_another(harness, other):
    fields = {"action": {"kind": "file.read", "input": {"all": 1}}, "idempotency_key": "k"}
    assert harness.ask(**fields)["resolution"] == "approved"
    refused = harness.ask(**fields | other)
    assert refused.refusal == (409, "conflict")
    assert b"apr_" not in refused.content


def test_an_ask_that_reuses_the_key_of_another_kind_of_event_conflicts(harness):
    say(harness, None, idempotency_key="k")
    assert harness.ask(idempotency_key="k").refusal == (409, "conflict")


def test_a_decision_that_never_happened_is_never_reported(team, harness):
    one, another = (harness.ask()["approval_id"] for _ in range(2))
    key = uuid.uuid4().hex
    team.keeper.decide(one, idempotency_key=key)
    for approval_id, decision in [(one, "denied"), (another, "approved")]:
        refused = team.keeper.decide(approval_id, decision, idempotency_key=key)
        assert refused.refusal == (409, "conflict")
        assert b"apr_" not in refused.content
    assert harness.wait(another, 0)["state"] == "pending"


def test_a_new_token_needs_no_body(team, harness):
    issued = team.keeper.request("POST", f"/v1/harnesses/{harness.id}/tokens", key=uuid.uuid4().hex)
    assert issued["token"].startswith("chips_at_")


@pytest.mark.parametrize("type", ["run.cancel", "run.pause", "run.steer"])
def test_a_direction_that_was_not_given_is_never_reported(team, harness, type):
    one, another, key = harness.start_run(), harness.start_run(), uuid.uuid4().hex
    fields = {"text": "Go", "idempotency_key": key}
    assert team.keeper.send(type, run_id=one, **fields).status == 201
    assert team.keeper.send(type, run_id=one, reason="Again", **fields).status == 200
    assert team.keeper.send(type, run_id=another, **fields).refusal == (409, "conflict")
    assert team.keeper.send("run.resume", run_id=one, **fields).refusal == (409, "conflict")


def test_one_questions_answer_is_never_handed_to_another(team, harness):
    one, key = question(harness, idempotency_key="k")["ask_id"], uuid.uuid4().hex
    other = [{"question_id": "target", "prompt": "Delete where?"}]
    assert question(harness, idempotency_key="k")["ask_id"] == one
    assert question(harness, questions=other, idempotency_key="k").status == 409

    def send(ask_id, value):
        answers = [{"question_id": "target", "values": [value]}]
        return team.keeper.post(f"/questions/{ask_id}/answer", {"answers": answers}, key).status

    tries = (one, "staging"), (one, "staging"), (one, "production")
    assert [send(*each) for each in (*tries, (question(harness)["ask_id"], "staging"))] == [
        201,
        200,
        409,
        409,
    ]


def test_a_policy_that_was_not_set_is_never_reported(team, harness):
    key = uuid.uuid4().hex
    levels = (2, 2, 0)
    statuses = [
        team.keeper.set_policy(harness, each, idempotency_key=key).status for each in levels
    ]
    assert statuses == [201, 200, 409]
