from playwright.sync_api import expect

from chips.live.fanout import EVERYTHING
from tests.system.browser import stage
from tests.system.browser.scenes import card_of, press, visit

DOWNLOADS = """performance.getEntries().filter((each) => "encodedBodySize" in each)
    .map((each) => [each.name, each.encodedBodySize])"""


def largest_headers(responses):
    return max(each.request.sizes()["responseHeadersSize"] for each in list(responses))


def states(agent, *approval_ids):
    return [agent.get(f"/approvals/{each}")["resolution"] for each in approval_ids]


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
    expect(page.get_by_text("Approved by Owner").first).to_be_visible()


def test_an_ask_whose_read_fails_is_never_all_clear_and_is_read_again(new_page, chips, agent):
    approval_id = agent.ask(f"touch {'a' * 20_000}")
    page = new_page(service_workers="block")
    page.route(f"**/v1/approvals/{approval_id}", lambda route: route.abort())
    stage.pair(page, chips)
    expect(page.get_by_role("alert")).to_contain_text("1 waiting ask did not load")
    expect(page.get_by_text("All clear")).to_be_hidden()
    page.unroute_all()
    expect(page.get_by_role("article")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_thirty_asks_are_rows_by_run_with_the_most_urgent_in_sight(phone, chips, agent):
    visit(phone, "#/more")
    other = chips.harness("Codex").start("Upgrade the runner", "billing")
    for number in range(29):
        (agent, other)[number % 2].ask(f"touch file-{number}")
    urgent = other.ask("touch urgent", expires_in=100)
    expect(phone).to_have_title("(30) Chips")
    visit(phone, "#/")
    expect(phone.locator(".group h2")).to_contain_text(["billing · Upgrade", "storefront · Fix"])
    expect(phone.get_by_role("button", name="touch urgent")).to_be_in_viewport()
    assert phone.evaluate("document.body.scrollHeight") < 2000

    press(phone, "touch file-1")
    press(phone.get_by_role("article").filter(has_text="touch file-1"), "Approve")
    expect(phone.locator(".group").get_by_role("img", name="Approved")).to_be_visible()

    press(phone, "Show cards")
    expect(phone.get_by_role("button", name="9 more asks waiting")).to_be_attached()
    phone.get_by_role("button", name="Expires in").tap()
    press(phone.get_by_role("dialog"), "Approve")
    assert other.outcome(urgent)["resolution"] == "approved"


def test_the_keyboard_keeps_its_place_when_an_answered_card_leaves(desktop, chips, agent):
    asks = [agent.ask(f"touch {name}") for name in ("first", "second")]
    card_of(desktop, "touch second")
    for key in "jja":
        desktop.keyboard.press(key)
    expect(desktop.get_by_role("article")).to_have_count(1)
    asks.append(agent.ask("touch third"))
    card_of(desktop, "touch third")
    for key in "aja":
        desktop.keyboard.press(key)
    agent.outcome(asks[2])
    assert states(agent, *asks) == [None, "approved", "approved"]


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
