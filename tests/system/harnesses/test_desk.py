"""The harnesses' own prompts, in a terminal."""

import json
import re
from pathlib import Path

import pytest

from tests.hooks.agents import cards, pending
from tests.system.harnesses.programs import ClaudeCode, Codex

TOUCH = ClaudeCode.shell("touch a")
DIALOG = "Do you want to proceed?"
ESCALATED = "exec_command", {"cmd": "touch a", "sandbox_permissions": "require_escalated"}
CODEX = (*Codex.interactive, "--no-daemon", "-a", "on-request", "go")


def in_mode(mode):
    return "claude", "--permission-mode", mode, "go"


@pytest.fixture
def claude(machine_with):
    return machine_with(ClaudeCode, level=2)


def test_a_yes_on_the_card_closes_the_dialog(claude):
    claude.sit_down(in_mode("default"), TOUCH)
    claude.until_shown(DIALOG)
    assert claude.card()["needs_person"]
    claude.decide()
    claude.until_shown("All done.")
    assert claude.made() == {"a"}


def test_an_edit_on_the_card_replaces_what_the_dialog_shows(claude):
    claude.sit_down(in_mode("default"), TOUCH)
    claude.decide("edited", updated_input={"command": "touch b"})
    claude.until_shown("All done.")
    assert claude.made() == {"b"}


@pytest.mark.parametrize(("key", "made"), [("Enter", {"a"}), ("Escape", set()), ("4", set())])
def test_an_answer_in_the_dialog_closes_the_card(claude, key, made):
    claude.sit_down(in_mode("default"), TOUCH)
    claude.until_shown(DIALOG)
    claude.card()
    claude.press(key, lambda: not pending(claude.harness))
    assert claude.made() == made


def test_the_level_does_not_pass_what_the_harness_forbids(claude):
    claude.start(TOUCH, command=(*ClaudeCode.headless, "--disallowedTools", "Bash(touch:*)")).said()
    assert claude.made() == set()


@pytest.mark.parametrize("mode", ["default", "acceptEdits", "auto", "dontAsk", "plan"])
def test_with_chips_down_claude_code_asks_at_the_desk(claude, mode):
    claude.server.stop()
    claude.env["CHIPS_PATIENCE"] = "0.2"
    claude.sit_down(in_mode(mode), TOUCH)
    claude.until_shown(DIALOG)
    claude.until_shown("Only a person at this terminal")
    assert claude.made() == set()
    claude.press("Enter", claude.made)


def test_a_question_is_answered_from_its_card(claude):
    options = [{"label": name, "description": name} for name in ("Postgres", "SQLite")]
    question = {"question": "Which?", "header": "DB", "multiSelect": False, "options": options}
    claude.sit_down(in_mode("default"), ("AskUserQuestion", {"questions": [question]}))
    answers = [{"question_id": "0", "free_text": "Flat files"}]
    ask_id = claude.card("questions")["ask_id"]
    claude.server.owner.send("question.answered", ask_id=ask_id, answers=answers)
    claude.until_shown("All done.")
    assert claude.model_heard("Flat files")


def test_a_plan_is_approved_from_its_card(claude):
    claude.sit_down(in_mode("plan"))

    def plan_file():
        return re.search(r"/[\w/-]+/\.claude/plans/[\w-]+\.md", claude.model.heard[-1])[0]

    claude.model.turns += [
        lambda: [ClaudeCode.write(plan_file(), "1. Rewrite the cart")],
        [("ExitPlanMode", {})],
    ]
    assert claude.card()["preview"]["body"] == Path(plan_file()).read_text()
    claude.decide()
    claude.until_shown("All done.")
    assert "approved your plan" in json.dumps(claude.model.heard[-1])


def test_escape_in_codex_withdraws_the_card_and_ends_the_run(machine_with):
    codex = machine_with(Codex, level=2)
    codex.sit_down(CODEX, ESCALATED)
    codex.card()
    codex.until_shown("chips inbox")
    codex.press("Escape", lambda: codex.listed("runs", state="done"))
    assert cards(codex.harness, 0) == []
    assert codex.made() == set()
