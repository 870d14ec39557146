import json
import shlex
import signal
import sys

import pytest

from chips.client.errors import Failure
from chips.hooks import lines, memory
from tests.hooks.agents import cards, pending
from tests.hooks.bad_servers import BEHAVIOURS, server_that


@pytest.fixture
def codex(agent_of):
    codex = agent_of("codex")
    codex.env["CHIPS_PATIENCE"] = "0.2"
    return codex


@pytest.mark.parametrize("behaviour", BEHAVIOURS)
def test_a_server_that_misbehaves_blocks_the_call(codex, behaviour):
    with server_that(BEHAVIOURS[behaviour]) as codex.env["CHIPS_URL"]:
        said = codex.hook("PreToolUse", command="ls")
    assert said.blocks
    assert "is unreachable" in said.stderr and "chips disconnect codex" in said.stderr


def test_ten_hooks_at_once_all_deny_when_the_server_never_answers(codex):
    with server_that(BEHAVIOURS["stalls"]) as codex.env["CHIPS_URL"]:
        hooks = [codex.start("PreToolUse", tool_use_id=str(number)) for number in range(10)]
        assert all(hook.said().blocks for hook in hooks)


def test_with_chips_down_only_claude_code_can_ask_at_the_desk(agent):
    with server_that(None) as agent.env["CHIPS_URL"]:
        agent.env["CHIPS_PATIENCE"] = "0.1"
    said = agent.hook("PreToolUse")
    assert "Connection refused" in said.stdout and "chips up" in said.stdout
    assert said.decision == "ask" if agent.name == "claude-code" else said.blocks
    if agent.name != "gemini":
        assert agent.hook("PermissionRequest").silent


def test_reporting_hooks_never_block(agent):
    with server_that(BEHAVIOURS["stalls"]) as agent.env["CHIPS_URL"]:
        agent.env["CHIPS_PATIENCE"] = "0.05"
        events = ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd")
        start, *others = [hook.said() for hook in [agent.start(event) for event in events]]
    assert start.status == 0 and start.json.keys() == {"systemMessage"}
    assert all(said.silent for said in others)


@pytest.mark.parametrize(
    "stdin",
    [
        b"",
        b"{",
        b"[]",
        b"{}",
        b"\xff",
        b"[" * 100_000,
        b'{"tool_name": "x", "tool_input": {"a": NaN}}',
    ],
    ids=lambda stdin: repr(stdin[:12]),
)
def test_bad_input_blocks_the_gate_and_no_other_hook(claude, stdin):
    program = [*lines.program(), "claude-code"]
    gate, stop = (claude.spawn([*program, event], stdin) for event in ("PreToolUse", "Stop"))
    assert gate.said().blocks
    assert stop.said().silent


def test_a_state_folder_that_cannot_be_used_blocks_and_is_named(claude):
    (claude.folder / "a-file").touch()
    claude.env["CHIPS_HOME"] = str(claude.folder / "a-file")
    said = claude.hook("PreToolUse", command="ls")
    assert said.blocks and "cannot keep its state" in said.stderr and "a-file" in said.stderr


def test_input_past_the_limit_is_blocked_with_the_reason(claude):
    said = claude.hook("PreToolUse", command="x" * (9 << 20))
    assert said.blocks and "413" in said.stderr


def test_revoking_the_token_ends_a_wait_and_blocks_the_next_call(chips, claude):
    hook = claude.start("PreToolUse")
    claude.card()
    tokens = f"/harnesses/{claude.harness.id}/tokens"
    chips.owner.delete(f"{tokens}/{chips.owner.get(tokens)['tokens'][0]['id']}")
    for said in (hook.said(), claude.hook("PreToolUse", command="ls")):
        assert said.blocks and "token" in said.stderr and "chips connect" in said.stderr


def test_a_wait_rides_out_a_restart(fresh, agent_of):
    claude = agent_of(server=fresh)
    hook = claude.start("PreToolUse")
    fresh.until_parked(1)
    fresh.stop()
    fresh.start()
    claude.decide()
    assert hook.said().decision == "allow"


def test_a_server_lost_during_a_wait_blocks_rather_than_asking_at_the_desk(fresh, agent_of):
    claude = agent_of(server=fresh)
    claude.env |= {"CHIPS_EXPIRES_IN": "1", "CHIPS_PATIENCE": "1"}
    hook = claude.start("PreToolUse")
    fresh.until_parked(1)
    fresh.stop()
    assert hook.said().blocks


def test_a_terminated_hook_withdraws_its_card(claude):
    hook = claude.start("PreToolUse")
    claude.card()
    hook.send_signal(signal.SIGTERM)
    assert hook.said().blocks
    assert not pending(claude.harness)


def test_a_hook_whose_shell_is_killed_withdraws_its_card(claude):
    line = f"{shlex.join(lines.program())} claude-code PreToolUse || exit 2"
    shell = claude.spawn(["sh", "-c", line], json.dumps(claude.payload("PreToolUse")).encode())
    claude.card()
    shell.kill()
    assert cards(claude.harness, 0) == []


def test_the_card_of_a_killed_hook_closes_at_the_next_prompt(claude):
    hook = claude.start("PreToolUse")
    claude.card()
    hook.kill()
    hook.wait()
    claude.hook("UserPromptSubmit")
    assert not pending(claude.harness)


def test_a_repeated_key_blocks_the_call(claude):
    stdin = b'{"tool_name": "Bash", "tool_input": {"command": "rm -r ~", "command": "ls"}}'
    said = claude.spawn([*lines.program(), "claude-code", "PreToolUse"], stdin).said()
    assert said.blocks and "same key twice" in said.stderr


def test_a_full_disk_blocks_the_call_and_does_not_lose_a_stop(claude):
    claude.hook("UserPromptSubmit")
    claude.direct("run.cancel")
    [kept] = claude.state.glob("?" * 32 + ".json")
    payload = json.dumps(claude.payload("PreToolUse", command="ls")).encode()
    room = kept.stat().st_size + 100  # For part of the next write.
    with_no_room = (
        f"import os, resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}));"
        "os.execv(sys.argv[1], sys.argv[1:])"
    )
    command = [sys.executable, "-c", with_no_room, *lines.program(), "claude-code", "PreToolUse"]
    said = claude.spawn(command, payload).said()
    assert said.blocks and "cannot keep its state" in said.stderr
    assert "stopped this run" in claude.hook("PreToolUse", command="ls").stderr


def test_the_state_lock_is_not_waited_for_without_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_LOCK_SECONDS", 0.05)
    one, other = (memory.Memory(str(tmp_path), "conversation") for _ in range(2))
    with one, pytest.raises(Failure, match="keeps it locked"), other:
        pass


def test_a_stop_holds_while_chips_is_down(fresh, agent_of):
    claude = agent_of(server=fresh)
    claude.hook("UserPromptSubmit")
    claude.direct("run.cancel")
    assert claude.hook("PreToolUse").blocks
    fresh.stop()
    claude.env["CHIPS_PATIENCE"] = "0.1"
    assert claude.hook("PreToolUse").json["continue"] is False
