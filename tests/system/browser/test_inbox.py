from playwright.sync_api import expect

from chips.live.fanout import EVERYTHING
from tests.system.browser import stage

# Presses Approve in the very moment that the first card changes, as a finger already falling would.
PRESS_AT_ONCE = """() => {
    window.pressed = new Promise((resolve) => {
        const watcher = new MutationObserver(() => {
            const approve = document.querySelector(".card:first-child .answers .primary");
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
DOWNLOADS = """performance.getEntries().filter((each) => "encodedBodySize" in each)
    .map((each) => [each.name, each.encodedBodySize])"""


def largest_headers(responses):
    return max(each.request.sizes()["responseHeadersSize"] for each in list(responses))


def states(agent, *approval_ids):
    return [agent.get(f"/approvals/{each}")["resolution"] for each in approval_ids]


def test_arrivals_and_answers_move_no_other_card(desktop, chips, agent):
    first = agent.ask("touch first")
    agent.ask("touch second")
    cards = desktop.get_by_role("article")
    expect(cards).to_have_count(2)
    place = cards.nth(1).bounding_box()
    agent.ask("touch third")
    chips.owner.decide(first, "approved")
    expect(cards).to_contain_text(["Approved by you, on another device", "second", "third"])
    assert cards.nth(1).bounding_box() == place


def test_a_card_that_has_just_appeared_or_moved_takes_no_tap(phone, agent):
    phone.evaluate(PRESS_AT_ONCE)
    first = agent.ask("touch first")
    assert phone.evaluate("pressed") is None
    second = agent.ask("touch second")
    expect(phone.get_by_role("article")).to_have_count(2)
    assert states(agent, first, second) == [None, None]

    phone.evaluate(PRESS_AT_ONCE)
    phone.get_by_role("button", name="Approve").first.tap()
    assert phone.evaluate("pressed") is None
    assert states(agent, first, second) == ["approved", None]


def test_an_ask_made_while_the_phone_had_no_signal_is_there_when_it_returns(phone, agent):
    phone.context.set_offline(True)
    expect(phone.get_by_text("Offline.")).to_be_visible()
    agent.ask("git push")
    phone.context.set_offline(False)
    expect(phone.get_by_role("article")).to_contain_text("git push")
    expect(phone.get_by_text("Offline.")).to_have_count(0)


def test_waking_from_sleep_abandons_a_poll_that_died_silently(new_page, chips, agent):
    page, swallowed = new_page(service_workers="block"), []
    page.route("**/v1/events?*", lambda route: swallowed.append(route), times=1)
    stage.pair(page, chips)
    while not swallowed:
        page.wait_for_timeout(50)
    agent.ask("git push")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.get_by_role("article")).to_contain_text("git push")


def test_the_app_opens_while_the_server_is_down_and_recovers_by_itself(phone, chips, agent):
    approval_id = agent.ask("git push")
    phone.evaluate("navigator.serviceWorker.ready")
    chips.stop()
    expect(phone.get_by_text("Offline.")).to_be_visible()
    phone.reload()
    expect(phone.get_by_text("No connection")).to_be_visible()
    chips.start()
    phone.get_by_role("button", name="Approve").tap()
    assert agent.outcome(approval_id)["resolution"] == "approved"


def test_an_answer_whose_reply_is_lost_is_sent_again_and_lands_once(new_page, chips, agent):
    page = stage.pair(new_page(service_workers="block"), chips, origin=chips.url)

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/decision", lose_the_reply, times=1)
    agent.ask("git push")
    with page.expect_response("**/decision") as retried:
        page.get_by_role("button", name="Approve").tap()
    assert retried.value.json()["duplicate"] is True
    expect(page.get_by_text("Approved by you").first).to_be_visible()


def test_many_asks_are_dealt_twenty_at_a_time_oldest_first(phone, agent):
    for number in range(25):
        agent.ask(f"touch file-{number}")
    phone.get_by_role("button", name="5 more asks waiting", exact=True).tap()
    expect(phone.locator(".command")).to_have_text([f"touch file-{n}" for n in range(25)])
    assert phone.title() == "(25) Chips"


def test_keys_answer_only_the_card_that_was_chosen(desktop, agent):
    first, second = agent.ask("touch first"), agent.ask("touch second")
    expect(desktop.get_by_role("button", name="Approve").nth(1)).to_be_enabled()
    for key in "ajjd":
        desktop.keyboard.press(key)
    expect(desktop.get_by_label("Tell the agent why")).to_be_focused()
    desktop.keyboard.type("a bad idea\n")
    assert agent.outcome(second)["reason"] == "a bad idea"
    assert states(agent, first) == [None]
    expect(desktop.get_by_role("dialog")).to_have_count(0)
    for key in "ka":
        desktop.keyboard.press(key)
    assert agent.outcome(first)["resolution"] == "approved"
    for key in "gr":
        desktop.keyboard.press(key)
    expect(desktop.get_by_role("heading", name="Runs")).to_be_focused()


def test_the_first_card_takes_under_100_kb_and_nothing_from_elsewhere(new_page, chips, agent):
    """Counts all that is downloaded from an empty cache, pairing and HTTP/1.1 headers included."""
    agent.ask("git status && git push")
    page = new_page(service_workers="block")
    responses = []
    page.on("response", lambda response: responses.append(response))
    page.goto(f"{chips.url}/#pair={chips.code()}")
    page.get_by_role("button", name="Approve").wait_for()
    loaded = page.evaluate(DOWNLOADS)
    bodies = sum(size for _, size in loaded)
    total = bodies + len(loaded) * largest_headers(responses)
    print(f"{len(loaded)} requests, {bodies} bytes of bodies, at most {total} in all")
    assert total < 100_000
    assert all(url.startswith(f"{chips.url}/") for url, _ in loaded)


def test_a_card_stops_being_answerable_when_its_person_leaves_the_space(new_page, chips, agent):
    invited = chips.owner.post("/invites", {"name": "Reviewer", "role": "member"})
    membership = {"space_id": agent.space_id, "participant_id": invited["participant_id"]}
    page = stage.pair(new_page(), chips, invited["code"])
    chips.owner.send("membership.added", **membership)
    agent.ask("git push", approvers=["any"])
    expect(page.get_by_role("button", name="Approve")).to_be_visible()
    chips.until_parked(1, EVERYTHING)
    chips.owner.send("membership.removed", **membership)
    expect(page.get_by_role("article")).to_contain_text("No longer shared with you")
