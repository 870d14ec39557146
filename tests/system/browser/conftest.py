import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.push.receivers import PushService
from tests.system.browser import stage

AXE = "axe-core@4.14.1"

expect.set_options(timeout=15_000)


@pytest.fixture(scope="package")
def proxy(tmp_path_factory):
    with stage.tls_proxy(tmp_path_factory.mktemp("proxy")) as started:
        yield started


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="package")
def browser(playwright, proxy):
    return playwright.chromium.launch(**stage.chromium_options(proxy.trusted_key))


@pytest.fixture(scope="package")
def axe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("axe")
    command = [stage.program("npm"), "install", "--no-save", "--prefix", folder, AXE]
    subprocess.run(command, check=True, capture_output=True)
    return (folder / "node_modules/axe-core/axe.min.js").read_text()


@pytest.fixture
def push_service():
    with PushService() as started:
        yield started


@pytest.fixture
def chips(database_url, proxy, push_service, tmp_path):
    with stage.Chips(database_url, tmp_path / "home", proxy, push_service.host) as started:
        yield started


@pytest.fixture
def new_page(browser, chips):
    """Opens a page in a browser of its own. A script error or a breach of policy fails the test."""
    contexts, faults = [], []

    def note_breach(message):
        if "Content Security Policy" in message.text or "Trusted" in message.text:
            faults.append(message.text)

    def open_page(device=stage.PHONE, **options):
        contexts.append(browser.new_context(**device | options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.on("console", note_breach)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def phone(new_page, chips):
    return stage.pair(new_page(), chips)


@pytest.fixture
def desktop(new_page, chips):
    return stage.pair(new_page(stage.DESKTOP), chips)


@pytest.fixture
def agent(chips):
    return chips.harness().start("Fix the checkout", "storefront")
