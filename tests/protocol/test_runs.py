"""A run's states, and how a person directs it."""

import pytest

from tests.protocol.samples import ADMITTED
from tests.protocol.scene import Scene
from tests.protocol.team import answer, question, shell_rule
from tests.support.callers import in_background
from tests.support.nodes import in_node

ENDINGS = {"done": "run.completed", "failed": "run.failed", "cancelled": "run.cancel"}
WAY_TO = {"running": None, "waiting": "approval.request", "paused": "run.pause", **ENDINGS}
MOVES = ["run.pause", "run.resume", "run.steer", "run.cancel", "run.completed", "run.failed"]
NO = None
TRANSITIONS = {
    "running": ["paused", NO, "running", "cancelled", "done", "failed"],
    "waiting": ["paused", NO, "waiting", "cancelled", "done", "failed"],
    "paused": [NO, "running", "paused", "cancelled", "done", "failed"],
    "done": [NO] * 6,
    "failed": [NO] * 6,
    "cancelled": [NO] * 6,
}


def send(scene, type):
    scene.paused_run_id = scene.run_id  # So that a resume finds the run as it is.
    event = scene.event(type) | {"run_id": scene.run_id}
    return scene.caller(ADMITTED[type][0]).post("/events", event)


def state_of(harness, run_id):
    return harness.get(f"/runs/{run_id}")["state"]


@pytest.mark.parametrize("state", TRANSITIONS)
def test_each_move_from_each_state(team, harness, state):
    scene = None
    for move, expected in zip(MOVES, TRANSITIONS[state], strict=True):
        if scene is None:
            scene = Scene(team, harness)
            assert WAY_TO[state] is None or send(scene, WAY_TO[state]).status == 201
        moved = send(scene, move)
        outcome = moved.status, state_of(harness, scene.run_id)
        assert outcome == ((201, expected) if expected else (422, state)), move
        if expected:
            scene = None
        else:
            assert moved.json["error"]["run_state"] == state


def test_an_ended_run_takes_only_answers_to_what_it_asked(team, harness):
    scene = Scene(team, harness)
    scene.approval_id = harness.ask(scene.run_id)["approval_id"]
    scene.ask_id = question(harness, scene.run_id)["ask_id"]
    send(scene, "run.completed")
    types = [type for type in ADMITTED if type not in ("space.created", "retention.set")]
    statuses = {type: send(scene, type).status for type in types}
    answers = ("approval.resolved", "approval.executed", "question.answered")
    assert statuses == {type: 201 if type in answers else 422 for type in types}
    assert state_of(harness, scene.run_id) == "done"


def test_a_run_waits_for_as_long_as_it_has_an_open_ask(team, harness):
    run_id = harness.start_run()
    approval_id, ask_id = harness.ask(run_id)["approval_id"], question(harness, run_id)["ask_id"]
    assert team.keeper.decide(approval_id)["run_state"] == "waiting"
    assert answer(team.keeper, ask_id)["run_state"] == "running"
    assert harness.ask(run_id, "ls")["run_state"] == "running"


def test_an_event_that_names_only_the_run_lands_in_the_runs_space(team, harness):
    space_id = harness.post(f"/harnesses/{harness.id}/spaces", {"key": "other"})["space_id"]
    run_id = harness.start_run(space_id=space_id)
    harness.post(f"/runs/{run_id}/events", {"type": "checkpoint", "label": "Half"})
    assert [event["space_id"] for event in harness.events(run_id=run_id)] == [space_id] * 2


def test_a_run_shows_what_it_last_reported(team, harness):
    scene = Scene(team, harness)
    for type in ("run.status", "run.plan", "run.failed"):
        send(scene, type)
    run = team.guest.get(f"/runs/{scene.run_id}")
    assert (run["harness_id"], run["goal"], run["verb_phrase"]) == (harness.id, "Tidy up", "b")
    assert (run["plan"][0]["title"], run["error"], run["cost_usd"]) == ("Look", "No", 1)


def test_a_pause_holds_what_policy_would_allow_and_a_resume_judges_it_again(chips, team, harness):
    team.keeper.set_policy(harness, 1, shell_rule("deny", "rm"))
    run_id = harness.start_run()
    team.member.send("run.pause", run_id=run_id)
    assert harness.ask(run_id, "rm notes")["resolution"] == "denied"
    assert harness.ask(harness.start_run(), "ls")["resolution"] == "approved"
    held = [harness.ask(run_id, command) for command in ("ls", "touch notes", "mkdir notes")]
    assert [(ask["resolution"], ask["run_state"]) for ask in held] == [(None, "paused")] * 3

    waiting = in_background(harness.wait, held[0]["approval_id"])
    chips.until_parked(1)
    team.keeper.set_policy(harness, 1, shell_rule("deny", "mkdir"))
    team.member.send("run.resume", run_id=run_id)
    assert (waiting.result()["resolution"], waiting.result()["resolved_by"]) == (
        "approved",
        "system",
    )
    rest = [harness.wait(ask["approval_id"], 0)["resolution"] for ask in held[1:]]
    assert (rest, state_of(harness, run_id)) == ([None, "denied"], "waiting")


def test_a_person_may_answer_while_the_run_is_paused_and_it_stays_paused(team, harness):
    run_id = harness.start_run()
    team.keeper.send("run.pause", run_id=run_id)
    decided = team.keeper.decide(harness.ask(run_id)["approval_id"])
    assert (decided["resolution"], decided["run_state"]) == ("approved", "paused")


def test_a_pause_or_a_rule_that_comes_after_an_ask_takes_its_fallback_away(fresh):
    harness = fresh.owner.register()
    paused, running = harness.start_run(), harness.start_run()
    asks = [
        harness.ask(run_id, command, fallback="allow", expires_in=60)
        for run_id, command in [(paused, "touch a"), (running, "mkdir a"), (running, "touch a")]
    ]
    assert [ask["fallback"] for ask in asks] == ["allow"] * 3
    fresh.owner.send("run.pause", run_id=paused)
    fresh.owner.set_policy(harness, 1, shell_rule("ask", "mkdir"))
    fresh.clock_ahead = 60
    harness.ask(expires_in=0.001)  # Rouses expiry sooner than its heartbeat would.
    expired = [harness.wait(ask["approval_id"]) for ask in asks]
    assert [ask["resolution"] for ask in expired] == ["expired"] * 3
    assert [ask["fallback"] for ask in expired] == ["deny", "deny", "allow"]


def test_stop_frees_a_blocked_hook_and_leaves_other_runs_alone(chips, team, harness):
    run_id, elsewhere = harness.start_run(), harness.ask(harness.start_run())["approval_id"]
    waiting = in_background(harness.wait, harness.ask(run_id, fallback="allow")["approval_id"])
    asking = in_background(harness.get, f"/questions/{question(harness, run_id)['ask_id']}/wait")
    chips.until_parked(2)
    team.member.send("run.cancel", run_id=run_id, reason="Wrong branch")
    denied, unanswered = waiting.result(), asking.result()
    assert (denied["resolution"], denied["decided_by"]) == ("denied", "cancel")
    assert "Wrong branch" in denied["reason"]
    assert (unanswered["state"], unanswered["answers"]) == ("resolved", [])
    assert harness.wait(elsewhere, 0)["state"] == "pending"


def test_a_steer_reaches_the_harness_in_its_next_ask_and_in_the_log(team, harness):
    run_id = harness.start_run()
    seq = team.member.send("run.steer", run_id=run_id, text="Skip the tests")["seq"]
    steer = {"seq": seq, "text": "Skip the tests", "mode": "steer", "by": team.member.id}
    assert harness.ask(run_id, "ls")["steers"] == [steer]
    assert [event["seq"] for event in harness.events(run_id=run_id, type="run.steer")] == [seq]


def test_runs_are_listed_newest_first_by_state_and_text_in_pages(team, harness):
    done, waiting, running = (harness.start_run(goal=goal) for goal in ("Alpha", "Beta", "Gamma"))
    harness.send("run.completed", run_id=done, summary="Done")
    harness.ask(waiting)

    def listed(**query):
        return [r["run_id"] for r in harness.get("/runs", harness_id=harness.id, **query)["runs"]]

    assert listed(state="open") == [running, waiting]
    assert listed(state="done") == listed(q="ALPHA") == [done]
    cursor = harness.get("/runs", harness_id=harness.id, limit=2)["next_cursor"]
    assert listed(cursor=cursor) == [done]


def test_a_call_that_ran_unapproved_is_counted_on_its_run_even_after_a_stop(team, harness):
    run_id = harness.start_run()
    step = {"step_id": "1", "why": "unasked", "title": "ls", "action": {"kind": "shell.exec"}}
    assert harness.send("step.unapproved", **step).status == 422
    assert harness.send("step.unapproved", run_id=run_id, **step).status == 201
    team.keeper.send("run.cancel", run_id=run_id)
    assert harness.send("step.unapproved", ended_run_id=run_id, **step).status == 201
    assert harness.get(f"/runs/{run_id}")["unapproved"] == 2


def test_a_steer_says_whether_it_was_delivered(team, harness):
    run_id = harness.start_run()
    first, _ = (team.keeper.send("run.steer", run_id=run_id, text=text)["seq"] for text in "ab")
    harness.send("steer.delivered", run_id=run_id, steers=[first])
    steers = harness.get(f"/runs/{run_id}")["steers"]
    assert ["delivered_at" in steer for steer in steers] == [True, False]


def test_only_a_stop_can_be_lifted_and_not_by_the_harness(team, harness):
    stopped, done = harness.start_run(), harness.start_run()
    team.keeper.send("run.cancel", run_id=stopped)
    harness.send("run.completed", run_id=done, summary="Done")

    def lift(sender, run_id):
        return sender.send("stop.lifted", ended_run_id=run_id, space_id=harness.space_id).status

    assert (lift(harness, stopped), lift(team.outsider, stopped)) == (403, 403)
    assert (lift(team.keeper, done), lift(team.keeper, stopped)) == (422, 201)
    run = harness.get(f"/runs/{stopped}")
    assert (run["state"], run["stop_lifted"]) == ("cancelled", True)


def test_the_cards_of_an_agent_that_is_gone_say_that_nobody_is_waiting(harness):
    run_id = harness.start_run()
    approval_id = harness.ask(run_id)["approval_id"]
    harness.send("run.failed", run_id=run_id, error="Killed", agent_gone=True)
    approval = harness.get(f"/approvals/{approval_id}")
    assert approval["resolution"] == "denied" and "Nobody is waiting" in approval["ending"]["words"]


def test_a_run_fails_when_its_lease_ends_unless_it_was_renewed(fresh):
    harness = fresh.owner.register()
    lapses, renewed = (harness.start_run(lease_seconds=60) for _ in range(2))
    unleased = harness.start_run()
    approval_id = harness.ask(lapses)["approval_id"]
    fresh.clock_ahead = 61
    assert in_node(fresh, fresh.node.lapsed_runs) == {lapses, renewed}
    harness.send("run.alive", run_id=renewed, lease_seconds=60)
    for run_id in (lapses, lapses, renewed):
        in_node(fresh, fresh.node.give_up_on, run_id)
    states = [harness.get(f"/runs/{run_id}")["state"] for run_id in (lapses, renewed, unleased)]
    assert states == ["failed", "running", "running"]
    assert harness.get(f"/approvals/{approval_id}")["ending"]["code"] == "abandoned"
