"""Serves the web app: static files, compressed once, under a strict content security policy.

Assets live under a digest of them all, so a browser keeps them for good and never mixes two
versions. Only the page and the service worker, which name that digest, are checked at each visit.
"""

import gzip
import hashlib
import json
from functools import cache
from pathlib import Path

import segno
from attrs import frozen
from quart import Blueprint, Response, abort, request

from chips.core.refusals import TooLarge

STATIC = Path(__file__).with_name("static")
MAX_QR_BYTES = 300

_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webmanifest": "application/manifest+json",
}
_ENTRY_POINTS = ("index.html", "sw.js", "manifest.webmanifest")
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "manifest-src 'self'",
    "worker-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With these the browser itself refuses to turn a string into markup.
    "require-trusted-types-for 'script'",
    "trusted-types worker",
)
_HEADERS = {
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}

blueprint = Blueprint("app", __name__)


@frozen
class Bundle:
    version: str
    files: dict[str, bytes]


@cache
def _bundle() -> Bundle:
    files = {
        path.relative_to(STATIC).as_posix(): path.read_bytes()
        for path in sorted(STATIC.rglob("*"))
        if path.suffix in _TYPES
    }
    version = hashlib.sha256(repr(files).encode()).hexdigest()[:12]
    assets = json.dumps([name for name in files if name not in _ENTRY_POINTS]).encode()
    for name in _ENTRY_POINTS:
        stamped = files[name].replace(b"__VERSION__", version.encode())
        files[name] = stamped.replace(b'["__ASSETS__"]', assets)
    return Bundle(version, files)


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(_bundle().files[name], mtime=0)


def _serve(name: str, cache_control: str = "no-cache") -> Response:
    bundle = _bundle()
    headers = {"Cache-Control": cache_control, "Vary": "Accept-Encoding"}
    body = bundle.files[name]
    if request.if_none_match.contains_weak(bundle.version):
        response = Response(b"", status=304, headers=headers)
    else:
        if request.accept_encodings["gzip"] and not name.endswith(".png"):
            body, headers["Content-Encoding"] = _compressed(name), "gzip"
        response = Response(body, headers=headers, content_type=_TYPES[Path(name).suffix])
    response.set_etag(bundle.version, weak=True)
    return response


@blueprint.after_request
async def protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


@blueprint.get("/")
async def page() -> Response:
    return _serve("index.html")


@blueprint.get("/sw.js")
async def service_worker() -> Response:
    return _serve("sw.js")


@blueprint.get("/manifest.webmanifest")
async def manifest() -> Response:
    return _serve("manifest.webmanifest")


@blueprint.get("/app/<version>/<path:name>")
async def asset(version: str, name: str) -> Response:
    if version != _bundle().version or name not in _bundle().files:
        abort(404)
    return _serve(name, "public, max-age=31536000, immutable")


@blueprint.post("/app/qr")
async def qr_code() -> Response:
    """Draws the body as rows of 0 and 1. A POST, so that no proxy logs a pairing code."""
    if not 0 < (request.content_length or 0) <= MAX_QR_BYTES:
        raise TooLarge(f"A QR code takes 1 to {MAX_QR_BYTES} bytes, with a Content-Length.")
    # Choosing among the masks costs eight times as much, and anyone may call this.
    symbol = segno.make_qr(await request.get_data(), mask=2)
    rows = "\n".join("".join(map(str, row)) for row in symbol.matrix)
    return Response(rows, headers={"Cache-Control": "no-store"}, mimetype="text/plain")
