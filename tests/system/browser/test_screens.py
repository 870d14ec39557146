from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.system.browser import scenes, stage
from tests.system.browser.scenes import press, submit, visit


def test_a_run_is_followed_paused_steered_and_stopped(phone, agent):
    def run():
        return agent.get(f"/runs/{agent.run_id}")

    visit(phone, "#/runs")
    phone.get_by_role("link", name="Fix the checkout").tap()
    agent.tell("message.post", text="Found the race")
    scenes.spend(agent, "1", 1000)
    scenes.spend(agent, "0.25", 1000)
    expect(phone.locator(".timeline")).to_contain_text("Found the race")
    expect(phone.locator(".entry", has_text="large-model")).to_contain_text(["$1.25"])
    expect(phone.locator(".stats")).to_contain_text("$1.25")

    press(phone, "Pause")
    expect(phone.get_by_role("button", name="Resume")).to_be_visible()
    assert run()["state"] == "paused"
    press(phone, "Resume")

    phone.get_by_label("Write to Claude Code").fill("Add a test")
    phone.get_by_label("Follow up").check()
    press(phone, "Send")
    expect(phone.locator(".message.mine")).to_contain_text("Add a test")
    assert [(each["text"], each["mode"]) for each in run()["steers"]] == [
        ("Add a test", "followup")
    ]

    approval_id = agent.ask("git push")
    press(phone, "Stop")
    submit(phone, "Stop the run")
    assert agent.outcome(approval_id)["resolution"] == "denied"
    assert run()["state"] == "cancelled"


def test_a_new_space_takes_members_and_messages(phone, chips):
    reviewer = chips.owner.invite()
    visit(phone, "#/spaces")
    press(phone, "New")
    phone.get_by_label("Title").fill("Release crew")
    submit(phone, "Open the space")
    press(phone, "1 member")
    submit(phone, "Add to this space")
    phone.get_by_label("Write a message").fill("Ship at noon")
    press(phone, "Send")
    expect(phone.locator(".message.mine")).to_contain_text("Ship at noon")
    [message] = reviewer.get("/events", type="message.post")["events"]
    assert message["text"] == "Ship at noon"


def test_a_profile_changes_level_rules_standing_answers_budget_and_tokens(phone, chips, agent):
    def profile():
        return chips.owner.get(f"/harnesses/{agent.id}")

    exact = {"match": "pay", "decision": "deny", "when": {"input": {"b": 10**30, "1": 2}}}
    policy = {"autonomy": 1, "rules": [exact]}
    chips.owner.send("policy.updated", harness_id=agent.id, policy=policy)
    answer = {"decision": "approved", "scope": "always"}
    chips.owner.decide(agent.ask("npm run lint"), **answer)
    visit(phone, f"#/harnesses/{agent.id}")

    phone.get_by_role("button", name="Reads freely").tap()
    phone.get_by_label("2. Works freely").check()
    submit(phone, "Set the level")
    press(phone, "Add a rule")
    phone.get_by_label("Deny").check()
    phone.get_by_label("Commands starting with").fill("git push")
    submit(phone, "Add the rule")
    press(phone, "Set")
    phone.get_by_label("Dollars a month").fill("12,50")
    submit(phone, "Save")
    expect(phone.get_by_text("of $12.50 this month")).to_be_visible()
    changed = profile()
    assert (changed["policy"]["autonomy"], changed["budget_usd"]) == (2, Decimal("12.50"))
    assert list(changed["policy"]["rules"][0]["when"]["input"].items()) == [("b", 10**30), ("1", 2)]

    press(phone, "Try a command")
    phone.get_by_label("Command", exact=True).fill("ls && git push")
    press(phone, "What would happen?")
    expect(phone.get_by_role("dialog").locator(".state .tag")).to_have_text("Deny")
    press(phone, "Close")
    phone.get_by_role("button", name="Remove this rule").first.tap()
    submit(phone, "Remove")
    press(phone, "Stop")
    submit(phone, "Stop")
    expect(phone.locator(".rule")).to_have_count(1)
    assert profile()["standing"] == []

    press(phone, "Revoke this token")
    submit(phone, "Revoke")
    press(phone, "New token")
    agent.token = phone.locator(".copyable code").text_content().split("'")[-2]
    assert agent.get("/me")["participant_id"] == agent.id
    assert len(chips.owner.get(f"/harnesses/{agent.id}/tokens")["tokens"]) == 1


def test_spend_is_charted_and_unpriced_use_is_never_shown_as_free(phone, chips, agent):
    scenes.spend(agent, "2.50", 1000)
    other = chips.harness("Local model").start("Summarise")
    other.tell("usage", scope="step", model="no-such-model", input_tokens=5)
    visit(phone, "#/spend")
    expect(phone.get_by_role("img", name="Highest: $2.50")).to_be_visible()
    expect(phone.get_by_role("link", name="Local model").first).to_contain_text("Unpriced")


def test_history_is_searched_and_leads_to_what_was_really_approved(phone, chips, agent):
    edit = {"decision": "edited", "updated_input": {"command": "touch pear"}}
    chips.owner.decide(agent.ask("touch apple"), **edit)
    chips.owner.decide(agent.ask("touch plum"), "denied")
    agent.ask("cat apple")
    visit(phone, "#/history")
    rows = phone.locator(".row-title")
    expect(rows).to_have_text(["touch plum", "touch apple"])
    phone.get_by_label("All actions").check()
    phone.get_by_role("searchbox").fill("apple")
    expect(rows).to_have_text(["cat apple", "touch apple"])
    rows.last.tap()
    expect(phone.locator(".panel")).to_have_text("touch pear")


def test_an_invitation_pairs_a_guest_who_can_be_promoted_and_removed(desktop, new_page, chips):
    visit(desktop, "#/people")
    press(desktop, "Invite")
    desktop.get_by_label("Name").fill("On-call")
    desktop.get_by_label("Guest").check()
    press(desktop, "Make an invitation")
    guest = stage.pair(new_page(), chips, desktop.locator(".pairing-code").text_content())
    expect(guest.get_by_text("All clear")).to_be_visible()
    press(desktop, "Close")

    desktop.get_by_role("button", name="On-call").click()
    desktop.get_by_label("Admin").check()
    submit(desktop, "Save")
    people = chips.owner.get("/participants")["participants"]
    assert {each["name"]: each["role"] for each in people}["On-call"] == "admin"
    desktop.get_by_role("button", name="On-call").click()
    press(desktop, "Remove from the workspace")
    submit(desktop, "Remove")
    expect(guest.get_by_text("no longer paired")).to_be_visible()


def test_going_away_is_one_switch(phone, chips):
    visit(phone, "#/more")
    phone.get_by_role("switch").tap()
    expect(phone.get_by_role("switch")).to_be_checked()
    assert chips.owner.get("/me")["away"] is True


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("device", [stage.PHONE, stage.DESKTOP], ids=["phone", "desktop"])
def test_no_screen_has_a_serious_axe_finding_or_overflows(new_page, chips, axe, device, scheme):
    page, faults = new_page(device, color_scheme=scheme), []

    def check(name):
        scenes.at_rest(page)
        for found in page.evaluate("axe.run({ preload: false })")["violations"]:
            if found["impact"] in ("serious", "critical"):
                faults.append((name, found["id"], [node["html"] for node in found["nodes"]]))
        if page.evaluate("document.documentElement.scrollWidth") > device["viewport"]["width"]:
            faults.append((name, "overflows"))

    page.add_init_script(axe)
    page.goto(chips.public_url)
    page.get_by_label("Pairing code").wait_for()
    check("pairing")
    stage.pair(page, chips)
    for name in ("", "runs", "spaces", "history", "harnesses", "spend"):
        visit(page, f"#/{name}")
        check(f"empty {name}")
    screens = scenes.busy_day(chips)
    for name, fragment in screens.items():
        visit(page, fragment)
        check(name)
    visit(page, screens["command"])
    for name in ("Deny", "Edit", "Remember", "Hand on"):
        press(page, name)
        page.get_by_role("dialog").wait_for()
        check(name)
        press(page, "Close")
    assert faults == []
