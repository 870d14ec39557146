import json

import pytest
from playwright.sync_api import expect

from tests.support.servers import ProcessServer, until
from tests.system.browser import stage

IPHONE = stage.PHONE | {
    "user_agent": "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Safari/604.1"
}


def device_names(chips):
    return [device["name"] for device in chips.owner.get("/devices")["devices"]]


def test_a_link_pairs_with_a_key_that_cannot_be_exported(phone, chips):
    assert "Chrome on Android" in device_names(chips)
    assert "pair=" not in phone.url
    refusal = phone.evaluate("""async () => {
        const main = document.querySelector("script").src;
        const { key } = await (await import(new URL("device.js", main))).loadDevice();
        return crypto.subtle.exportKey("pkcs8", key).catch((error) => error.name);
    }""")
    assert refusal == "InvalidAccessError"


@pytest.fixture
def apart(postgres, tmp_path):
    """A real `chips up` with no proxy and no public address."""
    with ProcessServer(tmp_path / "apart", postgres.new_database()) as server:
        yield server


def link_from(server):
    return json.loads(server.command("pair", "--json").stdout)["url"]


def test_the_link_from_chips_up_opens_the_inbox_and_never_pairs_twice(new_page, apart):
    page = new_page(stage.DESKTOP)
    page.goto(link_from(apart))
    expect(page.get_by_text("chips connect claude-code")).to_be_visible()
    paired = device_names(apart)
    page.goto(link_from(apart))
    expect(page.get_by_text("already paired")).to_be_visible()
    assert device_names(apart) == paired


def test_a_wrong_code_says_so_and_a_sloppily_typed_one_pairs(new_page, chips):
    page = new_page()
    page.goto(chips.public_url)
    page.get_by_label("Pairing code").fill("AAAA-AAAA-AAAA")
    page.get_by_role("button", name="Pair").tap()
    expect(page.get_by_role("alert")).to_contain_text("code")
    page.get_by_label("Pairing code").fill(f" {chips.code().lower().replace('-', ' ')} ")
    page.get_by_label("Name of this device").fill("Work phone")
    page.get_by_role("button", name="Pair").tap()
    expect(page.get_by_role("button", name="Turn on notifications")).to_be_visible()
    assert "Work phone" in device_names(chips)


def test_a_failed_pairing_in_a_stale_tab_leaves_the_working_key(new_page, chips):
    stale = new_page()
    stale.goto(chips.public_url)
    stale.get_by_label("Pairing code").fill("AAAA-AAAA-AAAA")
    stage.pair(stale.context.new_page(), chips)
    stale.get_by_role("button", name="Pair").tap()
    expect(stale.get_by_role("alert")).to_contain_text("code")
    stale.reload()
    expect(stale.get_by_role("heading", name="Inbox")).to_be_visible()


def test_a_link_that_opens_outside_the_installed_app_says_where_to_go(new_page, chips, agent):
    safari = new_page(IPHONE)
    safari.add_init_script("navigator.storage.persist = () => { window.askedToPersist = true; }")
    safari.goto(f"{chips.public_url}/#/approvals/{agent.ask('git push')}")
    expect(safari.get_by_role("heading")).to_have_text("Open the Chips app")
    safari.get_by_role("button", name="Pair this browser too").tap()
    safari.get_by_label("Pairing code").fill(chips.code())
    safari.get_by_role("button", name="Pair").tap()
    safari.get_by_role("button", name="Not now").tap()
    expect(safari.get_by_role("article")).to_contain_text("git push")
    until(lambda: safari.evaluate("window.askedToPersist"))


def test_safari_on_an_iphone_leaves_the_code_for_the_installed_app(new_page, chips):
    code = chips.code()
    safari = new_page(IPHONE)
    safari.goto(f"{chips.public_url}/#pair={code}")
    expect(safari.get_by_text("Add to Home Screen")).to_be_visible()
    expect(safari.get_by_text(code)).to_be_visible()

    installed = new_page(IPHONE)
    installed.add_init_script("navigator.standalone = true")
    installed.goto(chips.public_url)
    installed.get_by_label("Pairing code").fill(code)
    installed.get_by_role("button", name="Pair").tap()
    expect(installed.get_by_role("heading", name="Paired")).to_be_visible()
    assert "iPhone" in device_names(chips)


def test_plain_http_explains_the_cause_and_the_fix(new_page, chips):
    page = new_page()
    page.goto(f"http://{stage.HOST}:{chips.port}/#pair={chips.code()}")
    expect(page.get_by_role("heading")).to_have_text("Chips needs HTTPS here")
    expect(page.get_by_text(f"tailscale serve --bg {chips.port}")).to_be_visible()


def test_a_phone_whose_clock_is_an_hour_fast_works_and_counts_down_truly(new_page, chips, agent):
    page = new_page()
    page.add_init_script("{ const real = Date.now; Date.now = () => real() + 3_600_000; }")
    stage.pair(page, chips)
    approval_id = agent.ask("git push", expires_in=590)
    expect(page.get_by_role("timer")).to_contain_text("9m")
    page.get_by_role("button", name="Approve").tap()
    assert agent.outcome(approval_id)["resolution"] == "approved"


def test_a_revoked_device_drops_what_it_showed_and_can_pair_again(phone, chips, agent):
    agent.ask("git push")
    expect(phone.get_by_role("article")).to_be_visible()
    devices = chips.owner.get("/devices")["devices"]
    [mine] = [each["id"] for each in devices if each["name"] == "Chrome on Android"]
    chips.owner.delete(f"/devices/{mine}")
    expect(phone.get_by_text("This device is no longer paired.")).to_be_visible()
    expect(phone.get_by_role("article")).to_have_count(0)
    stage.pair(phone, chips)
    expect(phone.get_by_role("article")).to_be_visible()


def test_a_qr_is_shown_only_for_an_address_that_a_phone_can_open(desktop, new_page, apart):
    def code_sheet(page):
        page.get_by_role("link", name="Devices", exact=True).click()
        page.get_by_role("button", name="Pair", exact=True).click()
        expect(page.get_by_text("It works once")).to_be_visible()
        return page.get_by_role("dialog")

    expect(code_sheet(desktop).get_by_role("img", name="QR code")).to_be_visible()
    local = new_page(stage.DESKTOP)
    local.goto(link_from(apart))
    on_loopback = code_sheet(local)
    expect(on_loopback).to_contain_text("tailscale serve")
    expect(on_loopback.get_by_role("img", name="QR code")).to_have_count(0)


def test_chromium_finds_the_app_installable(phone):
    session = phone.context.new_cdp_session(phone)
    assert session.send("Page.getAppManifest")["errors"] == []
    errors = session.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert {each["errorId"] for each in errors} <= {"in-incognito"}


def test_the_test_approval_shows_the_whole_loop_and_leaves_nothing_behind(phone, chips):
    def present():
        spaces = chips.owner.get("/spaces")["spaces"]
        return spaces, [each["id"] for each in chips.owner.get("/participants")["participants"]]

    chips.harness("Test agent")
    before = present()
    phone.get_by_text("All clear").wait_for()
    phone.get_by_role("button", name="Send a test approval").tap()
    phone.get_by_role("button", name="Approve").tap()
    expect(phone.get_by_text("woke up and heard “approved”")).to_be_visible()
    until(lambda: present() == before)
    expect(phone.get_by_text("All clear")).to_be_visible()
