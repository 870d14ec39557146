"""Cards stay while they are waited on, and runs end and cost what they really did."""

import json
import os
import signal
import time
from decimal import Decimal

import pytest

from tests.hooks.agents import pending
from tests.support.servers import until
from tests.system.harnesses.default_models import CodexByDefault, GeminiByDefault, label
from tests.system.harnesses.programs import ClaudeCode, Codex
from tests.system.harnesses.scripted_model import Refusal

LS = ClaudeCode.shell("ls")


@pytest.fixture(params=[ClaudeCode, CodexByDefault, GeminiByDefault], ids=label)
def program(request):
    return request.param


@pytest.fixture
def claude(machine_with):
    return machine_with(ClaudeCode, level=1)


@pytest.fixture
def codex(machine_with):
    return machine_with(CodexByDefault, level=1)


def the_run(machine):
    [run] = machine.listed("runs")
    return run


def answer(machine, **fields):
    card = machine.card("questions")
    answers = [{"question_id": card["questions"][0]["question_id"], **fields}]
    sent = machine.server.owner.send("question.answered", ask_id=card["ask_id"], answers=answers)
    assert sent.status == 201, sent.content
    return card


def test_a_failure_of_the_models_api_is_a_failed_run(machine):
    agent = machine.start()
    machine.model.turns = [Refusal("Your credit balance is too low")] * 3
    agent.said()
    until(lambda: the_run(machine)["state"] == "failed")
    is_told = machine.program is not GeminiByDefault
    assert ("balance is too low" if is_told else "API failed") in the_run(machine)["error"]


def test_the_run_of_a_killed_agent_is_closed_and_its_card_says_so(machine):
    agent = machine.start(machine.program.shell("touch a"))
    approval_id = machine.card()["approval_id"]
    os.killpg(agent.pid, signal.SIGKILL)
    until(lambda: the_run(machine)["agent_gone"])
    until(lambda: not pending(machine.harness))
    assert the_run(machine)["state"] == "failed"
    assert "waiting" in machine.harness.get(f"/approvals/{approval_id}")["ending"]["words"]


def test_a_call_that_an_interrupt_blocks_is_recorded_as_not_run(machine):
    agent = machine.start(machine.program.shell("touch a"))
    run_id = machine.card()["run_id"]
    machine.server.owner.send("run.steer", run_id=run_id, text="Not that", mode="interrupt")
    machine.decide()
    agent.said()
    assert machine.made() == set() and machine.model_heard("Not that")
    assert machine.listed("approvals")[0]["outcome"] == "skipped"


def test_reports_keep_their_order_although_the_agent_does_not_wait_for_them(machine):
    machine.start(*(machine.program.shell(f"echo {number}") for number in range(5))).said()
    types = "approval.request,approval.executed,step.log,run.completed"
    logged = [event["type"] for event in machine.harness.events(type=types)]
    assert logged == ["approval.request", "approval.executed", "step.log"] * 5 + ["run.completed"]


def test_a_background_subagents_card_outlasts_its_parents_turn(machine_with):
    claude = machine_with(ClaudeCode, level=3)
    claude.sit_down(("claude", "--permission-mode", "default", "go"))

    def by_who_asks():
        if "Make the marker" in json.dumps(json.loads(claude.model.heard[-1])["messages"][0]):
            return [ClaudeCode.shell("touch a")]
        claude.card()  # The parent ends its turn once the card is there.
        return []

    start = "Agent", {"description": "Help", "prompt": "Make the marker", "run_in_background": True}
    claude.model.turns += [[start], by_who_asks, by_who_asks]
    claude.until_shown("All done.")
    time.sleep(1)  # For the hook that ends the turn.
    claude.decide()
    until(claude.made)
    until(lambda: the_run(claude)["state"] == "done")


def test_a_model_that_ends_its_turn_while_its_script_waits_is_held_and_told(codex):
    agent = codex.start(CodexByDefault.script("exec_command", {"cmd": "touch a"}, 100), None)
    codex.card()
    until(lambda: len(codex.model.heard) == 2)
    assert "waiting for their answer" in codex.model.heard[0]
    time.sleep(1)  # For the hook that ends the turn.
    codex.model.turns = [[("wait", {"cell_id": "1"})]]
    codex.decide()
    agent.said()
    assert codex.made() == {"a"} and codex.model_heard("that wait is over")
    assert (the_run(codex)["state"], the_run(codex)["unapproved"]) == ("done", 0)


def test_the_default_codexs_own_tools_are_known(codex):
    asked = {"questions": [{"title": "Which database?", "options": ["Postgres", "SQLite"]}]}
    own = ("clock/sleep", {"duration_ms": 1}), ("collaboration/list_agents", {})
    agent = codex.start(*own, ("request_user_input_async", asked))
    [question] = answer(codex, values=["SQLite"])["questions"]
    agent.said()
    assert question["prompt"] == "Which database?"
    assert codex.model_heard("Answer: SQLite")
    assert codex.listed("approvals") == []


@pytest.mark.parametrize("cap", [None, "8"])
def test_no_reply_to_an_agent_is_lost_however_many_come_in_a_row(claude, cap):
    if cap:  # As with the settings that release 0.1 wrote.
        settings = json.loads(claude.settings.read_text())
        claude.settings.write_text(json.dumps(settings | {"env": {}}))
    claude.server.owner.send("presence.updated", away=True)
    agent = claude.start()
    replies = [f"Reply number {number}." for number in range(int(cap or 10))]
    for reply in replies:
        answer(claude, free_text=reply)
    if not cap:
        answer(claude, values=["finish"])
    agent.said()
    assert all(map(claude.model_heard, replies))
    assert len(claude.listed("questions")) == len(replies) + (not cap)


def test_a_stopped_run_keeps_its_whole_cost(claude):
    claude.model.usage = {"input_tokens": 109_965}  # With 7 tokens out, $0.33 a reply.
    agent = claude.start(*[LS] * 4, ClaudeCode.shell("touch a"))
    claude.server.owner.send("run.cancel", run_id=claude.card()["run_id"])
    agent.said()
    until(lambda: the_run(claude)["cost_usd"] == Decimal("1.65"))
    assert the_run(claude)["state"] == "cancelled"


@pytest.mark.parametrize(
    ("model", "usd"),
    [("claude-sonnet-4-5", "0.60"), ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "0.66")],
)
def test_the_hour_long_cache_is_priced_on_bedrock_too(claude, model, usd):
    claude.model.name = model
    claude.model.usage = {
        "cache_creation_input_tokens": 100_000,
        "cache_creation": {"ephemeral_1h_input_tokens": 100_000, "ephemeral_5m_input_tokens": 0},
    }
    claude.start().said()
    until(lambda: the_run(claude)["cost_usd"])
    assert round(the_run(claude)["cost_usd"], 2) == Decimal(usd)


def test_a_fork_does_not_count_its_history_again(claude):
    claude.start(LS).said()
    claude.start(command=(*ClaudeCode.headless, "--continue", "--fork-session")).said()
    until(lambda: [run["output_tokens"] for run in claude.listed("runs")] == [7, 14])
    assert claude.harness.events(type="step.unapproved") == []


@pytest.mark.parametrize("program", [ClaudeCode, Codex, CodexByDefault, GeminiByDefault], ids=label)
def test_a_subagents_tokens_are_counted(machine):
    machine.connect("--level", "3")
    wait = [machine.program.shell("sleep 1")] * 2 if issubclass(machine.program, Codex) else []
    machine.start(machine.program.subagent, *wait).said()
    assert len(machine.model.heard) > 2
    until(
        lambda: (
            sum(r["output_tokens"] for r in machine.listed("runs")) == 7 * len(machine.model.heard)
        )
    )
