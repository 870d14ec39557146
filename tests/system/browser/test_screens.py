from decimal import Decimal

import pytest
from playwright.sync_api import expect

from tests.system.browser import scenes, stage
from tests.system.browser.scenes import press, submit, visit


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

    phone.get_by_role("button", name="Allows reads").tap()
    phone.get_by_label("2. ").check()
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


def test_rules_are_written_on_paths_hosts_and_arguments_and_suggested(desktop, chips, agent):
    for number in range(3):
        chips.owner.decide(agent.ask(f"git push origin fix-{number}"))
    visit(desktop, f"#/harnesses/{agent.id}")
    press(desktop, "Add")
    submit(desktop, "Add the rule")
    for subject, typed in {
        "Files": {"Paths": "docs/**, notes/*"},
        "Hosts": {"Hosts": "docs.python.org"},
        "Tools": {"Kind of action": "pay", "this argument": "usd", "This value": "100"},
    }.items():
        press(desktop, "Add a rule")
        desktop.get_by_role("radio", name=subject).check()
        for label, text in typed.items():
            desktop.get_by_role("textbox", name=label).fill(text)
        submit(desktop, "Add the rule")
    rules = chips.owner.get(f"/harnesses/{agent.id}")["policy"]["rules"]
    assert [(rule["match"], rule["when"]) for rule in rules[1:]] == [
        ("file.write", {"paths": ["docs/**", "notes/*"]}),
        ("web.fetch", {"hosts": ["docs.python.org"]}),
        ("pay", {"arguments": [{"name": "usd", "equals": 100}]}),
    ]
    assert agent.get(f"/approvals/{agent.ask('git push origin fix-4')}")["decided_by"] == "rule"


def test_a_command_is_tried_with_the_standing_answers_of_its_project(desktop, chips, agent):
    chips.owner.decide(agent.ask("git push"), scope="always")
    visit(desktop, f"#/harnesses/{agent.id}")
    press(desktop, "Try a command")
    desktop.get_by_label("Command", exact=True).fill("git push")
    for place, verdict in (("storefront", "Allow"), ("Claude Code", "Ask")):
        desktop.get_by_role("radio", name=place).check()
        press(desktop, "What would happen?")
        expect(desktop.get_by_role("dialog").locator(".state .tag")).to_have_text(verdict)


def test_spend_is_charted_and_unpriced_use_is_never_shown_as_free(phone, chips, agent):
    scenes.spend(agent, "2.50", 1000)
    other = chips.harness("Local model").start("Summarise")
    other.tell("usage", scope="step", model="no-such-model", input_tokens=5)
    visit(phone, "#/spend")
    expect(phone.get_by_role("img", name="Highest: $2.50")).to_be_visible()
    expect(phone.get_by_role("link", name="Local model").first).to_contain_text("Unpriced")
    scenes.spend(chips.harness("Cheap").start("Sort", "inbox"), "0.01225", 10)
    for title, text in (("project", "inbox$0.0122"), ("person", "Owner$2.51+"), ("model", "large")):
        expect(phone.locator(".section", has_text=f"By {title}")).to_contain_text(text)


def test_history_is_in_the_order_of_answers_and_shows_what_was_really_approved(phone, chips, agent):
    edited, denied = agent.ask("make prod"), agent.ask("touch plum")
    chips.owner.decide(denied, "denied")
    chips.owner.decide(edited, "edited", updated_input={"command": "make staging"})
    agent.ask("cat staging")
    visit(phone, "#/history")
    rows = phone.locator(".row-title")
    expect(rows).to_have_text(["make staging", "touch plum"])
    expect(phone.locator(".row-detail").first).to_contain_text("storefront")
    phone.get_by_label("All actions").check()
    phone.get_by_role("searchbox").fill("staging")
    expect(rows).to_have_text(["cat staging", "make staging"])
    rows.last.tap()
    expect(phone.get_by_role("article").locator(".command")).to_have_text("make staging")


def test_history_keeps_its_place_on_back(phone, agent):
    for number in range(50):
        agent.ask(f"cat file-{number}")
    visit(phone, "#/history")
    phone.get_by_label("All actions").check()
    press(phone, "Show older")
    row = phone.get_by_role("link", name="cat file-0")
    row.tap()
    phone.get_by_role("link", name="Back").tap()
    expect(row).to_be_in_viewport()


def test_a_device_is_renamed_and_finishes_are_turned_off(phone, chips):
    chips.owner.get("/me")
    visit(phone, "#/devices")
    expect(phone.get_by_text("Last used just now")).to_be_visible()
    press(phone, "Rename Chrome on Android")
    phone.get_by_label("Name", exact=True).fill("Work phone")
    submit(phone, "Save")
    expect(phone.get_by_text("Work phone")).to_be_visible()
    with phone.expect_response("**/push/settings"):
        phone.get_by_label("Never").check()
    assert chips.owner.get("/push")["finish_after_seconds"] is None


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
        expect(page.locator("[aria-disabled]")).to_have_count(0)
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
    for name in ("", "runs", "spaces", "history", "harnesses", "policy", "spend"):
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
    visit(page, "#/")
    press(page, "Show as a list")
    page.locator(".group").first.wait_for()
    check("inbox as a list")
    assert faults == []
