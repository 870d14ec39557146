"""Times the app's screens in Chromium, at a phone's size."""

from contextlib import contextmanager
from functools import partial

from tests.system.browser import scenes, stage

_SAMPLES = 3

# A screen takes the focus once it has its content. The frame after that shows it.
_OPEN = """async (hash) => {
    const began = performance.now(), left = document.querySelector("main .screen");
    const isDrawn = (screen) => screen !== left && screen.contains(document.activeElement);
    location.hash = hash;
    while (!isDrawn(document.querySelector("main .screen"))) {
        if (performance.now() - began > 10_000) return [null, null];
        await new Promise(requestAnimationFrame);
    }
    await new Promise(setTimeout);
    return [performance.now() - began, document.querySelector("main h1").textContent];
}"""
# A few asks are dealt as cards, and many as rows.
_FIRST_ASK = """async () => {
    while (!document.querySelector(".deck :is(article.card, .row-title)")) {
        if (performance.now() > 10_000) return null;
        await new Promise(requestAnimationFrame);
    }
    await new Promise(setTimeout);
    return performance.now();
}"""


@contextmanager
def phones():
    """Gives a function that pairs a browser with a workspace, and gives each screen's timer."""
    from playwright.sync_api import sync_playwright  # The other measures do without it.

    with sync_playwright() as playwright:
        yield partial(_timers, playwright.chromium.launch(**stage.chromium_options()))


def _timers(browser, errands):
    page = browser.new_context(**stage.PHONE).new_page()
    stage.pair(page, None, errands.code(), errands.server.url)
    busy = errands.owner.get("/runs", state="done", limit=1)["runs"][0]
    fragments = scenes.LIST_SCREENS | {
        "inbox": "#/",
        "a card": f"#/approvals/{errands.inbox[0]}",
        "a run": f"#/runs/{busy['run_id']}",
        "a space": f"#/spaces/{busy['space_id']}",
        "a harness": f"#/harnesses/{errands.harness.id}",
    }

    def show(fragment):
        ms, heading = page.evaluate(_OPEN, fragment)
        assert heading, f"{fragment} never took the focus: {page.inner_text('main')[:300]}"
        assert heading not in ("Not found", "Not loaded"), page.inner_text("main")
        return ms

    def come_from_elsewhere(fragment):
        for elsewhere in ("#/more", "#/people"):
            if elsewhere != fragment and not page.url.endswith(elsewhere):
                show(elsewhere)
        return show(fragment)

    def launch():
        page.goto("about:blank")
        page.goto(errands.server.url, wait_until="commit")
        ms = page.evaluate(_FIRST_ASK)
        assert ms, f"The inbox showed no ask: {page.inner_text('body')[:300]}"
        page.locator("main :focus").wait_for()
        return ms

    timers = {"launch, to the first ask": launch}
    timers |= {name: partial(come_from_elsewhere, each) for name, each in fragments.items()}
    return {
        name: lambda time=time: [time() for _ in range(_SAMPLES)] for name, time in timers.items()
    }
