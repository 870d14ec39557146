"""docs/examples/hook.sh, with the real curl and jq."""

import json
import signal
from pathlib import Path

import pytest

from tests.hooks.agents import Agent, pending
from tests.hooks.bad_servers import BEHAVIOURS, server_that

HOOK = Path(__file__).parents[3] / "docs/examples/hook.sh"


@pytest.fixture
def agent(fresh, tmp_path):
    agent = Agent("claude-code", fresh.owner.register(), tmp_path)
    agent.env["CHIPS_SPACE_ID"] = agent.harness.space_id
    yield agent
    agent.end()


def start(agent, **fields):
    return agent.spawn([HOOK], json.dumps(agent.payload("PreToolUse", **fields)).encode())


def test_a_read_passes_in_a_run_of_its_own(agent):
    assert start(agent, command="ls").said().silent
    assert [run["state"] for run in agent.runs()] == ["done"]


def test_a_yes_passes_in_the_given_run_even_after_a_restart(fresh, agent):
    agent.env["CHIPS_RUN_ID"] = agent.harness.start_run()
    hook = start(agent)
    assert agent.card()["run_id"] == agent.env["CHIPS_RUN_ID"]
    fresh.until_parked(1)
    fresh.stop()
    fresh.start()
    agent.decide()
    assert hook.said().silent


def test_a_denial_blocks_with_its_reason(agent):
    hook = start(agent)
    agent.decide("denied", reason="Not today")
    said = hook.said()
    assert said.status == 2 and "Not today" in said.stderr


def test_large_input_can_be_edited(agent):
    hook = start(agent, tool_name="Write", tool_input={"content": "x" * 2_000_000})
    edited = {"content": "$(y) '\"\\" * 200_000}
    agent.decide("edited", updated_input=edited)
    said = hook.said()
    assert (said.status, said.specific["updatedInput"]) == (0, edited)


def test_the_harnesss_own_yes_blocks(agent):
    hook = start(agent)
    approval_id = agent.card()["approval_id"]
    agent.harness.send("approval.resolved", approval_id=approval_id, decision="approved")
    assert hook.said().status == 2


def test_silence_blocks(agent):
    agent.env["CHIPS_EXPIRES_IN"] = "1"
    said = start(agent).said()
    assert said.status == 2 and "Nobody answered" in said.stderr


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
def test_a_server_that_misbehaves_blocks(agent, behaviour):
    agent.env["CHIPS_PATIENCE"] = "1"
    with server_that(BEHAVIOURS[behaviour]) as agent.env["CHIPS_URL"]:
        said = start(agent, command="ls").said()
    assert said.status == 2 and said.stderr


def test_bad_input_or_a_missing_variable_blocks(agent):
    assert agent.spawn([HOOK], b"").said().status == 2
    del agent.env["CHIPS_HARNESS_TOKEN"]
    assert start(agent, command="ls").said().status == 2


def test_a_terminated_hook_withdraws_its_card(fresh, agent):
    hook = start(agent)
    fresh.until_parked(1)
    hook.send_signal(signal.SIGTERM)
    assert hook.said().status == 2
    assert not pending(agent.harness)
