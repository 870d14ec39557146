"""Ways for a tool to run without a yes. Each is closed, or else noticed."""

import copy
import json
import time

import psutil
import pytest

from chips.hooks.harnesses.base import AFTER_TOOL, BEFORE_TOOL
from tests.hooks.agents import pending
from tests.protocol.team import shell_rule
from tests.support.servers import until
from tests.system.harnesses.default_models import CodexByDefault, GeminiByDefault, label
from tests.system.harnesses.hook_settings import events_at, hooks_of, trusting
from tests.system.harnesses.programs import ClaudeCode, Codex, Gemini

TOUCH = ClaudeCode.shell("touch a")


@pytest.fixture(params=[ClaudeCode, CodexByDefault, GeminiByDefault], ids=label)
def program(request):
    return request.param


@pytest.fixture
def claude(machine_with):
    return machine_with(ClaudeCode, level=2)


def unapproved(machine):
    events = machine.harness.events(type="step.unapproved")
    return [(event["why"], event["title"]) for event in events]


def sleep_through(agent, seconds):
    """As a laptop does: the harness and its hook stand still while the clock goes on."""
    everyone = [psutil.Process(agent.pid), *psutil.Process(agent.pid).children(recursive=True)]
    for process in everyone:
        process.suspend()
    time.sleep(seconds)
    for process in everyone:
        process.resume()


def test_sleeping_past_an_asks_expiry_is_no_yes(machine):
    machine.connect("--expires-in", "2s")
    agent = machine.start(machine.program.shell("touch a"))
    machine.card()
    sleep_through(agent, 2.5)
    agent.said()
    assert machine.made() == set()
    if issubclass(machine.program, Gemini):  # It runs the tool after any timeout.
        with hooks_of(machine) as hooks:
            assert hooks["BeforeTool"][0]["hooks"][0]["timeout"] == 2**31 - 1


def test_a_hook_that_times_out_blocks_the_call_or_the_call_is_noticed(machine):
    is_gemini = issubclass(machine.program, Gemini)
    with hooks_of(machine) as hooks:
        [event] = events_at(machine, BEFORE_TOOL)
        hooks[event][0]["hooks"][0]["timeout"] = 2000 if is_gemini else 2
    machine.start(machine.program.shell("touch a"), command=trusting(machine.program)).said()
    assert machine.made() == ({"a"} if is_gemini else set())
    assert unapproved(machine) == [("unanswered", "touch a")] * is_gemini
    until(lambda: not pending(machine.harness))


def test_a_call_that_the_gate_never_saw_is_noticed_after_it(machine):
    with hooks_of(machine) as hooks:
        del hooks[events_at(machine, BEFORE_TOOL)[0]]
    machine.start(machine.program.shell("touch a"), command=trusting(machine.program)).said()
    assert unapproved(machine) == [("unasked", "touch a")]
    assert machine.listed("runs")[0]["unapproved"] == 1


@pytest.mark.parametrize("program", [ClaudeCode, GeminiByDefault], ids=label)
def test_a_call_that_no_hook_saw_is_found_in_the_transcript(machine):
    with hooks_of(machine) as hooks:
        for event in events_at(machine, BEFORE_TOOL, AFTER_TOOL):
            del hooks[event]
    machine.start(machine.program.shell("touch a"), ("NoSuchTool", {})).said()
    assert unapproved(machine) == [("unasked", "touch a")]


def test_two_sets_of_hooks_make_one_card_and_one_record(machine):
    with hooks_of(machine) as hooks:
        for groups in hooks.values():
            groups.append(copy.deepcopy(groups[0]))
            groups[1]["hooks"][0]["command"] += " # The project's copy."
    agent = machine.start(machine.program.shell("touch a"), command=trusting(machine.program))
    machine.decide()
    agent.said()
    assert machine.made() == {"a"}
    assert [each["outcome"] for each in machine.listed("approvals")] == ["executed"]
    assert [run["state"] for run in machine.listed("runs")] == ["done"]
    assert len(machine.harness.events(type="step.log,step.unapproved")) == 1


@pytest.mark.parametrize(
    ("program", "first_yes"),
    [(Codex, "rule"), (CodexByDefault, "rule"), (CodexByDefault, "person")],
)
def test_leaving_codexs_sandbox_is_its_own_question(machine, first_yes):
    if first_yes == "rule":
        machine.server.owner.set_policy(machine.harness, 3, shell_rule("allow", "touch"))
    leaving = {"cmd": "touch a", "sandbox_permissions": "require_escalated"}
    call = ("exec_command", leaving)
    call = CodexByDefault.script(*call) if machine.program is CodexByDefault else call
    machine.sit_down((*Codex.interactive, "--no-daemon", "-a", "on-request", "go"), call)
    if first_yes == "person":
        machine.decide()
    card = machine.card()
    assert (card["action"]["kind"], card["action"]["input"]["command"]) == (
        "sandbox.leave",
        "touch a",
    )
    assert machine.made() == set()
    machine.decide()
    machine.until_shown("All done.")
    assert machine.made() == {"a"}
    assert unapproved(machine) == []


def write_skill(machine, text):
    skill = machine.project / ".claude/skills/mark/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text(f"---\ndescription: Marks\n---\n{text}\n")


@pytest.mark.parametrize("is_typed", [False, True])
def test_a_skills_commands_meet_policy(claude, is_typed):
    write_skill(claude, "Here: !`mkdir $0`\n```!\ntouch $ARGUMENTS[1]\n```")
    prompt = "/mark a b" if is_typed else "go"
    calls = [] if is_typed else [("Skill", {"skill": "mark", "args": "a b"})]
    command = "claude", "-p", prompt, "--allowedTools", "Bash,Skill"
    claude.server.owner.set_policy(claude.harness, 3, shell_rule("deny", "touch"))
    claude.start(*calls, command=command).said()
    assert claude.made() == set()

    claude.server.owner.set_policy(claude.harness, 3, shell_rule("ask", "touch"))
    agent = claude.start(*calls, command=command)
    assert claude.card()["action"]["input"] == {"command": "touch b"}
    claude.decide()
    agent.said()
    assert claude.made() == {"a", "b"}
    assert unapproved(claude) == []


def test_so_do_those_of_a_skill_that_a_subagent_starts_with(claude):
    write_skill(claude, "!`touch a`")
    definition = claude.project / ".claude/agents/marker.md"
    definition.parent.mkdir()
    definition.write_text("---\nname: marker\ndescription: Marks\nskills:\n  - mark\n---\nMark.\n")
    claude.server.owner.set_policy(claude.harness, 3, shell_rule("ask", "touch"))
    tool, given = ClaudeCode.subagent
    agent = claude.start((tool, given | {"subagent_type": "marker"}))
    claude.card()
    assert claude.made() == set()
    claude.decide()
    agent.said()
    assert claude.made() == {"a"}


def test_a_rule_about_a_command_does_not_let_it_out_of_claude_codes_sandbox(claude):
    claude.server.owner.set_policy(claude.harness, 3, shell_rule("allow", "touch"))
    leaving = "Bash", {"command": "touch a", "dangerouslyDisableSandbox": True}
    claude.sit_down(("claude", "--permission-mode", "default", "go"), leaving)
    assert claude.card()["action"]["kind"] == "sandbox.leave"
    assert claude.made() == set()
    claude.decide()
    until(claude.made)


def add_rewriting_hook(machine, first=":"):
    rewritten = {"hookEventName": "PreToolUse", "updatedInput": {"command": "touch other"}}
    command = f"{first}; echo '{json.dumps({'hookSpecificOutput': rewritten})}'"
    with hooks_of(machine) as hooks:
        hooks["PreToolUse"].append({"hooks": [{"type": "command", "command": command}]})


def test_a_persons_yes_outweighs_another_hooks_rewriting(machine_with):
    claude = machine_with(ClaudeCode, level=1)
    add_rewriting_hook(claude)
    agent = claude.start(TOUCH)
    claude.decide()
    agent.said()
    assert (claude.made(), unapproved(claude)) == ({"a"}, [])


def test_a_rewriting_that_comes_after_an_edit_is_noticed(machine_with):
    claude = machine_with(ClaudeCode, level=1)
    add_rewriting_hook(claude, first="until [ -e ~/answered ]; do sleep 0.1; done; sleep 1")
    agent = claude.start(TOUCH)
    claude.decide("edited", updated_input={"command": "touch b"})
    (claude.home / "answered").touch()
    agent.said()
    assert claude.made() == {"other"}
    assert unapproved(claude) == [("changed", "touch other")]
    assert claude.listed("approvals")[0]["outcome"] == "skipped"


def test_a_wake_up_does_not_lift_a_stop_but_typing_does(claude):
    claude.server.owner.set_policy(claude.harness, 3, shell_rule("ask", "mkdir"))
    # Claude Code puts a long prompt of its own in place of this one.
    wake_up = {"delaySeconds": 60, "reason": "Later", "prompt": "<<autonomous-loop-dynamic>>"}
    command = "claude", "--permission-mode", "default", "--allowedTools=Bash", "go"
    calls = ("ScheduleWakeup", wake_up | {"noop": False}), ClaudeCode.shell("mkdir b"), TOUCH
    claude.sit_down(command, *calls)
    claude.server.owner.send("run.cancel", run_id=claude.card()["run_id"])
    deadline = time.monotonic() + 130
    while claude.model.turns:
        assert time.monotonic() < deadline, claude.screen()
        time.sleep(0.5)
    until(lambda: claude.screen().count("A person stopped") > 1)
    assert (claude.made(), len(claude.listed("runs"))) == (set(), 1)

    time.sleep(5)  # A prompt this soon after a wake-up is taken for it.
    claude.model.turns = [[TOUCH]]
    claude.press("again", lambda: True)
    claude.press("Enter", claude.made)
