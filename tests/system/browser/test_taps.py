"""A tap acts on what it was aimed at, or on nothing."""

import random
import time
from threading import Event

import pytest
from playwright.sync_api import expect

from tests.support.callers import in_background
from tests.system.browser import stage
from tests.system.browser.scenes import card_of, visit

# Closed cards leave after so many of the page's ticks, so faster ticks make more of them leave.
FAST_TICKS = "{ const real = setInterval; window.setInterval = (work, ms) => real(work, ms / 3); }"
# A busy machine can make a tap later than any hand would be. Such a tap is not made.
LATEST_SECONDS = 0.7
NO_ANCHORING = "document.documentElement.style.overflowAnchor = 'none'"
# Presses Approve in the very moment that its card appears, as a finger already falling would.
PRESS_AT_ONCE = """() => {
    window.pressed = new Promise((resolve) => {
        const watcher = new MutationObserver(() => {
            const approve = document.querySelector(".card .answers .primary");
            if (!approve) return;
            watcher.disconnect();
            approve.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
            approve.dispatchEvent(new PointerEvent("pointerup", { bubbles: true }));
            approve.dispatchEvent(new PointerEvent("click", { bubbles: true, detail: 1 }));
            resolve(approve.ariaBusy);
        });
        watcher.observe(document.querySelector(".cards"), { childList: true });
    });
}"""
# Scrolls to an open card, and gives its command and where its Approve then is.
LOOK = """([which, where]) => {
    const cards = [...document.querySelectorAll(".card:has(.answers)")].slice(0, 3);
    const card = cards[Math.floor(which * cards.length)];
    if (!card) return null;
    const room = innerHeight - 60 - card.offsetHeight;
    scrollBy(0, card.getBoundingClientRect().top - where * room);
    const { x, y, width, height } = card.querySelector(".primary").getBoundingClientRect();
    return [card.querySelector(".command").textContent, x + width / 2, y + height / 2];
}"""


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def pending(agent):
    return [each["approval_id"] for each in agent.get("/approvals", state="pending")["approvals"]]


def hurried(new_page, chips):
    page = new_page()
    page.add_init_script(FAST_TICKS)
    return stage.pair(page, chips)


def bustle(chips, agent, dice, asked, over):
    """Asks arrive, expire, and are answered elsewhere."""
    while not over.is_set():
        waiting = pending(agent)
        if len(waiting) < 4:
            command = f"make task-{len(asked)}"
            asked[command] = agent.ask(command, expires_in=dice.choice([3, 6, 600, 600]))
        elif dice.random() < 0.3:
            reason = "Not now. " * dice.choice([1, 60])
            chips.owner.decide(dice.choice(waiting), "denied", reason=reason)
        over.wait(dice.uniform(0.1, 0.7))


@pytest.mark.parametrize(("seed", "anchoring"), [(1, True), (2, False)])
def test_a_person_at_human_speed_decides_only_what_they_aimed_at(
    new_page, chips, agent, seed, anchoring
):
    page, dice, asked, over = hurried(new_page, chips), random.Random(seed), {}, Event()
    if not anchoring:
        page.evaluate(NO_ANCHORING)
    sent, landed = [], 0
    page.on("request", lambda each: each.url.endswith("/decision") and sent.append(each.url))
    world = in_background(bustle, chips, agent, random.Random(-seed), asked, over)
    deadline = time.monotonic() + 120
    try:
        while landed < 7:
            assert time.monotonic() < deadline, "Too few taps landed."
            if not (aim := page.evaluate(LOOK, [dice.random(), dice.random()])):
                page.wait_for_timeout(200)
                continue
            command, x, y = aim
            # The person reads, and then taps where the button was, without looking again.
            due = time.monotonic()
            for pause in (dice.choice([0.3, 0.7, 1.5, 2.5]), *dice.choice([[], [], [0.15], [0.7]])):
                due += pause
                page.wait_for_timeout(max(0, due - time.monotonic()) * 1000)
                if time.monotonic() < due + LATEST_SECONDS:
                    page.touchscreen.tap(x, y)
            # Only once the answer has gone is it known which tap each request came from.
            expect(page.locator("[aria-busy]")).to_have_count(0)
            assert {url.split("/")[-2] for url in sent} <= {asked[command]}
            landed += bool(sent)
            sent.clear()
    finally:
        over.set()
        world.result()


def test_an_open_card_in_view_keeps_its_place_whatever_closes_around_it(new_page, chips, agent):
    page = hurried(new_page, chips)
    asks = [agent.ask(f"make {task}") for task in ("lint", "test", "deploy-prod")]
    card_of(page, "make deploy-prod")
    approve = card_of(page, "make test").get_by_role("button", name="Approve")
    page.evaluate("scrollBy(0, -100)")
    place = centre(approve)
    chips.owner.decide(asks[0], "denied", reason="A long reason. " * 100)
    chips.owner.decide(asks[2])
    expect(page.get_by_role("article")).to_have_count(2)
    assert centre(approve) == place
    page.touchscreen.tap(*place)
    assert agent.outcome(asks[1])["resolution"] == "approved"
    expect(page.get_by_text("All clear")).to_be_visible()


def test_a_card_that_has_just_appeared_takes_no_tap(phone, agent):
    phone.evaluate(PRESS_AT_ONCE)
    approval_id = agent.ask("touch first")
    assert phone.evaluate("pressed") is None
    assert pending(agent) == [approval_id]


def test_approve_shows_an_action_that_has_not_been_on_screen_and_sends_nothing(phone, agent):
    for name in ("first", "second", "third", "fourth", "fifth"):
        agent.ask(f"touch {name}")
    expect(phone.get_by_role("article")).to_have_count(5)
    card = phone.get_by_role("article").nth(2)
    approve = card.get_by_role("button", name="Approve")
    expect(approve).to_be_enabled()
    approve.evaluate("(button) => button.scrollIntoView()")
    phone.touchscreen.tap(*centre(approve))
    expect(card.locator(".command")).to_be_in_viewport()
    expect(phone.get_by_text("Nothing was sent")).to_be_visible()
    assert len(pending(agent)) == 5
    approve.tap()
    expect(card).to_contain_text("Approved")


def test_a_double_tap_on_pause_leaves_the_run_paused(phone, agent):
    visit(phone, f"#/runs/{agent.run_id}")
    place = centre(phone.get_by_role("button", name="Pause"))
    phone.touchscreen.tap(*place)
    phone.wait_for_function("() => document.querySelector('.button-row .primary')")
    phone.touchscreen.tap(*place)
    phone.wait_for_timeout(1000)
    expect(phone.get_by_role("button", name="Resume")).to_be_enabled()
    assert agent.get(f"/runs/{agent.run_id}")["state"] == "paused"
