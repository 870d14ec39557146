"""What is particular to OpenCode. `test_tools` has what it shares with the others."""

import pytest

from tests.hooks.agents import pending
from tests.support.servers import until
from tests.system.harnesses.programs import OpenCode

AT_THE_DESK = ("opencode", "--prompt", "go")


@pytest.fixture
def opencode(machine_with):
    return machine_with(OpenCode, level=1)


@pytest.fixture
def prompting(opencode):
    """Chips's level allows the command, and OpenCode's own permissions ask."""
    opencode.connect("--level", "3")
    opencode.env["OPENCODE_PERMISSION"] = '{"bash": "ask"}'
    opencode.sit_down(AT_THE_DESK, OpenCode.shell("touch a"))
    opencode.until_shown("Permission required")
    assert opencode.card()["needs_person"]
    return opencode


@pytest.mark.parametrize(("decision", "made"), [("approved", {"a"}), ("denied", set())])
def test_an_answer_on_the_card_closes_its_dialog(prompting, decision, made):
    prompting.decide(decision)
    until(lambda: prompting.listed("runs")[0]["state"] == "done")
    assert prompting.made() == made


def test_an_answer_in_its_dialog_closes_the_card(prompting):
    prompting.press("Enter", lambda: not pending(prompting.harness))
    until(prompting.made)


def test_an_edit_to_a_write_reaches_the_tool(opencode):
    agent = opencode.start(OpenCode.write(opencode.project / "a", "one"))
    edited = {"file_path": str(opencode.project / "b"), "content": "two"}
    opencode.decide("edited", updated_input=edited)
    agent.said()
    assert opencode.made() == {"b"} and (opencode.project / "b").read_text() == "two"


def test_a_tool_that_fails_is_reported_so(opencode):
    opencode.start(("read", {"filePath": str(opencode.project / "missing")})).said()
    assert opencode.listed("approvals")[0]["outcome"] == "failed"


def test_a_question_and_then_a_reply_while_away_reach_the_model(opencode):
    opencode.chips("away")
    options = [{"label": size, "description": ""} for size in ("Small", "Large")]
    asked = {"questions": [{"question": "Which size?", "header": "Size", "options": options}]}
    opencode.sit_down(AT_THE_DESK, ("question", asked))
    for answer, heard in (
        ({"question_id": "0", "values": ["Large"]}, "Answer: Large"),
        ({"question_id": "next", "free_text": "Now the cart"}, "Now the cart"),
    ):
        ask_id = opencode.card("questions")["ask_id"]
        opencode.server.owner.send("question.answered", ask_id=ask_id, answers=[answer])
        until(lambda heard=heard: opencode.model_heard(heard))
    assert [run["goal"] for run in opencode.listed("runs")] == ["go"]


def test_interrupting_withdraws_the_card(opencode):
    opencode.sit_down(AT_THE_DESK, OpenCode.shell("touch a"))
    opencode.card()
    opencode.press("Escape", lambda: not pending(opencode.harness))
    assert opencode.made() == set()


def test_a_failure_of_the_models_api_is_a_failed_run(opencode):
    assert "balance is too low" in opencode.error_when_the_api_refuses()
