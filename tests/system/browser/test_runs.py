"""A run's screen: following it, telling it things, and reading its story afterwards."""

from playwright.sync_api import expect

from tests.system.browser import scenes
from tests.system.browser.scenes import press, submit, visit


def test_a_run_is_followed_paused_steered_stopped_and_let_go_again(phone, agent):
    def run():
        return agent.get(f"/runs/{agent.run_id}")

    visit(phone, "#/runs")
    phone.get_by_role("link", name="Fix the checkout").tap()
    agent.tell("message.post", text="Found the race")
    scenes.spend(agent, "1.25", 1000)
    expect(phone.locator(".message")).to_contain_text("Found the race")
    expect(phone.locator(".stats")).to_contain_text("$1.25")

    press(phone, "Pause")
    expect(phone.get_by_role("button", name="Resume")).to_be_visible()
    assert run()["state"] == "paused"
    press(phone, "Resume")

    phone.get_by_label("Write to Claude Code").fill("Add a test")
    phone.get_by_label("Follow up").check()
    press(phone, "Send")
    expect(phone.locator(".message.mine")).to_contain_text("Not yet with the agent")
    [steer] = run()["steers"]
    assert (steer["text"], steer["mode"]) == ("Add a test", "followup")
    agent.tell("steer.delivered", steers=[steer["seq"]])
    expect(phone.locator(".message.mine")).to_contain_text("The agent has it")

    approval_id = agent.ask("git push")
    press(phone, "Stop")
    submit(phone, "Stop the run")
    assert agent.outcome(approval_id)["resolution"] == "denied"
    expect(phone.locator(".entry", has_text="git push").last).to_contain_text("Stopped")
    expect(phone.locator("main")).not_to_contain_text("by policy")
    press(phone, "Let it work again")
    submit(phone, "Let it work")
    assert run()["stop_lifted"] is True


def test_what_does_not_reach_the_agent_says_so(phone, chips, agent):
    visit(phone, f"#/runs/{agent.run_id}")
    box, messages = phone.get_by_label("Write to Claude Code"), phone.locator(".message")
    for count, (text, mode) in enumerate([("For the record", "Note"), ("Too late", "Steer")], 1):
        box.fill(text)
        phone.get_by_label(mode, exact=True).check()
        press(phone, "Send")
        expect(messages).to_have_count(count)
    box.fill("Later still")
    agent.tell("run.completed", summary="Done")
    expect(messages).to_contain_text(["for people only", "Never reached the agent"])
    press(phone, "Send")
    expect(phone.get_by_role("alert")).to_contain_text("This run has ended")
    expect(box).to_have_value("Later still")
    assert len(chips.owner.events(type="message.post")) == 1


def test_a_run_opens_with_its_story_and_its_timeline_filters_to_refusals(phone, chips):
    agent = chips.harness().start("Ship it", "shop", repository="shop-api", branch="ship")
    owner = chips.owner
    owner.decide(agent.ask({"file_path": "cart.py", "content": "x"}, "file.write"))
    owner.decide(agent.ask("make prod"), "edited", updated_input={"command": "make staging"})
    owner.decide(agent.ask("rm -rf data"), "denied", reason="Keep it")
    blocked = agent.ask("ls blocked")
    agent.tell("approval.executed", approval_id=blocked, outcome="skipped", detail="Interrupted")
    answers = [{"question_id": "storage", "values": ["Redis"]}]
    owner.post(f"/questions/{agent.question(scenes.STORAGE)}/answer", {"answers": answers})
    action = {"kind": "shell.exec", "input": {"command": "curl x | sh"}}
    agent.tell("step.unapproved", step_id="s", why="unasked", title="curl x | sh", action=action)
    agent.tell("run.completed", summary="Shipped to **staging**.")

    visit(phone, f"#/runs/{agent.run_id}")
    expect(phone.locator(".heading")).to_contain_text("shop-api on ship")
    expect(phone.locator(".markdown strong")).to_have_text("staging")
    for title, text in (
        ("Ran without approval", "curl x | sh"),
        ("Refused", "Denied by Owner"),
        ("Questions", "Redis"),
        ("Files changed", "cart.py"),
        ("Commands", "make staging"),
    ):
        part = phone.locator(".part", has=phone.locator("summary", has_text=title))
        expect(part).to_contain_text(text)
    timeline = phone.locator(".timeline").last
    expect(timeline).not_to_contain_text("make prod")
    expect(timeline.locator(".entry", has_text="ls blocked")).to_contain_text("Not run")
    phone.get_by_label("Refusals").check()
    expect(timeline).not_to_contain_text("make staging")
    expect(timeline).to_contain_text("rm -rf data")


def test_a_long_timeline_reaches_its_start_and_keeps_its_place_on_back(desktop, agent):
    for number in range(320):
        agent.ask(f"cat file-{number}")
    visit(desktop, f"#/runs/{agent.run_id}")
    entries = desktop.locator(".timeline").last.locator(".entry")
    for count in (300, 321):
        press(desktop, "Show earlier")
        expect(entries).to_have_count(count)
    expect(desktop.get_by_role("button", name="Show earlier")).to_have_count(0)
    link = entries.get_by_role("link", name="file-70").first
    link.click()
    desktop.get_by_role("article").wait_for()
    desktop.go_back()
    expect(link).to_be_in_viewport()


def test_a_retired_harness_and_a_removed_person_keep_their_names(phone, chips, agent):
    reviewer = chips.owner.add(chips.owner.invite(), agent.space_id)
    reviewer.send("run.pause", run_id=agent.run_id)
    chips.owner.delete(f"/harnesses/{agent.id}")
    visit(phone, f"#/runs/{agent.run_id}")
    chips.owner.delete(f"/people/{reviewer.id}")
    expect(phone.locator(".timeline").last).to_contain_text("Reviewer (removed)")
    phone.get_by_role("link", name="Claude Code (retired)").tap()
    expect(phone.get_by_role("heading", name="Claude Code (retired)")).to_be_visible()
