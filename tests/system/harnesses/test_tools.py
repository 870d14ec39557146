"""What each real harness does with Chips's answers. Its own permissions allow the shell."""

import os
import signal

import pytest

from tests.hooks.agents import cards
from tests.support.servers import until
from tests.system.harnesses.default_models import CodexByDefault, GeminiByDefault, label
from tests.system.harnesses.hook_settings import trusting
from tests.system.harnesses.programs import PROGRAMS, Gemini

also_by_default = pytest.mark.parametrize(
    "program",
    [*(p for p in PROGRAMS if p is not Gemini), CodexByDefault, GeminiByDefault],
    ids=label,
)


def unapproved(machine):
    return machine.harness.events(type="step.unapproved")


def touch(machine, *names):
    return machine.start(*(name and machine.program.shell(f"touch {name}") for name in names))


@also_by_default
def test_an_approved_command_runs_and_the_run_is_reported(machine):
    agent = touch(machine, "a")
    machine.card()
    assert machine.made() == set()
    machine.decide()
    assert agent.said().status == 0
    assert machine.made() == {"a"}
    [approval], [run] = machine.listed("approvals"), machine.listed("runs")
    assert (approval["action"]["kind"], approval["outcome"]) == ("shell.exec", "executed")
    assert (run["goal"], run["state"], run["summary"]) == ("go", "done", "All done.")
    assert (run["space_title"], run["input_tokens"], run["output_tokens"]) == ("shop", 22, 14)
    assert unapproved(machine) == []


@also_by_default
def test_a_denied_command_does_not_run_and_the_agent_hears_why(machine):
    agent = touch(machine, "a")
    machine.decide("denied", reason="Wrong folder")
    agent.said()
    assert machine.made() == set()
    assert machine.model_heard("Wrong folder")
    assert not machine.model_heard("hook could not run")
    assert unapproved(machine) == []


@also_by_default
def test_only_the_edited_command_runs(machine):
    agent = touch(machine, "a")
    machine.decide("edited", updated_input={"command": "touch b"})
    agent.said()
    assert machine.made() == {"b"}
    assert machine.model_heard("edited this call")
    assert machine.listed("approvals")[0]["outcome"] == "executed"
    assert unapproved(machine) == []


def test_nothing_runs_when_the_server_is_down(machine):
    machine.server.stop()
    machine.env["CHIPS_PATIENCE"] = "0.5"
    touch(machine, "a").said()
    assert machine.made() == set()
    assert machine.model_heard("is unreachable")


def test_nothing_runs_when_nobody_answers(machine):
    machine.connect("--expires-in", "1s")
    touch(machine, "a").said()
    assert machine.made() == set()
    assert machine.model_heard("Nobody answered")


def test_nothing_runs_when_the_adapter_is_gone(machine):
    for path in (machine.settings, *machine.home.glob(".gemini/extensions/*/hooks/hooks.json")):
        path.write_text(path.read_text().replace("/chips-hook", "/gone"))
    machine.start(machine.program.shell("touch a"), command=trusting(machine.program)).said()
    assert machine.made() == set()
    assert machine.model_heard("chips doctor")


def test_a_command_approved_after_a_restart_runs(machine):
    agent = touch(machine, "a")
    machine.card()
    machine.server.stop()
    machine.server.start()
    machine.decide()
    agent.said()
    assert machine.made() == {"a"}


@also_by_default
def test_a_file_edit_is_one_card_with_a_diff(machine):
    agent = machine.start(machine.program.write(machine.project / "a", "hello"))
    assert "\n+hello" in machine.card()["preview"]["body"]
    machine.decide()
    agent.said()
    assert (machine.project / "a").read_text().strip() == "hello"
    assert [each["action"]["kind"] for each in machine.listed("approvals")] == ["file.write"]
    assert unapproved(machine) == []


@also_by_default
def test_a_subagent_is_gated_within_its_parents_run(machine):
    machine.connect("--level", "2")
    (machine.project / "a").mkdir()
    # Codex's parent carries on alongside, and may be the one that draws the second call.
    agent = machine.start(machine.program.subagent, machine.program.shell("rm -r a"))
    machine.decide("denied")
    agent.said()
    assert machine.made() == {"a"}
    assert "agent.start" in {each["action"]["kind"] for each in machine.listed("approvals")}
    assert [run["goal"] for run in machine.listed("runs")] == ["go"]
    assert unapproved(machine) == []


@also_by_default
def test_a_steer_reaches_the_model(machine):
    agent = touch(machine, "a")
    machine.server.owner.send("run.steer", run_id=machine.card()["run_id"], text="Mind the cart")
    machine.decide()
    agent.said()
    assert machine.made() == {"a"}
    assert "Mind the cart" in machine.model.heard[1]
    assert "delivered_at" in machine.listed("runs")[0]["steers"][0]


@also_by_default
def test_stop_ends_the_turn(machine):
    agent = touch(machine, "a", "b")
    machine.server.owner.send("run.cancel", run_id=machine.card()["run_id"])
    agent.said()
    assert machine.made() == set()
    assert [run["state"] for run in machine.listed("runs")] == ["cancelled"]
    if not machine.program.stop_ends_turn:  # No hook can end its turn, so it is told to.
        assert machine.model_heard("end your turn")
    else:
        assert len(machine.model.heard) == 1


@pytest.mark.parametrize("program", [p for p in PROGRAMS if p.headless_can_carry_on], ids=label)
def test_while_away_a_reply_is_the_next_instruction(machine):
    machine.connect("--level", "2")
    assert machine.chips("away").status == 0
    agent = touch(machine, None, "a")
    reply = {"question_id": "next", "free_text": "Now make a marker"}
    ask_id = machine.card("questions")["ask_id"]
    machine.server.owner.send("question.answered", ask_id=ask_id, answers=[reply])
    until(machine.made)
    machine.card("questions")
    machine.chips("away", "off")
    agent.said()
    assert machine.model_heard("Now make a marker")
    assert [run["state"] for run in machine.listed("runs")] == ["done"]


def test_the_card_of_a_killed_harness_is_withdrawn(machine):
    agent = touch(machine, "a")
    machine.card()
    os.killpg(agent.pid, signal.SIGTERM)
    assert cards(machine.harness, 0) == []
    assert machine.made() == set()
