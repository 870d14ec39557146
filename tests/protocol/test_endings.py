"""What the server says of an ask: its headline, how it ended, and where history finds it."""

import pytest

from tests.protocol.team import answer, question, shell_rule


def ending(harness, asked):
    path = "approvals" if "approval_id" in asked.json else "questions"
    identifier = asked.json.get("approval_id") or asked["ask_id"]
    said = harness.get(f"/{path}/{identifier}")["ending"]
    listed = harness.get(f"/{path}", harness_id=harness.id)[path]
    assert said in [each["ending"] for each in listed]
    return said and (said["code"], said["words"])


def found(harness, text, path="approvals"):
    return [each["seq"] for each in harness.get(f"/{path}", q=text, harness_id=harness.id)[path]]


def test_policy_people_and_the_harness_are_told_apart(team, harness):
    team.keeper.set_policy(harness, 1, shell_rule("deny", "rm"))
    assert ending(harness, harness.ask(command="ls")) == ("allowed", "Allowed by its level.")
    assert ending(harness, harness.ask(command="rm a")) == ("blocked", "Denied by a rule.")
    denied, withdrawn, own = (harness.ask() for _ in range(3))
    assert ending(harness, denied) is None
    team.keeper.decide(denied["approval_id"], "denied", reason="No")
    harness.send("approval.resolved", approval_id=withdrawn["approval_id"], decision="denied")
    harness.send("approval.resolved", approval_id=own["approval_id"], decision="approved")
    assert ending(harness, denied) == ("denied", "Denied by Keeper: No")
    assert [ending(harness, each)[0] for each in (withdrawn, own)] == ["withdrawn", "elsewhere"]


def test_a_stop_is_not_a_denial_by_policy(team, harness):
    run_id = harness.start_run()
    asks = harness.ask(run_id), question(harness, run_id)
    team.keeper.send("run.cancel", run_id=run_id, reason="Wrong branch")
    assert {ending(harness, each) for each in asks} == {("stopped", "Stopped: Wrong branch")}


def test_an_ask_whose_agent_died_says_that_nobody_waits(harness):
    run_id = harness.start_run()
    asked = harness.ask(run_id)
    harness.send("run.failed", run_id=run_id, error="Killed", agent_gone=True)
    assert ending(harness, asked) == ("abandoned", "Nobody is waiting: the agent is gone.")


def test_a_call_that_was_allowed_and_then_blocked_did_not_run(harness):
    asked = harness.ask(command="ls")
    skipped = {"outcome": "skipped", "detail": "Interrupted"}
    harness.send("approval.executed", approval_id=asked["approval_id"], **skipped)
    assert ending(harness, asked) == ("not_run", "Not run: Interrupted")


def test_the_approved_edit_is_the_headline_and_a_search_finds_both(team, harness):
    asked = harness.ask(command="make prod")
    edit = {"command": "make staging"}
    edited = team.keeper.decide(asked["approval_id"], "edited", updated_input=edit)
    assert edited["headline"] == "make staging"
    assert found(harness, "STAGING") == found(harness, "make prod") == [asked["seq"]]


@pytest.mark.parametrize("length", [300, 3000, 300_000])
def test_a_search_finds_the_end_of_a_long_command(harness, length):
    asked = harness.ask(command=f"touch {'x' * length} the-very-end")
    assert found(harness, "the-very-end") == [asked["seq"]]


def test_a_search_finds_an_answer(team, harness):
    asked = question(harness)
    assert found(harness, "production", "questions") == []
    answer(team.keeper, asked["ask_id"])
    assert found(harness, "production", "questions") == [asked["seq"]]


def test_history_can_be_paged_by_when_the_answer_came(fresh):
    harness = fresh.owner.register()
    ids = [harness.ask()["approval_id"] for _ in range(5)]
    for number in (2, 0, 3, 1):
        fresh.clock_ahead += 1
        fresh.owner.decide(ids[number])
    first = harness.get("/approvals", order="answered", limit=3)
    rest = harness.get("/approvals", order="answered", cursor=first["next_cursor"])
    listed = [each["approval_id"] for each in first["approvals"] + rest["approvals"]]
    assert listed == [ids[number] for number in (1, 3, 0, 2)]


def test_a_plans_headline_is_its_title(harness):
    plan = {"kind": "plan.approve", "input": {"plan": "\n## Split the cart\r\n\n1. Read it"}}
    assert harness.ask(action=plan)["headline"] == "Split the cart"
