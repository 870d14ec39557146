"""What ran, against what was asked; and the spool, by which the news may come."""

import json
import shlex

import pytest

from chips.hooks import lines
from tests.protocol.team import shell_rule
from tests.support.servers import until


def logged(agent, types):
    return agent.harness.events(run_id=agent.runs()[-1]["run_id"], type=types)


def approvals(agent):
    return agent.harness.get("/approvals", harness_id=agent.harness.id)["approvals"]


def test_a_call_that_ran_changed_is_recorded_as_what_it_was(agent):
    agent.hook("PreToolUse", command="ls")
    agent.hook("PostToolUse", command="rm -r src")
    [event], [approval] = logged(agent, "step.unapproved"), approvals(agent)
    assert (event["why"], event["action"]["input"]) == ("changed", {"command": "rm -r src"})
    assert (event["approval_id"], approval["outcome"]) == (approval["approval_id"], "skipped")


def test_a_call_that_ran_although_refused_is_recorded(chips, agent):
    chips.owner.set_policy(agent.harness, 1, shell_rule("deny", "touch"))
    assert agent.hook("PreToolUse").blocks
    agent.hook("PostToolUse")
    assert [event["why"] for event in logged(agent, "step.unapproved")] == ["refused"]


def test_a_call_that_ran_unasked_after_a_stop_still_counts_on_the_run(claude):
    claude.hook("UserPromptSubmit")
    claude.direct("run.cancel")
    claude.hook("PostToolUse")
    assert [(run["state"], run["unapproved"]) for run in claude.runs()] == [("cancelled", 1)]


def test_an_input_that_the_harness_only_rearranged_has_not_changed(claude):
    asked = {"to": {"a": 1.0, "b": 2}, "draft": None}
    claude.hook("PreToolUse", tool_name="Read", tool_input=asked)
    claude.hook("PostToolUse", tool_name="Read", tool_input={"to": {"b": 2, "a": 1}, "all": False})
    assert logged(claude, "step.unapproved") == []


@pytest.fixture
def spooled(claude):
    """Runs the after-tool line that `connect` installs, for an agent that has its reporter."""
    claude.hook("SessionStart")
    claude.hook("UserPromptSubmit")
    until((claude.state / "spool/bell").exists)
    in_full = f"echo in full >&2; {shlex.join(lines.program())} claude-code PostToolUse"
    line = lines.spooling(str(claude.state), otherwise=in_full)

    def run(stdin=None, **fields):
        stdin = stdin or json.dumps(claude.payload("PostToolUse", **fields)).encode()
        return claude.spawn(["sh", "-c", line], stdin).said()

    return run


def test_the_reporter_sends_what_a_shell_left_in_the_spool(claude, spooled):
    claude.hook("PreToolUse", command="ls")
    assert spooled(b'{"session_id": "one-conversation", "tool_input": 7}').silent
    assert spooled(command="ls").silent
    until(lambda: approvals(claude)[0]["outcome"] == "executed")
    until(lambda: [path.name for path in (claude.state / "spool").iterdir()] == ["bell"])


def test_with_no_reporter_the_next_hook_sends_the_spool_first(claude):
    claude.hook("PreToolUse", command="ls")
    (claude.state / "spool").mkdir()
    for name, session in [("7000001", "one-conversation"), ("7000002", "another")]:
        after = claude.payload("PostToolUse", command="ls", session_id=session)
        (claude.state / "spool" / name).write_text(json.dumps(after))
    claude.hook("Stop")
    types = [event["type"] for event in logged(claude, "approval.executed,step.log,run.completed")]
    assert types == ["approval.executed", "step.log", "run.completed"]
    assert [path.name for path in (claude.state / "spool").iterdir()] == ["7000002"]


def test_the_hook_runs_in_full_when_it_has_something_to_say(claude, spooled):
    hook = claude.start("PermissionRequest")
    claude.decide(reason="Mind the cart")
    hook.said()
    said = spooled()
    assert "in full" in said.stderr and "Mind the cart" in said.specific["additionalContext"]
    assert spooled(tool_use_id="next").silent
