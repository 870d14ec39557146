import json

import pytest

from chips.hooks.memory import digest
from chips.hooks.repository import Repository
from tests.hooks.agents import pending
from tests.support.nodes import in_node
from tests.support.servers import until


def reply(harness, number, fresh=40):
    """A transcript's line for a reply to 60 cached tokens and `fresh` others, with 7 out."""
    if harness == "claude-code":
        usage = {"input_tokens": fresh, "cache_read_input_tokens": 60, "output_tokens": 7}
        message = {"id": str(number), "model": "claude-sonnet-4-5", "usage": usage}
        line = {"type": "assistant", "message": message}
    elif harness == "codex":
        last = {"input_tokens": 60 + fresh, "cached_input_tokens": 60, "output_tokens": 7}
        info = {"last_token_usage": last, "total_token_usage": {"total_tokens": 107 * number}}
        line = {"type": "event_msg", "payload": {"type": "token_count", "info": info}}
    else:
        tokens = {"input": 60 + fresh, "cached": 60, "output": 5, "thoughts": 2}
        line = {"type": "gemini", "id": str(number), "model": "gemini-2.5-flash", "tokens": tokens}
    return json.dumps(line) + "\n"


def make_repository(folder):
    """With a worktree beside it, laid out as git does."""
    worktree, its_git = folder.with_name("shop-fix"), folder / ".git/worktrees/fix"
    its_git.mkdir(parents=True)
    (worktree / "src").mkdir(parents=True)
    (folder / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (its_git / "HEAD").write_text("ref: refs/heads/fix/cart\n")
    (its_git / "commondir").write_text("../..\n")
    (worktree / ".git").write_text(f"gitdir: {its_git}\n")
    return worktree


def test_a_prompt_is_a_run_with_its_steps_usage_and_final_message(agent):
    make_repository(agent.project)
    agent.transcript.write_text(reply(agent.name, 1))
    assert agent.hook("SessionStart", source="resume").silent
    assert agent.hook("UserPromptSubmit").silent
    with agent.transcript.open("a", buffering=1) as transcript:
        transcript.write(reply(agent.name, 2) + 'a torn line of "tokens"\n')
        assert agent.hook("PostToolUse").silent
        transcript.write(reply(agent.name, 2) + reply(agent.name, 3) * 2)
        assert agent.hook("Stop").silent and agent.hook("SessionEnd").silent
    [run] = agent.runs()
    assert (run["goal"], run["branch"], run["repository"]) == ("make a marker", "main", "shop")
    assert (run["state"], run["summary"]) == ("done", "done")
    assert (run["input_tokens"], run["output_tokens"]) == (200, 14)
    [step] = agent.harness.events(run_id=run["run_id"], type="step.log")
    assert (step["status"], step["title"], step["kind"]) == ("done", "touch RAN", "shell.exec")
    sessions = agent.harness.events(space_id=run["space_id"], type="session.started,session.ended")
    assert len(sessions) == 2


def test_many_short_prompts_are_not_priced_as_one_long_one(agent):
    agent.hook("UserPromptSubmit")
    agent.transcript.write_text("".join(reply(agent.name, n, 59_940) for n in range(1, 11)))
    agent.hook("Stop", model="gpt-5.4")
    [run] = agent.runs()
    calls = agent.harness.events(run_id=run["run_id"], type="usage")
    assert [call["input_tokens"] for call in calls] == [60_000] * 10
    [price] = agent.harness.get("/prices", model=calls[0]["model"])["prices"]
    each = 59_940 * price["input"] + 60 * price["cache_read"] + 7 * price["output"]
    assert run["cost_usd"] == 10 * each / 10**6


def test_worktrees_share_a_space(claude):
    worktree = make_repository(claude.project)
    claude.hook("UserPromptSubmit")
    claude.hook("UserPromptSubmit", session_id="another", cwd=str(worktree / "src"))
    first, second = claude.runs()
    assert first["space_id"] == second["space_id"]
    assert second["branch"] == "fix/cart"
    assert Repository(str(worktree / "src")).root == str(worktree.resolve())


def test_a_space_named_in_the_environment_is_used(claude):
    claude.env["CHIPS_SPACE_ID"] = claude.harness.space_id
    claude.hook("UserPromptSubmit")
    assert claude.runs()[0]["space_id"] == claude.harness.space_id


def test_a_failed_tool_is_reported_as_failed(claude):
    claude.hook("PreToolUse", command="ls")
    claude.hook("PostToolUse", command="ls", hook_event_name="PostToolUseFailure", error="Exit 2")
    [approval] = claude.harness.get("/approvals", harness_id=claude.harness.id)["approvals"]
    assert (approval["outcome"], approval["outcome_detail"]) == ("failed", "Exit 2")


def test_a_run_that_has_ended_is_replaced(claude):
    claude.hook("UserPromptSubmit")
    claude.hook("Stop")
    assert claude.hook("PreToolUse", command="ls").silent
    assert [run["state"] for run in claude.runs()] == ["done", "running"]


def test_a_run_that_chips_has_lost_is_replaced(claude):
    claude.hook("UserPromptSubmit")
    [memory] = claude.state.glob("?" * 32 + ".json")
    memory.write_text(memory.read_text().replace(claude.runs()[0]["run_id"], "run_" + "0" * 26))
    assert claude.hook("PreToolUse", command="ls").silent
    assert [run["goal"] for run in claude.runs()] == ["make a marker"] * 2


def test_what_chips_missed_while_down_is_reported_later(fresh, agent_of):
    claude = agent_of(server=fresh)
    claude.hook("UserPromptSubmit")
    fresh.stop()
    assert claude.hook("Stop").silent
    fresh.start()
    claude.hook("SessionEnd")
    assert claude.runs()[0]["summary"] == "done"


def test_stop_frees_the_hook_and_holds_until_the_next_prompt(agent):
    hook = agent.start("PreToolUse")
    agent.card()
    agent.direct("run.cancel")
    first = hook.said()
    assert agent.hook("Stop").silent
    for said in (first, agent.hook("PreToolUse", command="ls")):
        assert said.blocks and "stopped this run" in said.stderr
        assert said.json.get("continue") is (None if agent.name == "codex" else False)
    assert [run["state"] for run in agent.runs()] == ["cancelled"]
    agent.hook("UserPromptSubmit")
    assert agent.hook("PreToolUse", command="ls").silent


@pytest.mark.parametrize("tool", ["Bash", "TodoWrite"])
def test_a_run_stopped_between_calls_is_not_repaired(claude, tool):
    claude.hook("UserPromptSubmit")
    claude.direct("run.cancel")
    assert claude.hook("PreToolUse", tool_name=tool, command="ls").json["continue"] is False
    assert len(claude.runs()) == 1


def test_pause_holds_the_next_call_until_resume(claude):
    claude.hook("UserPromptSubmit")
    claude.direct("run.pause")
    hook = claude.start("PreToolUse", command="ls")
    to_do = claude.start("PreToolUse", tool_name="TodoWrite", tool_use_id="other")
    claude.card()
    until(lambda: claude.harness.events(type="step.log"))
    assert hook.poll() is to_do.poll() is None
    claude.direct("run.resume")
    assert hook.said().silent and to_do.said().silent


def test_a_steer_reaches_the_agent_once_at_its_next_call(agent):
    agent.hook("UserPromptSubmit")
    agent.direct("run.steer", text="Leave the tests alone")
    before, after = (agent.hook(event, command="ls") for event in ("PreToolUse", "PostToolUse"))
    told = after if agent.name == "gemini" else before
    assert "Leave the tests alone" in told.specific["additionalContext"]
    assert told.decision is None
    assert agent.hook("PreToolUse", command="ls").silent and agent.hook("Stop").silent


def test_a_steer_sent_during_a_wait_comes_with_the_answer(claude):
    hook = claude.start("PreToolUse")
    claude.card()
    claude.direct("run.steer", text="Not that folder", mode="interrupt")
    claude.decide()
    said = hook.said()
    assert said.blocks and "Not that folder" in said.stderr
    assert not pending(claude.harness)


def test_a_follow_up_becomes_the_next_instruction(claude):
    claude.hook("UserPromptSubmit")
    claude.direct("run.steer", text="Then update the docs", mode="followup")
    assert claude.hook("PreToolUse", command="ls").silent
    said = claude.hook("Stop")
    assert said.decision == "block" and "Then update the docs" in said.json["reason"]
    assert claude.runs()[0]["state"] == "running"


@pytest.mark.parametrize("fields", [{"agent_id": "helper"}, {"prompt": "<task-notification>…"}])
def test_a_prompt_that_the_harness_gives_itself_does_not_undo_a_stop(claude, fields):
    claude.hook("UserPromptSubmit")
    claude.direct("run.cancel")
    claude.hook("UserPromptSubmit", **fields)
    assert claude.hook("PreToolUse", command="ls").blocks


def test_a_scheduled_prompt_does_not_undo_a_stop_but_a_person_can_lift_it(chips, agent_of):
    claude = agent_of(level=3)
    claude.hook("PreToolUse", tool_name="CronCreate", tool_input={"prompt": "Check the build"})
    claude.direct("run.cancel")
    claude.hook("UserPromptSubmit", prompt="Check the build")
    assert claude.hook("PreToolUse", command="ls").blocks
    [run] = claude.runs()
    chips.owner.send("stop.lifted", ended_run_id=run["run_id"], space_id=run["space_id"])
    assert claude.hook("PreToolUse", command="ls").silent
    assert [run["state"] for run in claude.runs()] == ["cancelled", "running"]


def test_a_steer_counts_as_delivered_only_once_the_agent_is_given_it(agent_of):
    gemini = agent_of("gemini")
    gemini.hook("UserPromptSubmit")
    gemini.direct("run.steer", text="Leave the tests alone")
    gemini.hook("PreToolUse", command="ls")
    assert "delivered_at" not in gemini.runs()[0]["steers"][0]
    gemini.hook("PostToolUse", command="ls")
    assert "delivered_at" in gemini.runs()[0]["steers"][0]


def test_a_steer_that_comes_just_before_the_run_ends_still_arrives(claude):
    claude.hook("UserPromptSubmit")
    claude.direct("run.steer", text="One more thing")
    [run] = claude.runs()
    claude.harness.send("run.completed", run_id=run["run_id"], summary="Done")
    assert "One more thing" in claude.hook("Stop").json["reason"]
    assert "delivered_at" in claude.runs()[0]["steers"][0]


def test_a_run_that_chips_missed_altogether_is_reported_later(fresh, agent_of):
    claude = agent_of(server=fresh)
    fresh.stop()
    claude.hook("UserPromptSubmit", prompt="First")
    claude.hook("Stop")
    fresh.start()
    claude.hook("UserPromptSubmit", prompt="Second")
    assert [(run["goal"], run["state"]) for run in claude.runs()] == [
        ("First", "done"),
        ("Second", "running"),
    ]


def test_an_agent_that_chips_gave_up_while_it_slept_asks_again(fresh, agent_of):
    claude = agent_of(server=fresh)
    claude.env["CHIPS_EXPIRES_IN"] = "2000"
    claude.hook("SessionStart")
    hook = claude.start("PreToolUse")
    first = claude.card()
    fresh.clock_ahead = 1000
    in_node(fresh, fresh.node.give_up_on, first["run_id"])
    until(lambda: len(claude.runs()) == 2)
    claude.decide()
    assert hook.said().decision == "allow"


def test_a_reply_in_two_conversations_is_counted_once(claude):
    for session in ("one", "two"):
        claude.transcript.write_text("")
        claude.hook("UserPromptSubmit", session_id=session)
        claude.transcript.write_text(reply(claude.name, 1))
        claude.hook("Stop", session_id=session)
    assert [run["output_tokens"] for run in claude.runs()] == [7, 0]


def test_a_conversation_that_the_released_hook_began_carries_on(claude):
    run_id = claude.harness.start_run()
    claude.transcript.write_text(reply(claude.name, 1))
    run = {"id": run_id, "goal": "Go", "project": "/", "space_id": claude.harness.space_id}
    call = {"step": "old", "use": "old", "like": "0", "open": None, "approval": None, "yes": None}
    step = {"type": "step.log", "run_id": run_id, "step_id": "1", "status": "done"}
    state = {
        "run": run,
        "calls": [call],
        "outbox": [[step | {"idempotency_key": "k"}]],
        "told": {},
        "unsaid": ["Mind the cart"],
        "counted": {
            str(claude.transcript): {"to": claude.transcript.stat().st_size, "replies": {}}
        },
    }
    claude.state.mkdir(parents=True)
    name = digest(claude.harness.id, "one-conversation")
    (claude.state / f"{name}.json").write_text(json.dumps(state))
    claude.transcript.write_text(reply(claude.name, 1) + reply(claude.name, 2))
    assert "Mind the cart" in claude.hook("PostToolUse", tool_use_id="old").stdout
    [run] = claude.runs()
    assert (run["run_id"], run["output_tokens"], run["unapproved"]) == (run_id, 7, 0)
    assert len(claude.harness.events(run_id=run_id, type="step.log")) == 2
