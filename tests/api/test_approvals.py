"""The main job: a hook asks, a person answers."""

import pytest

from chips.core.ids import new_id
from tests.support.callers import in_background


@pytest.fixture
def harness(chips):
    return chips.owner.register()


def test_a_parked_wait_is_woken_by_the_decision(chips, harness):
    run_id = harness.start_run()
    asked = harness.ask(run_id)
    assert (asked.status, asked["resolution"], asked["duplicate"]) == (201, None, False)
    assert harness.get(f"/runs/{run_id}")["state"] == "waiting"

    waiting = in_background(harness.wait, asked["approval_id"])
    chips.until_parked(1)
    decided = chips.owner.decide(asked["approval_id"], reason="Fine")

    woken = waiting.result()
    assert (decided.status, woken["resolution"], woken["reason"]) == (201, "approved", "Fine")
    assert (woken["resolved_by"], woken["resolved_on"]) == (chips.owner.id, chips.owner.device_id)
    assert woken.json == harness.get(f"/approvals/{asked['approval_id']}").json
    assert harness.get(f"/runs/{run_id}")["state"] == "running"


def test_a_decision_made_before_the_wait_is_returned_at_once(chips, harness):
    approval_id = harness.ask()["approval_id"]
    chips.owner.decide(approval_id, "denied")
    assert harness.wait(approval_id, 900)["resolution"] == "denied"


def test_a_wait_that_times_out_gives_the_approval_as_it_stands(harness):
    waited = harness.wait(harness.ask()["approval_id"], 0.01)
    assert (waited["state"], waited["resolution"]) == ("pending", None)


def test_an_ask_can_wait_for_its_own_answer(chips, harness):
    approval_id = new_id("apr")
    event = {"type": "approval.request", "approval_id": approval_id, "action": {"kind": "deploy"}}
    asking = in_background(harness.post, "/events?wait=30", event)
    chips.until_parked(1)
    chips.owner.decide(approval_id, "edited", updated_input={"to": "staging"})
    answer = asking.result()
    assert (answer.status, answer["resolution"]) == (201, "edited")
    assert answer["updated_input"] == {"to": "staging"}


def test_policy_answers_in_the_post_itself(chips, harness):
    chips.owner.set_policy(harness, 1, {"match": "deploy", "decision": "deny", "reason": "Frozen"})
    allowed, denied = harness.ask(command="ls"), harness.ask(action={"kind": "deploy"})
    assert (allowed["resolution"], allowed["decided_by"]) == ("approved", "level")
    assert (denied["resolution"], denied["resolved_by"]) == ("denied", "system")
    assert "Frozen" in denied["reason"]
    logged = harness.events(since=denied["seq"], space_id=harness.space_id)
    assert [(event["type"], event["seq"]) for event in logged] == [
        ("approval.resolved", denied["seq"] + 1)
    ]


def test_the_first_answer_wins_and_the_second_is_told_whose_it_was(chips, harness):
    approval_id = harness.ask()["approval_id"]
    racing = [in_background(chips.owner.decide, approval_id, d) for d in ["approved", "denied"] * 5]
    answers = [future.result() for future in racing]
    [first] = [answer for answer in answers if answer.status == 201]
    assert harness.wait(approval_id)["resolution"] == first["resolution"]
    assert all("Owner" in answer.message for answer in answers if answer is not first)


def test_answering_one_ask_leaves_its_siblings_pending(chips, harness):
    run_id = harness.start_run()
    first, second, third = (harness.ask(run_id)["approval_id"] for _ in range(3))
    chips.owner.decide(second)
    pending = chips.owner.get("/approvals", state="pending", run_id=run_id)["approvals"]
    assert [approval["approval_id"] for approval in pending] == [third, first]


def test_an_unanswered_ask_expires_whatever_its_fallback(harness):
    asked = harness.ask(expires_in=0.02, fallback="allow")
    expired = harness.wait(asked["approval_id"])
    assert (expired["resolution"], expired["fallback"]) == ("expired", "allow")
    assert expired["resolved_at"] >= expired["expires_at"]


def test_fallback_allow_does_not_hold_for_what_matters(harness):
    assert harness.ask(fallback="allow", risk=["destructive"])["fallback"] == "deny"


def test_a_late_answer_is_refused_before_the_timer_has_fired(fresh):
    approval_id = fresh.owner.register().ask(expires_in=100)["approval_id"]
    fresh.clock_ahead = 100
    late = fresh.owner.decide(approval_id)
    assert late.refusal == (422, "invalid_event")
    assert "expired" in late.message


def test_a_deadline_that_passed_while_the_server_was_down_expires(fresh):
    harness = fresh.owner.register()
    lapsed, live = (harness.ask(expires_in=seconds)["approval_id"] for seconds in (100, 900))
    fresh.stop()
    fresh.clock_ahead = 200
    fresh.start()
    assert harness.wait(lapsed)["resolution"] == "expired"
    assert fresh.owner.decide(live)["resolution"] == "approved"


def test_shutdown_answers_open_waits(fresh):
    harness = fresh.owner.register()
    waiting = in_background(harness.wait, harness.ask()["approval_id"], 900)
    fresh.until_parked(1)
    fresh.stop()
    assert waiting.result()["state"] == "pending"


@pytest.mark.parametrize(
    "fields",
    [{"decision": "edited"}, {"decision": "approved", "updated_input": {"command": "ls"}}],
)
def test_updated_input_goes_with_edited_and_only_then(chips, harness, fields):
    refused = chips.owner.decide(harness.ask()["approval_id"], **fields)
    assert refused.json["error"]["issues"][0]["path"] == "updated_input"


def test_an_edit_cannot_get_past_a_deny_rule_or_an_ask_that_forbids_edits(chips, harness):
    rule = {"match": "shell.exec", "decision": "deny", "when": {"starts_with": ["rm"]}}
    chips.owner.set_policy(harness, 1, rule)
    for asked, command in [(harness.ask(), "rm notes"), (harness.ask(editable=False), "ls")]:
        edit = chips.owner.decide(
            asked["approval_id"], "edited", updated_input={"command": command}
        )
        assert edit.status == 422


def test_a_harness_has_at_most_so_many_open_asks(chips, harness, monkeypatch):
    monkeypatch.setattr("chips.core.admission.asking.MAX_OPEN_ASKS", 2)
    first, _, refused = (harness.ask() for _ in range(3))
    assert refused.refusal == (429, "rate_limited")
    assert refused.headers["Retry-After"]
    assert harness.ask(command="ls")["resolution"] == "approved"
    chips.owner.decide(first["approval_id"])
    assert harness.ask().status == 201


def test_what_happened_replays_to_what_is_stored(chips, harness):
    chips.owner.decide(harness.ask(harness.start_run())["approval_id"], scope="always")
    finding = chips.owner.verify()
    assert (finding["ok"], finding["problem"]) == (True, None)


@pytest.mark.parametrize(
    "slip", ["person_onyl", "personOnly", "needs-person", "approver", "qourum", "risks", "external"]
)
def test_a_near_miss_of_a_field_that_tightens_an_ask_is_refused(harness, slip):
    refused = harness.ask(command="ls", **{slip: True})
    assert (refused.status, refused.json["error"]["issues"][0]["path"]) == (422, slip)


def test_any_other_unknown_field_is_only_ignored(harness):
    others = ["expires_at", "project_id", "summary", "tool_use_id"]
    assert harness.ask(**dict.fromkeys(others, "x"))["ignored"] == others


@pytest.mark.parametrize("field", ["context", "input_schema"])
@pytest.mark.parametrize("value", ["text", [["a", "b"]], 5])
def test_what_must_be_an_object_is_refused_otherwise(harness, field, value):
    assert f"{field} must be an object" in harness.ask(**{field: value}).message
