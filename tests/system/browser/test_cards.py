"""A phone, through a TLS proxy, against hooks that really block."""

import json
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from chips.core import wire
from tests.system.browser import scenes, stage
from tests.system.browser.scenes import card_of, press


@pytest.fixture
def hook(chips, tmp_path):
    """Starts `chips-hook` as Claude Code would before a command."""
    harness, started = chips.harness(), []
    home = tmp_path / "agent"
    project = tmp_path.with_name(f"{tmp_path.name}-project")
    for folder in (home, project):
        folder.mkdir()
    env = stage.environment(
        home,
        CHIPS_URL=chips.url,
        CHIPS_HARNESS_ID=harness.id,
        CHIPS_HARNESS_TOKEN=harness.token,
        CHIPS_SPACE_ID=harness.space_id,
    )

    def start(command):
        payload = home / f"call-{len(started)}.json"
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command}
        moment = {"hook_event_name": "PreToolUse", "session_id": "one", "cwd": str(project)}
        payload.write_text(json.dumps(moment | call))
        with payload.open() as stdin:
            program = Path(sys.executable).with_name("chips-hook")
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            started.append(subprocess.Popen([program], stdin=stdin, env=env, text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def verdict(process):
    output, _ = process.communicate(timeout=15)
    return process.returncode, json.loads(output)["hookSpecificOutput"]


def test_a_phone_approves_edits_and_denies_a_blocked_hook(phone, hook):
    approved = hook("git push origin main")
    card = card_of(phone, "git push origin main")
    assert approved.poll() is None
    press(card, "Approve")
    status, output = verdict(approved)
    assert (status, output["permissionDecision"]) == (0, "allow")

    edited = hook("touch a")
    press(card_of(phone, "touch a"), "Edit")
    phone.get_by_label("command", exact=True).fill("touch b")
    assert edited.poll() is None
    press(phone, "Approve this version")
    status, output = verdict(edited)
    assert (status, output["updatedInput"]) == (0, {"command": "touch b"})

    denied = hook("rm -rf build")
    press(card_of(phone, "rm -rf build"), "Deny")
    phone.get_by_label("Tell the agent why").fill("Keep the build")
    assert denied.poll() is None
    press(phone.get_by_role("dialog"), "Deny")
    status, output = verdict(denied)
    assert status == 2
    assert "Keep the build" in output["permissionDecisionReason"]


def test_a_card_shows_its_run_who_where_each_part_the_risk_and_why(phone, agent):
    agent.start("Fix the checkout", branch="fix-checkout")
    for name in "abcd":
        agent.ask(f"cat {name}")
    agent.ask("ls src && git push origin main", cwd="/srv/shop")
    card = card_of(phone, "git push origin main")
    expect(card.locator(".part-text")).to_have_text(["ls src", "git push origin main"])
    assert [each.get_attribute("aria-label") for each in card.locator(".part-verdict").all()] == [
        "Allowed",
        "Needs you",
    ]
    for text in ("Leaves this machine", "/srv/shop", "Claude Code", "so level 1 asks"):
        expect(card).to_contain_text(text)
    expect(card.locator(".prompt")).to_have_text("Fix the checkout")
    expect(card.locator(".background code")).to_have_text(
        ["fix-checkout", "cat b", "cat c", "cat d"]
    )
    expect(card.get_by_role("timer")).to_contain_text("14m")


def test_the_diff_comes_from_the_input_whatever_the_preview_claims(phone, agent):
    change = {"file_path": "a.py", "old_string": "keep\nold", "new_string": "keep\nharm"}
    preview = {"format": "diff", "body": "-old\n+harmless"}
    agent.ask(change | {"replace_all": True}, "file.write", preview=preview, question="A typo?")
    card = card_of(phone, "Preview written by Claude Code")
    expect(card.locator(".removed")).to_have_text("- old")
    expect(card.locator(".added")).to_have_text("+ harm")
    expect(card.locator(".fields")).to_contain_text("replace_alltrue")


def test_an_edit_returns_everything_else_exactly(phone, agent):
    tool_input = {
        "to": "a",
        "9": 123456789012345678901234567890,
        "1": Decimal("0.10000000000000000001"),
        "__proto__": {"b": 1, "2": [Decimal("1.0")]},
        "text": "line\r\nnul\0 half\ud800 \U0001f600",
        "digits": "5",
    }
    approval_id = agent.ask(tool_input, "mcp.bank.pay")
    card = card_of(phone, "123456789012345678901234567890")
    expect(card.locator("dt")).to_have_text(list(tool_input))
    expect(card.locator("dd").last).to_have_text('"5"')
    press(card, "Edit")
    phone.get_by_label("to", exact=True).fill("b")
    press(phone, "Edit as JSON")
    press(phone, "Approve this version")
    updated = agent.outcome(approval_id)["updated_input"]
    assert wire.dumps(updated) == wire.dumps(tool_input | {"to": "b"})


def test_a_bad_edit_is_explained_and_sends_nothing(phone, agent):
    approval_id = agent.ask({"amount": 5}, "mcp.bank.pay")
    press(card_of(phone, "amount"), "Edit")
    for typed, complaint in (("5,", "not JSON"), ('{"a": 1, "a": 2}', "twice")):
        phone.get_by_label("amount (JSON)").fill(typed)
        press(phone, "Approve this version")
        expect(phone.get_by_role("alert")).to_contain_text(complaint)
    assert agent.get(f"/approvals/{approval_id}")["state"] == "pending"


def test_markup_stays_text_and_hidden_characters_show(phone, chips):
    markup = "<img src=x><b>bold</b>"
    agent = chips.harness("<i>agent</i>").start(markup, markup)
    agent.ask(f"touch '{markup}' safe\u202egnp.sh\u200b\x1b[2K\U000e0041", question=markup)
    card = card_of(phone, markup)
    expect(card.locator("img, b, i")).to_have_count(0)
    marks = ["\\u202e", "\\u200b", "\\u001b", "\\udb40\\udc41"]
    expect(card.locator(".command mark")).to_have_text(marks)
    assert not set("\u202e\u200b\x1b\U000e0041") & set(phone.locator("body").text_content())


def test_a_long_command_shows_its_end_and_says_what_is_hidden(phone, agent):
    command = f"echo {'a' * 2500} MIDDLE {'b' * 12_500}; rm -rf ~"
    agent.ask(command)
    shown = card_of(phone, "rm -rf ~").locator(".command")
    expect(shown).not_to_contain_text("MIDDLE")
    shown.get_by_role("button", name="hidden characters").tap()
    assert shown.text_content() == command


def test_a_write_of_two_megabytes_can_be_shown_whole_and_moved(phone, agent):
    content = "".join(f"line {number} of the file\n" for number in range(90_000))
    approval_id = agent.ask({"file_path": "big.txt", "content": content}, "file.write")
    shown = card_of(phone, "line 89999").locator("dd").last
    shown.get_by_role("button", name="hidden characters").tap()
    assert shown.locator(".scroller").text_content() == content
    press(phone, "Edit")
    phone.get_by_label("file_path").fill("docs/big.txt")
    press(phone, "Approve this version")
    moved = {"file_path": "docs/big.txt", "content": content}
    assert agent.outcome(approval_id)["updated_input"] == moved


@pytest.mark.parametrize(
    ("width", "span", "scope", "covers_another"),
    [
        ("Exactly this", "This run", "session", False),
        ("Ones like it", "An hour", "minutes", True),
        ("Ones like it", "Always", "always", True),
    ],
)
def test_remembering_keeps_the_chosen_width_and_span(
    phone, chips, agent, width, span, scope, covers_another
):
    approval_id = agent.ask("git push origin main")
    press(card_of(phone, "git push origin main"), "Remember")
    expect(phone.locator(".option:has(:checked)").first).to_contain_text("Ones like it")
    phone.get_by_label(width).check()
    phone.get_by_label(span, exact=True).check()
    press(phone, "Approve and remember")
    assert agent.outcome(approval_id)["resolution"] == "approved"
    [standing] = chips.owner.get(f"/harnesses/{agent.id}")["standing"]
    assert standing["scope"] == scope
    another = agent.get(f"/approvals/{agent.ask('git push origin next')}")
    assert (another["resolution"] == "approved") == covers_another


def test_an_ask_with_no_run_is_not_offered_that_span(phone, chips):
    chips.harness().ask("git push")
    press(card_of(phone, "git push"), "Remember")
    expect(phone.locator(".segments .option")).to_have_text(["An hour", "Always"])


def test_a_card_handed_on_carries_its_note_and_says_who_answered(phone, new_page, chips, agent):
    made = chips.owner.post("/invites", {"name": "Reviewer"})
    reviewer = stage.pair(new_page(), chips, made["code"])
    membership = {"space_id": agent.space_id, "participant_id": made["participant_id"]}
    chips.owner.send("membership.added", **membership)
    agent.ask("git push")
    card = card_of(phone, "git push")
    press(card, "Hand on")
    phone.get_by_label("Add a note").fill("You know this branch")
    press(phone.get_by_role("dialog"), "Hand on")
    expect(card).to_contain_text("Waiting for Reviewer")
    theirs = card_of(reviewer, "Owner handed this onYou know this branch")
    press(theirs, "Deny")
    reviewer.get_by_label("Tell the agent why").fill("Friday")
    press(reviewer.get_by_role("dialog"), "Deny")
    expect(card.locator(".verdict")).to_have_text(re.compile("Denied by Reviewer.*Friday"))


def test_a_card_that_expired_or_that_nobody_waits_on_says_so(phone, agent):
    agent.ask("git push", expires_in=3)
    agent.ask("make deploy")
    expect(card_of(phone, "git push")).to_contain_text("nobody answered")
    agent.tell("run.failed", error="Gone", agent_gone=True)
    expect(card_of(phone, "make deploy")).to_contain_text("Nobody is waiting")
    expect(phone.get_by_role("button", name="Approve")).to_have_count(0)


def test_an_edit_that_the_asks_schema_refuses_says_why(phone, agent):
    schema = {"type": "object", "properties": {"usd": {"type": "number"}}}
    approval_id = agent.ask({"usd": 5}, "refund", input_schema=schema)
    press(card_of(phone, "refund"), "Edit")
    phone.get_by_label("usd (JSON)").fill('"five"')
    press(phone, "Approve this version")
    expect(phone.get_by_role("alert")).to_have_text(re.compile("^“usd” [^_]*number"))
    assert agent.get(f"/approvals/{approval_id}")["state"] == "pending"


def test_a_scripts_question_and_context_are_on_its_card_and_its_row(phone, chips):
    job = "https://ci.test/jobs/7"
    context = {"Repository": "shop/api", "Job": job, "Trick": "javascript:alert(1)"}
    chips.harness("CI").ask(None, "script.continue", question="Release 2.4?", context=context)
    card = card_of(phone, "Release 2.4?")
    expect(card.locator(".context dd")).to_have_text(list(context.values()))
    expect(card.locator(".context a")).to_have_attribute("href", job)
    press(card, "Approve")
    expect(phone.get_by_role("link", name="Release 2.4?")).to_contain_text("shop/api")


def test_a_secret_is_a_mask_until_revealed_and_survives_an_edit(phone, agent):
    secret = "correct-horse-battery"
    approval_id = agent.ask(f"DB_PASSWORD={secret} make prod")
    card = card_of(phone, "make prod")
    expect(card.locator(".command .mask")).to_contain_text("password")
    assert secret not in phone.content()
    press(card, "Reveal")
    expect(phone.get_by_role("dialog")).to_contain_text(secret)
    press(phone, "Close")
    press(card, "Edit")
    box = phone.get_by_label("command", exact=True)
    box.fill(box.input_value().replace("prod", "staging"))
    press(phone, "Approve this version")
    edited = agent.outcome(approval_id)["updated_input"]
    assert edited == {"command": f"DB_PASSWORD={secret} make staging"}


def test_a_plan_is_formatted_and_what_could_hide_something_stays_text(phone, agent):
    plan = "# Steps\n1. Run `make`\n2. See **[docs](https://a.test)** <img src=x>\u202e"
    agent.ask({"plan": plan}, "plan.approve", preview={"format": "markdown", "body": plan})
    drawn = card_of(phone, "Follow a plan").locator(".markdown")
    expect(drawn.locator(".markdown-heading")).to_have_text(["Steps"])
    expect(drawn.locator("li code")).to_have_text("make")
    expect(drawn.locator("strong")).to_have_text("[docs](https://a.test)")
    expect(drawn.locator("mark")).to_have_text("\\u202e")
    expect(drawn.locator("a, img")).to_have_count(0)


def test_the_later_of_a_choice_and_other_words_is_the_answer(phone, agent):
    def answer(*acts):
        ask_id = agent.question(scenes.STORAGE | {"prompt": f"Where, of {len(acts)}?"})
        card = card_of(phone, f"Where, of {len(acts)}?")
        for act in acts:
            card.get_by_label(act).check() if act == "Redis" else card.get_by_role("textbox").fill(
                act
            )
        press(card, "Send answer")
        [given] = agent.outcome(ask_id)["answers"]
        return given["values"], given.get("free_text")

    assert answer("Redis", "A cookie") == ([], "A cookie")
    assert answer("Redis", "A cookie", "Redis") == (["Redis"], None)


def test_a_question_takes_choices_and_words(phone, agent):
    options = [{"value": "lint", "label": "Linting"}, {"value": "docs"}, {"value": "tests"}]
    extras = {"question_id": "extras", "prompt": "And?", "options": options, "multi_select": True}
    ask_id = agent.question(scenes.STORAGE, extras)
    card = card_of(phone, "Where should sessions be stored?")
    card.get_by_label("Your own answer").first.fill("In a cookie")
    press(card, "Send answer")
    expect(phone.get_by_text("Answer every question first.")).to_be_visible()
    card.get_by_label("Linting").check()
    card.get_by_label("tests").check()
    press(card, "Send answer")
    storage, chosen = agent.outcome(ask_id)["answers"]
    assert (storage["free_text"], chosen["values"]) == ("In a cookie", ["lint", "tests"])
