import gzip
import json
import re
from urllib.parse import urljoin

import pytest
import segno
from quart_trio import QuartTrio

from chips.app.pages import STATIC, blueprint
from chips.core.refusals import Refusal


@pytest.fixture
def site():
    app = QuartTrio(__name__)
    app.register_blueprint(blueprint)
    app.register_error_handler(Refusal, lambda refusal: (refusal.message, refusal.status))
    return app.test_client()


async def text_at(site, path):
    response = await site.get(path)
    assert response.status_code == 200, path
    return await response.get_data(as_text=True)


async def asset_root(site):
    return re.search(r"/app/\w+/", await text_at(site, "/"))[0]


@pytest.mark.parametrize("path", ["/", "/sw.js"])
async def test_pages_allow_no_framing_no_inline_script_and_no_other_origin(site, path):
    headers = (await site.get(path)).headers
    policy = dict(each.split(" ", 1) for each in headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert {value for name, value in policy.items() if name.endswith("-src")} == {
        "'none'",
        "'self'",
    }
    assert policy["require-trusted-types-for"] == "'script'"
    assert headers["X-Content-Type-Options"] == "nosniff"


async def test_text_is_compressed_only_for_those_who_accept_it(site):
    packed = await site.get("/", headers={"Accept-Encoding": "br, gzip"})
    assert packed.headers["Content-Encoding"] == "gzip"
    assert gzip.decompress(await packed.get_data()).decode() == await text_at(site, "/")
    refused = await site.get("/", headers={"Accept-Encoding": "gzip;q=0"})
    assert "Content-Encoding" not in refused.headers


async def test_the_page_is_checked_at_each_visit_and_assets_are_kept(site):
    page = await site.get("/")
    assert page.headers["Cache-Control"] == "no-cache"
    again = await site.get("/", headers={"If-None-Match": page.headers["ETag"]})
    assert (again.status_code, await again.get_data()) == (304, b"")
    script = await site.get(f"{await asset_root(site)}js/main.js")
    assert "immutable" in script.headers["Cache-Control"]


async def test_only_this_versions_own_files_are_served(site):
    root = await asset_root(site)
    for path in ("/app/0/js/main.js", f"{root}js/absent.js", f"{root}../pages.py"):
        assert (await site.get(path)).status_code == 404


async def test_everything_that_the_app_refers_to_is_served(site):
    root = await asset_root(site)
    worker = await text_at(site, "/sw.js")
    assets = json.loads(re.search(r"ASSETS = (\[.*\])", worker)[1])
    assert len(assets) == sum(path.is_file() for path in STATIC.glob("*/**/*"))
    scripts = [root + name for name in assets if name.endswith(".js")]
    named = set()
    for path in ("/", "/sw.js", "/manifest.webmanifest", *scripts):
        links = re.findall(r'"([./][\w./-]+\.(?:js|css|png|svg))"', await text_at(site, path))
        named |= {urljoin(path, link) for link in links}
    assert named - {root + name for name in assets} == {"/sw.js"}


async def test_a_link_is_drawn_as_a_qr_code_and_a_long_one_is_refused(site):
    link = b"https://chips.example.com/#pair=7K3M-Q9XD-2B4F"
    response = await site.post("/app/qr", data=link, headers={"Content-Length": len(link)})
    rows = (await response.get_data(as_text=True)).split()
    assert [bytes(map(int, row)) for row in rows] == list(segno.make_qr(link, mask=2).matrix)
    response = await site.post("/app/qr", data=b"x" * 301, headers={"Content-Length": 301})
    assert response.status_code == 413
