"""Hosts and HTTP requests, from the URLs that name them."""

import re
from urllib.parse import unquote_plus

from chips.core.policy.names import alarm_in
from chips.core.policy.queries import plainly_changes
from chips.core.policy.steps import Request

# No `@`, backslash or unknown piece may stand in the host, where parsers could disagree.
_URL = re.compile(
    r"(?:https?://)?([a-z0-9][a-z0-9.-]{0,252}|\[[0-9a-f:]+\])(?::[0-9\x03]+)?(?:(/[^?#]*)|(?=[?#]|$))",
    re.IGNORECASE,
)
_NAMED_HOST = re.compile(r"(?:://(?:[^/@\s]*+@)?|^[\w.-]++@)([\w.-]++)")
_LOOPBACK = re.compile(r"localhost|127(?:\.[0-9]{1,3}){3}|0\.0\.0\.0|\[::1\]")
_CLIMBS = re.compile(r"/(?:\.|%2e){2}(?:/|$)|[\\{\[]", re.IGNORECASE)
_QUERY_VALUE = re.compile(r"=([^&]+)")
READING_METHODS = ("GET", "HEAD")


def request_to(method: str, url: str) -> Request | None:
    """None unless it is certain where the URL leads, and its query names no deletion."""
    found = _URL.match(url)
    if not found or _CLIMBS.search(found[2] or ""):
        return None
    query = url[found.end() : found.end() + 2000]
    if query and any(map(_says_destroy, _QUERY_VALUE.findall(unquote_plus(query)))):
        return None
    return Request(method.upper(), found[1].lower().rstrip("."), (found[2] or "").rstrip("/"))


def _says_destroy(value: str) -> bool:
    alarm = alarm_in(value) if value.isalpha() else None
    return plainly_changes(value) or (alarm is not None and alarm[0] == "destructive")


def hosts_in(text: str) -> list[str]:
    """Those in URLs, and in `user@host`."""
    if "://" not in text and "@" not in text:
        return []
    return [host.lower().rstrip(".") for host in _NAMED_HOST.findall(text[:8192])[:20]]


def is_loopback(host: str) -> bool:
    return bool(_LOOPBACK.fullmatch(host))


def looks_at_this_machine(request: Request) -> bool:
    return (
        request.method in READING_METHODS
        and is_loopback(request.host)
        and not alarm_in(request.path.rpartition("/")[2])
    )
