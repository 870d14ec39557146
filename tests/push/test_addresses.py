"""The allow-list, as a pure function. Nothing here opens a connection."""

import pytest

from chips.core.refusals import Forbidden, InvalidEvent
from chips.push.addresses import read_address, require_allowed

NAMED = ("ntfy.example.com", "Chat.Example.com:8065", "https://secure.example.com/")


def check(kind, url, role):
    require_allowed(kind, read_address(kind, url), role, NAMED)


@pytest.mark.parametrize(
    ("kind", "url", "role"),
    [
        ("webpush", "https://fcm.googleapis.com/fcm/send/a:b", "guest"),
        ("webpush", "https://web.push.apple.com/a", "guest"),
        ("webpush", "https://updates.push.services.mozilla.com/wpush/v2/a", "guest"),
        ("webpush", "https://wns2-by3p.notify.windows.com/w/?token=a%2b", "guest"),
        ("ntfy", "ntfy.sh/topic", "guest"),
        ("ntfy", "http://ntfy.example.com/topic", "guest"),
        ("ntfy", "secure.example.com/topic", "member"),
        ("webhook", "https://hooks.slack.com:443/services/a", "member"),
        ("webhook", "http://chat.example.com:8065/hooks/a", "admin"),
    ],
)
def test_known_services_and_named_hosts_are_allowed(kind, url, role):
    check(kind, url, role)


@pytest.mark.parametrize(
    ("kind", "url", "role"),
    [
        ("webpush", "http://fcm.googleapis.com/a", "owner"),
        ("webpush", "https://fcm.googleapis.com:8443/a", "owner"),
        ("webpush", "https://fcm.googleapis.com.example.com/a", "owner"),
        ("webpush", "https://notpush.apple.com/a", "owner"),
        ("webpush", "https://example.com/web.push.apple.com", "owner"),
        ("webpush", "https://ntfy.example.com/a", "member"),
        ("webhook", "https://ntfy.sh/topic", "owner"),
        ("webhook", "https://hooks.slack.com/services/a", "guest"),
        ("webhook", "http://chat.example.com:8065/hooks/a", "member"),
        ("webhook", "https://chat.example.com/hooks/a", "owner"),
        ("ntfy", "https://ntfy.example.com:8443/topic", "owner"),
        ("ntfy", "http://secure.example.com/topic", "owner"),
        ("ntfy", "http://localhost/topic", "owner"),
        ("ntfy", "http://[::1]/topic", "owner"),
    ],
)
def test_everything_else_is_forbidden(kind, url, role):
    with pytest.raises(Forbidden):
        check(kind, url, role)


@pytest.mark.parametrize(
    "url",
    [
        "https://ntfy.sh@example.com/secret",
        "https://example.com\\.ntfy.sh/secret",
        "https://example.com#.ntfy.sh/secret",
        "https://ntfy.\u017fh/secret",
        "https://ntfy.sh:99999/secret",
        "https://ntfy.sh/secret\r\nHost: a",
        "https://ntfy.sh/v1/secret",
        "https://ntfy.sh/",
        "ftp://ntfy.sh/secret",
    ],
)
def test_an_unclear_address_is_refused_without_being_repeated(url):
    with pytest.raises(InvalidEvent) as refusal:
        read_address("ntfy", url)
    assert "secret" not in refusal.value.message
