"""Nothing that a person typed is lost, and what goes wrong is said in the screen's words."""

import re

from playwright.sync_api import expect

from chips.core.ids import new_id
from tests.system.browser import scenes
from tests.system.browser.scenes import card_of, press, visit


def test_an_edit_outlasts_a_tap_outside_and_closing_its_sheet(phone, agent):
    approval_id = agent.ask("make prod")
    card = card_of(phone, "make prod")
    press(card, "Edit")
    phone.get_by_label("command", exact=True).fill("make staging")
    phone.touchscreen.tap(180, 20)
    press(phone, "Close")
    press(card, "Edit")
    expect(phone.get_by_text("Your unsent edit is back.")).to_be_visible()
    press(phone, "Approve this version")
    assert agent.outcome(approval_id)["updated_input"] == {"command": "make staging"}


def test_a_half_written_answer_and_steer_outlast_leaving_and_a_reload(phone, agent):
    agent.question(scenes.STORAGE)
    phone.get_by_label("Your own answer").fill("In a coo")
    visit(phone, f"#/runs/{agent.run_id}")
    phone.get_by_label("Write to Claude Code").fill("Also add")
    phone.get_by_label("Follow up").check()
    phone.reload()
    expect(phone.get_by_label("Write to Claude Code")).to_have_value("Also add")
    expect(phone.get_by_label("Follow up")).to_be_checked()
    visit(phone, "#/")
    expect(phone.get_by_label("Your own answer")).to_have_value("In a coo")


def test_errors_name_no_id_and_no_field_of_the_api(phone):
    for place in (f"runs/{new_id('run')}", f"harnesses/{new_id('hrn')}", "approvals/nonsense"):
        visit(phone, f"#/{place}")
        expect(phone.locator(".empty p")).to_have_text(re.compile(r"^[^_]+$"))
    visit(phone, "#/devices")
    press(phone, "Add")
    phone.get_by_label("Address").fill("ftp://127.0.0.1/topic")
    press(phone.get_by_role("dialog"), "Add")
    expect(phone.get_by_role("alert")).to_contain_text("“Address”")
