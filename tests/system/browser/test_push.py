"""From the server's encrypted push to the service worker's notification, and back.

A browser subscribes only with its maker's push service, so here `subscribe` hands out an endpoint
on loopback. What arrives there is decrypted and given to the real worker over DevTools.
"""

import json

import pytest
from playwright.sync_api import expect

from tests.push.receivers import Browser, Receiver
from tests.support.servers import until
from tests.system.browser.scenes import visit

SUBSCRIBE = """PushManager.prototype.getSubscription = async () => null;
PushManager.prototype.subscribe = async () => ({ toJSON: () => (%s) });"""
SHOWN = """async () => (await registration.getNotifications())
    .map(({ title, body, actions }) => ({ title, body, buttons: actions.map((a) => a.title) }))"""
# The tray is listed only once the worker is done, so that listing never races with showing.
WATCH_SHOWING = """() => {
    self.hasShown = false;
    registration.showNotification = async (...options) => {
        await ServiceWorkerRegistration.prototype.showNotification.apply(registration, options);
        self.hasShown = true;
    };
}"""
# The browser lets only its own events extend the worker's life, so this one awaits the work itself.
PRESS = """async (title) => {
    const [notification] = await registration.getNotifications();
    const action = notification.actions.find((each) => each.title === title)?.action ?? "";
    const event = new NotificationEvent("notificationclick", { notification, action });
    const work = new Promise((resolve) => { event.waitUntil = resolve; });
    dispatchEvent(event);
    await work.catch((error) => { if (error.name !== "InvalidAccessError") throw error; });
}"""


@pytest.fixture
def receiver(push_service):
    return Browser(push_service)


class Subscriber:
    """A phone that pairs and turns notifications on."""

    def __init__(self, page, chips, receiver):
        self.page, self.receiver, self.origin = page, receiver, chips.public_url
        page.context.grant_permissions(["notifications"])
        page.add_init_script(SUBSCRIBE % json.dumps(receiver.subscription))
        page.goto(f"{chips.public_url}/#pair={chips.code()}")
        page.get_by_role("button", name="Turn on notifications").tap()
        page.get_by_role("button", name="Open the inbox").tap()
        page.get_by_role("heading", name="Inbox").wait_for()
        [self.worker] = page.context.service_workers
        self.devtools = page.context.new_cdp_session(page)
        self.registrations, self.received = [], 0
        self.devtools.on(
            "ServiceWorker.workerRegistrationUpdated",
            lambda update: self.registrations.extend(update["registrations"]),
        )
        self.devtools.send("ServiceWorker.enable")
        self.test_notification = self.receive()

    def shown(self):
        return self.worker.evaluate(SHOWN)

    def receive(self):
        """Delivers the next push to an empty tray, and gives the notification that it shows."""
        self.worker.evaluate(
            "registration.getNotifications().then((all) => all.map((n) => n.close()))"
        )
        until(lambda: not self.shown() and self.registrations)
        target = {"origin": self.origin, "registrationId": self.registrations[0]["registrationId"]}
        self.received += 1
        push = {"data": json.dumps(self.receiver.wait_for(self.received))}
        self.worker.evaluate(WATCH_SHOWING)
        self.devtools.send("ServiceWorker.deliverPushMessage", target | push)
        until(lambda: self.worker.evaluate("self.hasShown"))
        [notification] = until(self.shown)
        return notification

    def press(self, button):
        self.worker.evaluate(PRESS, button)


@pytest.fixture
def subscriber(new_page, chips, receiver):
    return Subscriber(new_page(), chips, receiver)


def test_pairing_ends_with_a_test_push(subscriber):
    assert subscriber.test_notification["title"] == "Chips can reach you"
    assert subscriber.test_notification["buttons"] == []


def test_the_worker_shows_a_push_and_decides_from_it_with_the_app_closed(subscriber, agent):
    subscriber.page.goto("about:blank")
    for button, resolution in (("Approve", "approved"), ("Deny", "denied")):
        approval_id = agent.ask(f"git push origin {resolution}")
        notification = subscriber.receive()
        assert f"git push origin {resolution}" in notification["body"]
        assert notification["buttons"] == ["Approve", "Deny"]
        subscriber.press(button)
        outcome = agent.outcome(approval_id)
        assert (outcome["resolution"], outcome["decided_by"]) == (resolution, "person")


def test_an_action_that_does_not_fit_has_no_buttons_and_leads_to_its_card(subscriber, agent):
    approval_id = agent.ask(f"touch {'a' * 2000}; rm -rf ~")
    assert subscriber.receive()["buttons"] == []
    subscriber.press(None)
    subscriber.page.wait_for_url(f"**/#/approvals/{approval_id}")
    expect(subscriber.page.get_by_role("article")).to_contain_text("rm -rf ~")


def test_a_late_press_says_who_was_first(subscriber, chips, agent):
    subscriber.page.goto("about:blank")
    approval_id = agent.ask("git push")
    subscriber.receive()
    chips.owner.decide(approval_id, "denied")
    subscriber.press("Approve")
    until(lambda: any("Owner" in each["body"] for each in subscriber.shown()))
    assert agent.outcome(approval_id)["resolution"] == "denied"


def test_the_app_clears_the_notification_of_an_ask_that_is_over(subscriber, chips, agent):
    approval_id = agent.ask("git push")
    subscriber.receive()
    chips.owner.decide(approval_id, "approved")
    until(lambda: subscriber.shown() == [])


def test_devices_shows_the_last_delivery_and_why_it_failed_as_it_happens(
    subscriber, chips, receiver
):
    page = subscriber.page
    visit(page, "#/devices")
    expect(page.get_by_text("Last sent just now")).to_be_visible()
    receiver.status = 500
    [route] = chips.owner.get("/push")["routes"]
    chips.owner.post("/push/test", {"route_id": route["id"]})
    expect(page.locator(".failure")).to_contain_text("500")


@pytest.mark.parametrize("kind", ["ntfy", "Webhook"])
def test_another_route_is_added_tested_and_removed(phone, push_service, kind):
    receiver = Receiver(push_service)
    visit(phone, "#/devices")
    phone.get_by_role("button", name="Add").tap()
    phone.get_by_role("radio", name=kind).check()
    phone.get_by_label("Address").fill(receiver.url)
    phone.get_by_role("dialog").get_by_role("button", name="Add").tap()
    phone.get_by_role("button", name="Test").tap()
    expect(phone.get_by_text("Last sent just now")).to_be_visible()
    assert ("topic" if kind == "ntfy" else "text") in receiver.wait_for()
    phone.get_by_role("button", name="Remove").tap()
    phone.get_by_role("dialog").get_by_role("button", name="Remove").tap()
    expect(phone.get_by_role("button", name="Test")).to_have_count(0)
