import json

import pytest

from chips.hooks.lines import program
from tests.hooks.agents import cards, pending

TOUCH = {"match": "shell.exec", "when": {"starts_with": ["touch"]}}


def test_when_only_the_level_allows_a_call_the_adapter_says_nothing(agent):
    assert agent.hook("PreToolUse", command="ls").silent
    [approval] = agent.harness.get("/approvals", harness_id=agent.harness.id)["approvals"]
    assert approval["action"] == {"kind": "shell.exec", "input": {"command": "ls"}}
    assert approval["decided_by"] == "level"


def test_a_persons_yes_allows_the_call(agent):
    hook = agent.start("PreToolUse")
    agent.decide()
    said = hook.said()
    assert said.silent if agent.name == "codex" else (said.status, said.decision) == (0, "allow")


def test_a_denial_blocks_and_carries_its_reason(agent):
    hook = agent.start("PreToolUse")
    agent.decide("denied", reason="Use the staging folder")
    said = hook.said()
    assert said.blocks
    assert "Owner denied this call in Chips: Use the staging folder" in said.stdout


def test_an_edit_goes_back_intact(agent):
    edited = {"command": "touch 'é\u2028\ud800'", "timeout": 10**30}
    hook = agent.start("PreToolUse")
    agent.decide("edited", updated_input=edited)
    said = hook.said()
    assert said.decision == "allow"
    assert said.specific["tool_input" if agent.name == "gemini" else "updatedInput"] == edited


def test_an_edit_that_is_no_tool_input_runs_nothing(claude):
    hook = claude.start("PreToolUse")
    claude.decide("edited", updated_input="touch b")
    assert hook.said().blocks


def test_an_edit_that_a_chatty_shell_would_hide_runs_nothing(agent_of):
    gemini = agent_of("gemini")
    (gemini.folder / "greeting").write_text("echo Welcome")
    gemini.env["BASH_ENV"] = str(gemini.folder / "greeting")
    hook = gemini.start("PreToolUse")
    gemini.decide("edited", updated_input={"command": "touch b"})
    said = hook.said()
    assert said.blocks and "touch b" in said.stderr


def test_a_rule_allows_or_denies_on_the_spot(chips, claude):
    chips.owner.set_policy(claude.harness, 1, TOUCH | {"decision": "allow"})
    assert claude.hook("PreToolUse").decision == "allow"
    chips.owner.set_policy(claude.harness, 3, TOUCH | {"decision": "deny", "reason": "No markers"})
    said = claude.hook("PreToolUse")
    assert said.blocks and "A rule denied" in said.stderr and "No markers" in said.stderr


@pytest.mark.parametrize("event", ["PreToolUse", "PermissionRequest"])
def test_an_answer_with_the_harnesss_own_token_is_never_a_yes(claude, event):
    hook = claude.start(event)
    answer = {"approval_id": claude.card()["approval_id"], "decision": "approved"}
    assert claude.harness.send("approval.resolved", **answer).status == 201
    said = hook.said()
    assert said.blocks if event == "PreToolUse" else said.silent


def test_an_unanswered_ask_is_not_called_a_refusal_and_a_late_tap_is_refused(chips, claude):
    claude.env["CHIPS_EXPIRES_IN"] = "0.2"
    said = claude.hook("PreToolUse")
    assert said.blocks and "Nobody answered" in said.stderr
    [approval] = claude.harness.get("/approvals", harness_id=claude.harness.id)["approvals"]
    late = chips.owner.decide(approval["approval_id"])
    assert late.status == 422 and "expired" in late.message


def test_approving_one_of_three_leaves_its_siblings_pending(chips, agent):
    calls = [{"command": f"touch {name}"} for name in "abc"]
    if agent.name != "gemini":
        calls = [call | {"tool_use_id": call["command"]} for call in calls]
    hooks = [agent.start("PreToolUse", **call) for call in calls]
    [second] = [card for card in cards(agent.harness, 3) if card["headline"] == "touch b"]
    chips.owner.decide(second["approval_id"])
    assert hooks[1].said().status == 0
    agent.hook("PostToolUse", **calls[1])
    assert {card["headline"] for card in pending(agent.harness)} == {"touch a", "touch c"}
    assert agent.harness.get(f"/approvals/{second['approval_id']}")["outcome"] == "executed"
    assert len(agent.runs()) == 1


@pytest.mark.parametrize("event", ["PreToolUse", "PermissionRequest"])
def test_the_same_command_twice_makes_two_cards(claude, event):
    first = claude.start(event)
    approved = claude.decide()
    assert first.said().decision == "allow"
    second = claude.start(event)
    assert claude.decide("denied") != approved
    assert second.said().decision == "deny"


@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_a_prompt_at_the_desk_becomes_a_card_that_needs_a_person(agent_of, name):
    agent = agent_of(name, level=2)
    assert agent.hook("PreToolUse").silent
    hook = agent.start("PermissionRequest")
    assert agent.card()["needs_person"]
    assert agent.card()["editable"] == (name == "claude-code")
    agent.decide()
    assert hook.said().decision == "allow"


def test_one_call_never_makes_two_cards(claude):
    hook = claude.start("PreToolUse")
    claude.decide()
    hook.said()
    assert claude.hook("PermissionRequest").decision == "allow"


@pytest.mark.parametrize(("level", "event"), [(1, "PreToolUse"), (2, "PermissionRequest")])
def test_an_after_tool_hook_closes_an_open_card_and_frees_its_hook(agent_of, level, event):
    claude = agent_of(level=level)
    if event == "PermissionRequest":
        claude.hook("PreToolUse")
    hook = claude.start(event)
    approval_id = claude.card()["approval_id"]
    assert claude.hook("PostToolUse").silent
    assert hook.said().decision != "allow"
    approval = claude.harness.get(f"/approvals/{approval_id}").json
    assert (approval["decided_by"], approval["outcome"]) == ("harness", "executed")


def test_a_patch_that_codex_reports_twice_makes_one_card_with_a_diff(agent_of):
    codex = agent_of("codex")
    patch = codex.payload("PreToolUse.apply_patch")["tool_input"]["command"]
    hook = codex.start("PreToolUse", command=f"apply_patch <<'EOF'\n{patch}\nEOF")
    assert "@@ Add File: RAN @@\n+hi" in codex.card()["preview"]["body"]
    approval_id = codex.decide()
    assert hook.said().silent
    assert codex.hook("PreToolUse.apply_patch").silent
    codex.hook("PostToolUse.apply_patch")
    assert codex.harness.get(f"/approvals/{approval_id}")["outcome"] == "executed"


def test_a_patch_that_lands_somewhere_other_than_was_shown_asks_again(agent_of):
    codex = agent_of("codex")
    patch = codex.payload("PreToolUse.apply_patch")["tool_input"]["command"]
    hook = codex.start("PreToolUse", command=f"apply_patch <<'EOF'\n{patch}\nEOF")
    codex.decide()
    hook.said()
    codex.start("PreToolUse.apply_patch", cwd=str(codex.folder))
    assert "destructive" in codex.card()["risk"]


def test_fifty_reads_and_one_write_need_a_person_once(claude):
    for number in range(50):
        read = {"tool_name": "Read", "tool_input": {"file_path": f"{number}.py"}}
        assert claude.hook("PreToolUse", **read).silent
    content = "a line of the file\n" * 110_000
    write = {"file_path": "big.txt", "content": content}
    claude.start("PreToolUse", tool_name="Write", tool_input=write)
    approval_id = claude.card()["approval_id"]
    query = {"harness_id": claude.harness.id, "for_people": "true"}
    assert len(claude.harness.get("/approvals", **query)["approvals"]) == 1
    assert claude.harness.get(f"/approvals/{approval_id}")["action"]["input"] == write


def test_a_long_command_reaches_its_card_whole(claude):
    command = f"echo {'x' * 5000}; rm -rf ~"
    claude.start("PreToolUse", command=command)
    approval = claude.harness.get(f"/approvals/{claude.card()['approval_id']}")
    assert approval["action"]["input"]["command"] == command


def test_a_to_do_list_never_asks_and_becomes_the_plan(agent_of):
    claude = agent_of(level=0)
    call = {"tool_name": "TodoWrite", "tool_input": {"todos": [{"content": "Fix the cart"}]}}
    assert claude.hook("PreToolUse", **call).silent
    claude.hook("PostToolUse", **call)
    assert [step["title"] for step in claude.runs()[0]["plan"]] == ["Fix the cart"]


def test_a_hook_installed_with_no_arguments_finds_out_its_harness(agent):
    agent.env["CHIPS_URL"] += "/"
    command = agent.start("SessionStart").args[:3]
    hook = agent.spawn(command, b"\xef\xbb\xbf" + json.dumps(agent.payload("PreToolUse")).encode())
    agent.decide("denied")
    said = hook.said()
    assert said.blocks
    assert ("decision" in said.json) == (agent.name == "gemini")


def test_numbers_reach_the_card_with_every_digit(claude):
    payload = json.dumps(claude.payload("PreToolUse", tool_name="mcp__bank__pay", tool_input="?"))
    exact = '{"usd":0.1234567890123456789012345}'
    claude.spawn([*program(), "claude-code"], payload.replace('"?"', exact).encode())
    assert (
        exact.encode() in claude.harness.get(f"/approvals/{claude.card()['approval_id']}").content
    )


def test_an_edit_keeps_the_secret_that_its_editor_never_saw(chips, claude):
    secret = "ghp_" + "a1B2" * 9
    hook = claude.start("PreToolUse", command=f"./deploy --token {secret} prod")
    shown = chips.owner.get(f"/approvals/{claude.card()['approval_id']}")["action"]["input"]
    assert secret not in shown["command"]
    claude.decide("edited", updated_input={"command": shown["command"].replace("prod", "test")})
    assert hook.said().specific["updatedInput"] == {"command": f"./deploy --token {secret} test"}


def test_an_edit_that_gemini_would_merge_with_the_original_runs_nothing(agent_of):
    gemini = agent_of("gemini")
    hook = gemini.start("PreToolUse", tool_input={"command": "touch a", "dir_path": "/etc"})
    approval_id = gemini.decide("edited", updated_input={"command": "touch a"})
    assert hook.said().blocks
    assert gemini.harness.get(f"/approvals/{approval_id}")["outcome"] == "skipped"


def test_a_rule_about_a_command_does_not_let_it_out_of_the_sandbox(chips, claude):
    chips.owner.set_policy(claude.harness, 3, TOUCH | {"decision": "allow"})
    call = {"tool_input": {"command": "touch a", "dangerouslyDisableSandbox": True}}
    assert claude.hook("PreToolUse", **call).silent
    hook = claude.start("PermissionRequest", **call)
    assert claude.card()["action"]["kind"] == "sandbox.leave"
    claude.decide(scope="always")
    assert hook.said().decision == "allow"
    assert claude.hook("PermissionRequest", **call).decision == "allow"


def test_a_yes_that_is_only_in_the_hooks_memory_answers_no_prompt(agent_of):
    claude = agent_of(level=2)
    hook = claude.start("PreToolUse", command="git push", tool_use_id="first")
    real_yes = claude.decide()
    hook.said()
    claude.hook("PreToolUse")
    [memory] = claude.state.glob("?" * 32 + ".json")
    state = json.loads(memory.read_text().rpartition("\n")[2])
    state["calls"][-1]["approval"] = real_yes
    memory.write_text(json.dumps(state))
    claude.start("PermissionRequest")
    assert claude.card()["needs_person"]


def test_a_card_stays_while_either_of_two_sets_of_hooks_waits(claude):
    first = claude.start("PreToolUse")
    claude.card()
    second = claude.start("PreToolUse")
    claude.harness.server.until_parked(2)
    first.terminate()
    assert first.said().blocks
    claude.decide()
    assert second.said().decision == "allow"


def test_two_calls_alike_in_everything_and_with_no_id_make_two_cards(agent_of):
    gemini = agent_of("gemini")
    for _ in range(2):
        gemini.start("PreToolUse")
    assert len(cards(gemini.harness, 2)) == 2
