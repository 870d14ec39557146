"""What an admin sets up for a team, and how its members then see it."""

from playwright.sync_api import expect

from tests.system.browser import scenes, stage
from tests.system.browser.scenes import card_of, press, submit, visit


def invited(new_page, chips, name, role="member"):
    made = chips.owner.post("/invites", {"name": name, "role": role})
    return stage.pair(new_page(), chips, made["code"]), made["participant_id"]


def test_an_admin_makes_a_group_and_a_rule_that_needs_two_of_it(desktop, chips):
    for name in ("On-call", "Release"):
        chips.owner.invite(name=name)
    visit(desktop, "#/people")
    press(desktop, "New group")
    desktop.get_by_label("Name").fill("sre")
    for name in ("On-call", "Release"):
        desktop.get_by_role("checkbox", name=name).check()
    submit(desktop, "Save")

    visit(desktop, "#/policy")
    desktop.get_by_role("button", name="Highest level").click()
    desktop.get_by_label("2. ").check()
    submit(desktop, "Set the level")
    press(desktop, "Add a rule")
    desktop.get_by_label("Ask", exact=True).check()
    desktop.get_by_label("Commands starting with").fill("make deploy")
    for fold in ("Who answers", "If nobody answers"):
        desktop.get_by_text(fold).click()
    desktop.get_by_role("group", name="Approvers").get_by_label("The group sre").check()
    desktop.get_by_label("People who must agree").fill("2")
    desktop.get_by_role("checkbox", name="Never the agent's own person").check()
    desktop.get_by_label("Remind after").fill("5")
    desktop.get_by_label("Escalate after").fill("10")
    desktop.get_by_role("group", name="Escalate to").get_by_label("Admins").check()
    submit(desktop, "Add the rule")

    expect(desktop.locator(".rule")).to_contain_text("2 different people")
    policy = chips.owner.get("/workspace/policy")["policy"]
    assert (policy["highest_level"], policy["rules"]) == (
        2,
        [
            {
                "match": "shell.exec",
                "decision": "ask",
                "when": {"starts_with": ["make deploy"]},
                "approvers": ["group:sre"],
                "quorum": 2,
                "not_requester": True,
                "remind_after": 300,
                "escalate_after": 600,
                "escalate_to": ["role:admin"],
            }
        ],
    )


def test_the_policy_file_is_exported_and_applied_after_its_changes_are_shown(desktop, chips):
    def set_rules(*rules):
        policy = {"highest_level": 3, "rules": rules}
        assert chips.owner.post("/workspace/policy", {"policy": policy}).status == 201

    set_rules({"match": "db.drop", "decision": "deny"})
    visit(desktop, "#/policy")
    with desktop.expect_download() as download:
        press(desktop, "Export")
    set_rules()
    press(desktop, "Edit or apply")
    desktop.get_by_label("The file").fill("# Ours\nnot toml")
    press(desktop, "Show what would change")
    expect(desktop.get_by_role("alert")).to_contain_text("Line 2")
    desktop.get_by_label("Or open one").set_input_files(download.value.path())
    press(desktop, "Show what would change")
    expect(desktop.get_by_role("dialog").last.locator(".rule")).to_contain_text("db.drop")
    assert chips.owner.get("/workspace/policy")["policy"]["rules"] == []
    submit(desktop, "Apply 1 change")
    expect(desktop.locator(".rule")).to_contain_text("db.drop")


def test_two_must_agree_and_an_edit_is_a_new_card_for_the_other(phone, new_page, chips, agent):
    other, other_id = invited(new_page, chips, "On-call")
    chips.owner.send("membership.added", space_id=agent.space_id, participant_id=other_id)
    approval_id = agent.ask("make prod", approvers=["any"], quorum=2)
    first = card_of(other, "make prod")
    press(card_of(phone, "make prod"), "Edit")
    phone.get_by_label("command", exact=True).fill("make staging")
    submit(phone, "Approve this version")

    expect(other.get_by_role("article")).to_have_count(2)
    expect(first.get_by_role("button", name="Approve")).to_have_count(0)
    second = other.get_by_role("article").last
    expect(second.locator(".command")).to_have_text("make staging")
    expect(second).to_contain_text("1 of 2 agreed: Owner")
    assert agent.get(f"/approvals/{approval_id}")["resolution"] is None
    press(second, "Approve")
    assert agent.outcome(approval_id)["updated_input"] == {"command": "make staging"}


def test_a_harnesss_owner_can_deny_an_ask_that_waits_for_others(phone, chips, agent):
    reviewer = chips.owner.add(chips.owner.invite(), agent.space_id)
    approval_id = agent.ask("make deploy", approvers=[reviewer.id])
    phone.get_by_role("link", name="Waiting for Reviewer").tap()
    card = card_of(phone, "make deploy")
    expect(card.get_by_role("button", name="Approve")).to_have_count(0)
    press(card, "Deny")
    submit(phone, "Deny")
    assert agent.outcome(approval_id)["resolution"] == "denied"

    ask_id = agent.question(scenes.STORAGE, approvers=[reviewer.id])
    visit(phone, f"#/questions/{ask_id}")
    press(card_of(phone, "Where should"), "Dismiss")
    submit(phone, "Dismiss")
    assert agent.outcome(ask_id)["state"] == "resolved"


def test_a_new_code_says_whose_account_it_opens_and_its_person_sees_it(desktop, new_page, chips):
    theirs, _ = invited(new_page, chips, "On-call")
    visit(theirs, "#/devices")
    visit(desktop, "#/people")
    desktop.get_by_role("button", name="On-call").click()
    press(desktop, "Give them a new pairing code")
    expect(desktop.get_by_role("dialog")).to_contain_text("opens the account of On-call")
    expect(theirs.get_by_text("A code made by Owner opens your account")).to_be_visible()
    page = new_page()
    page.goto(f"{chips.public_url}/#pair={desktop.locator('.pairing-code').text_content()}")
    expect(page.get_by_role("heading")).to_have_text("Paired as On-call")


def test_an_audit_token_is_shown_once_and_revoked(desktop, chips):
    visit(desktop, "#/people")
    press(desktop, "New token")
    desktop.get_by_label("What it is for").fill("SIEM")
    press(desktop, "Make a token")
    expect(desktop.locator(".copyable")).to_contain_text("chips_")
    press(desktop.get_by_role("dialog", name="Copy it now"), "Close")
    assert [each["name"] for each in chips.owner.get("/auditors")["auditors"]] == ["SIEM"]
    press(desktop, "Revoke this token")
    submit(desktop, "Revoke")
    assert chips.owner.get("/auditors")["auditors"] == []


def test_removing_a_member_is_confirmed_and_equal_names_are_told_apart(phone, chips, agent):
    reviewer = chips.owner.add(chips.owner.invite(), agent.space_id)
    chips.harness("Claude Code")
    visit(phone, "#/harnesses")
    expect(phone.locator(".row-title")).to_have_count(2)
    assert len(set(phone.locator(".row-title").all_text_contents())) == 2
    visit(phone, f"#/spaces/{agent.space_id}")
    press(phone, "3 members")
    press(phone, "Remove Reviewer")
    expect(phone.get_by_role("dialog", name="Remove Reviewer?")).to_be_visible()
    assert len(reviewer.get("/spaces")["spaces"]) == 1
    submit(phone, "Remove")
    assert reviewer.get("/spaces")["spaces"] == []
