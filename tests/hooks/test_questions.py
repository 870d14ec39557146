import pytest

from tests.hooks.agents import pending

OPTIONS = [{"label": "Postgres", "description": "Sturdy"}, {"label": "SQLite"}]
ASKED = {"questions": [{"question": "Which database?", "header": "DB", "options": OPTIONS}]}


def answer(agent, **fields):
    card = agent.card("questions")
    answers = [{"question_id": card["questions"][0]["question_id"], **fields}]
    sent = agent.harness.server.owner.send(
        "question.answered", ask_id=card["ask_id"], answers=answers
    )
    assert sent.status == 201, sent.content
    return card


def test_claude_codes_question_is_answered_from_a_card(claude):
    call = {"tool_name": "AskUserQuestion", "tool_input": ASKED}
    assert claude.hook("PreToolUse", **call).silent
    hook = claude.start("PermissionRequest", **call)
    answer(claude, values=["SQLite"])
    answered = ASKED | {"answers": {"Which database?": "SQLite"}}
    assert hook.said().specific["decision"] == {"behavior": "allow", "updatedInput": answered}


def test_a_question_answered_at_the_desk_closes_its_card(claude):
    call = {"tool_name": "AskUserQuestion", "tool_input": ASKED}
    claude.hook("PreToolUse", **call)
    hook = claude.start("PermissionRequest", **call)
    claude.card("questions")
    claude.hook("PostToolUse", **call | {"tool_input": ASKED | {"answers": {}}})
    assert hook.said().silent
    assert not pending(claude.harness, "questions")


@pytest.mark.parametrize(
    ("name", "tool"), [("codex", "request_user_input"), ("gemini", "ask_user")]
)
def test_the_others_hear_the_answer_in_place_of_asking(agent_of, name, tool):
    agent = agent_of(name)
    hook = agent.start("PreToolUse", tool_name=tool, tool_input=ASKED)
    answer(agent, free_text="Neither")
    said = hook.said()
    assert said.blocks and "Which database? Answer: Neither" in said.stderr


def test_only_a_person_approves_a_plan(chips, claude):
    chips.owner.set_policy(claude.harness, 3, {"match": "*", "decision": "allow"})
    call = {"tool_name": "ExitPlanMode", "tool_input": {"plan": "1. Rewrite it"}}
    assert claude.hook("PreToolUse", **call).silent
    hook = claude.start("PermissionRequest", **call)
    assert claude.card()["preview"]["body"] == "1. Rewrite it"
    claude.decide()
    assert hook.said().specific["decision"]["updatedInput"] == call["tool_input"]


def test_a_plan_approved_at_the_desk_closes_its_card(claude):
    call = {"tool_name": "ExitPlanMode", "tool_input": {"plan": "1. Rewrite it"}}
    claude.hook("PreToolUse", **call)
    hook = claude.start("PermissionRequest", **call)
    claude.card()
    claude.hook("PostToolUse", **call | {"tool_input": {}})
    assert hook.said().silent


@pytest.fixture
def away(chips):
    chips.owner.send("presence.updated", away=True)
    yield
    chips.owner.send("presence.updated", away=False)


def test_while_away_a_reply_becomes_the_next_instruction(agent, away):
    agent.hook("UserPromptSubmit")
    hook = agent.start("Stop")
    card = answer(agent, free_text="Now add tests")
    assert card["questions"][0]["prompt"].startswith("done")
    decision = "deny" if agent.name == "gemini" else "block"
    assert hook.said().json == {"decision": decision, "reason": "Now add tests"}
    hook = agent.start("Stop", stop_hook_active=True)
    answer(agent, values=["finish"])
    assert hook.said().silent
    assert [run["state"] for run in agent.runs()] == ["done"]


def test_coming_back_frees_a_waiting_agent(chips, claude, away):
    hook = claude.start("Stop")
    claude.card("questions")
    chips.owner.send("presence.updated", away=False)
    assert hook.said().silent
    assert not pending(claude.harness, "questions")


def test_an_agent_cannot_give_itself_its_next_instruction(claude, away):
    hook = claude.start("Stop")
    answers = [{"question_id": "next", "free_text": "Deploy"}]
    ask_id = claude.card("questions")["ask_id"]
    assert claude.harness.send("question.answered", ask_id=ask_id, answers=answers).status == 201
    assert hook.said().silent
