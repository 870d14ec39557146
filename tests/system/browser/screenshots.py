"""Makes docs/images: `python -m tests.system.browser.screenshots [FOLDER]`.

Given a folder, it puts every screen there instead: empty and full, light and dark, both sizes.
"""

import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from chips.server.cluster import private_cluster
from tests.system.browser import scenes, stage

IMAGES = Path(__file__).parents[3] / "docs/images"
LOOKS = {
    f"{size}-{scheme}": device | {"color_scheme": scheme}
    for size, device in (("phone", stage.PHONE), ("desktop", stage.DESKTOP))
    for scheme in ("light", "dark")
}
# By the image's name: the look and the screen.
FOR_THE_DOCS = {
    "inbox": ("phone-light", "inbox"),
    "diff": ("phone-dark", "edit"),
    "run": ("phone-light", "story"),
    "desktop": ("desktop-light", "inbox"),
}
EMPTY = ("", "runs", "spaces", "history", "harnesses", "policy", "spend", "people", "devices")


def for_the_docs(chips, browser):
    screens = scenes.busy_day(chips)
    for name, (look, screen) in FOR_THE_DOCS.items():
        page = stage.pair(browser.new_page(**LOOKS[look]), chips)
        scenes.visit(page, screens[screen])
        page.mouse.move(0, 0)
        page.screenshot(path=IMAGES / f"{name}.png")


def every_screen(chips, browser, folder):
    pages = {look: stage.pair(browser.new_page(**LOOKS[look]), chips) for look in LOOKS}

    def shoot(screens):
        for look, page in pages.items():
            for name, fragment in screens.items():
                scenes.visit(page, fragment)
                page.screenshot(path=folder / f"{look}-{name}.png", full_page=True)

    shoot({f"empty-{name or 'inbox'}": f"#/{name}" for name in EMPTY})
    shoot(scenes.busy_day(chips))


def main(folder=None):
    with ExitStack() as stack:
        enter = stack.enter_context
        scratch = Path(enter(TemporaryDirectory()))
        proxy = enter(stage.tls_proxy(scratch))
        chips = enter(stage.Chips(enter(private_cluster(scratch / "postgres")), scratch, proxy))
        chromium = enter(sync_playwright()).chromium
        browser = chromium.launch(**stage.chromium_options(proxy.trusted_key))
        if folder:
            every_screen(chips, browser, Path(folder))
        else:
            for_the_docs(chips, browser)


if __name__ == "__main__":
    main(*sys.argv[1:])
