"""Every event type, sent by every kind of sender. `team.py` says who each is."""

import pytest

from chips.core.catalog import EVENT_TYPES
from chips.core.ids import new_id
from chips.core.wire import dumps, loads
from tests.protocol.samples import ADMITTED, EVENTS
from tests.protocol.scene import Scene, assert_described
from tests.protocol.team import issue_paths

SENDERS = ["harness", "neighbour", "stranger", "keeper", "member", "guest", "outsider", "admin"]

CHIPS_ONLY = """
    hello message.new lane.updated budget.warning approval.judged harness.registered harness.removed
    token.issued token.revoked person.added person.role_changed person.removed code.issued
    device.paired device.revoked price.set price.removed clock.set_back workspace.policy_set
    group.set group.removed auditor.added auditor.revoked device.renamed push.route_set
    push.route_removed push.settings_changed policy.file_applied log.erased approval.agreed
    approval.reminded approval.escalated approval.reassigned
""".split()  # noqa: SIM905

REQUIRED = {
    "run.started": "run_id space_id goal",
    "run.status": "phase verb_phrase",
    "run.plan": "plan",
    "run.completed": "summary",
    "run.failed": "error",
    "step.log": "step_id status",
    "approval.request": "approval_id action",
    "approval.executed": "approval_id outcome",
    "question.ask": "ask_id questions",
    "usage": "scope model",
    "context.usage": "used_tokens limit_tokens model",
    "checkpoint": "label",
    "artifact.create": "artifact_id kind title",
    "handoff": "to context_summary",
    "session.started": "session_ref",
    "session.ended": "session_ref",
    "session.renamed": "session_ref",
    "message.post": "text",
    "approval.resolved": "approval_id decision",
    "question.answered": "ask_id answers",
    "run.pause": "",
    "run.resume": "",
    "run.cancel": "",
    "run.steer": "text",
    "approval.routed": "approval_id to",
    "policy.updated": "harness_id policy",
    "space.created": "space_id kind",
    "membership.added": "space_id participant_id",
    "membership.removed": "space_id participant_id",
}


def test_no_event_type_is_left_out():
    assert set(ADMITTED) == set(EVENTS)
    assert set(EVENT_TYPES) <= {*ADMITTED, *CHIPS_ONLY}


@pytest.mark.parametrize("type", ADMITTED)
def test_only_its_senders_may_send_an_event_and_it_is_logged_as_sent(team, harness, type):
    scene, got = Scene(team, harness), {}
    for who in SENDERS:
        sender, event = scene.caller(who), scene.event(type)
        posted = sender.post("/events", event)
        got[who] = posted.status
        assert_described("POST /v1/events", posted)
        if posted.status == 201:
            assert "ignored" not in posted.json
            page = sender.get("/events", since=posted["seq"] - 1, limit=1)
            assert_described("GET /v1/events", page)
            [logged] = page["events"]
            assert (logged["id"], logged["actor"]["id"]) == (posted["event_id"], sender.id)
            assert {name: logged[name] for name in event} == loads(dumps(event))
            scene = Scene(team, harness)
    assert got == {who: 201 if who in ADMITTED[type] else 403 for who in SENDERS}


@pytest.mark.parametrize("type", CHIPS_ONLY)
def test_nobody_sends_what_only_chips_writes(chips, team, type):
    for sender in (team.harness, chips.owner):
        assert sender.send(type).refusal == (403, "forbidden")


@pytest.mark.parametrize("type", REQUIRED)
def test_a_bare_event_is_told_exactly_which_fields_it_needs(team, type):
    sender = getattr(team, ADMITTED[type][0])
    placed = {} if "space_id" in REQUIRED[type] else {"run_id": new_id("run")}
    refused = sender.send(type, **placed)
    if REQUIRED[type]:
        assert sorted(issue_paths(refused)) == sorted(REQUIRED[type].split())
    else:
        assert refused.refusal == (404, "not_found")


def test_an_unknown_field_is_dropped_and_listed(harness):
    plan = [{"step_id": "1", "title": "Look", "colour": "red"}]
    posted = harness.send("run.plan", run_id=harness.start_run(), plan=plan, mood="calm", seq=1)
    assert sorted(posted["ignored"]) == ["mood", "plan[0].colour", "seq"]
    [logged] = harness.events(since=posted["seq"] - 1)
    assert "mood" not in logged
    assert (logged["seq"], logged["plan"]) == (posted["seq"], [{"step_id": "1", "title": "Look"}])


def test_a_sender_cannot_set_what_chips_works_out(team, harness):
    asked = harness.ask(judgement={"approvers": [harness.id]}, expires_at="2999-01-01T00:00:00Z")
    assert sorted(asked["ignored"]) == ["expires_at", "judgement"]
    assert asked["approvers"] == [team.keeper.id]
    rules = [{"match": "*", "decision": "allow"}]
    answered = harness.send(
        "approval.resolved",
        approval_id=asked["approval_id"],
        decision="approved",
        decided_by="person",
        rules=rules,
    )
    assert answered["decided_by"] == "harness"
    assert harness.ask()["resolution"] is None


def test_a_null_optional_field_is_an_absent_one(harness):
    asked = harness.ask(expires_in=None, risk=None, editable=None, fallback=None, space_id=None)
    assert (asked["editable"], asked["fallback"], asked["risk"]) == (True, "deny", [])
