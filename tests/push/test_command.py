"""`chips notify`."""

import json
import re
from collections import defaultdict

import pytest
from click.testing import CliRunner

from chips.cli.main import Commands
from chips.local.logins import Login, private_half, use_login
from tests.push.receivers import Receiver
from tests.support.servers import ThreadServer


@pytest.fixture
def server(database_url, service, tmp_path):
    """The command signs with the true time, so this server's clock is never moved."""
    with ThreadServer(database_url, tmp_path / "home", push_hosts=(service.host,)) as running:
        yield running


@pytest.fixture
def notify(server, person, tmp_path, monkeypatch):
    monkeypatch.setenv("CHIPS_HOME", str(tmp_path))
    use_login(Login(server.url, person.device_id, private_half(person.key)))
    return lambda *words, **options: CliRunner().invoke(Commands(), ["notify", *words], **options)


def test_a_route_is_added_tested_listed_and_removed(service, notify):
    assert "You have no routes" in notify("test").stderr
    chat = Receiver(service)
    added = notify("add", "webhook", "--label", "Team", input=f"{chat.url}\n")
    assert (added.exit_code, len(chat.requests)) == (0, 1)
    assert re.search(r"webhook +Team +Reviewer +Accepted", notify().stdout)

    chat.status = 500
    tested = notify("test")
    assert tested.exit_code == 1
    assert "Team: The service answered 500" in tested.stderr
    assert re.search(r"Failed .* ago\. The service answered 500", notify().stdout)
    assert notify("remove", "team").stdout == "Removed Team.\n"
    assert json.loads(notify("--json").stdout) == []


def test_an_ntfy_server_with_no_topic_gets_one_made_up(service, notify, monkeypatch):
    anywhere = Receiver(service)
    monkeypatch.setattr(service, "receivers", defaultdict(lambda: anywhere))
    added = notify("add", "ntfy", f"http://{service.host}/", env={"CHIPS_NOTIFY_TOKEN": "tk_1"})
    topic = anywhere.wait_for()["topic"]
    assert re.fullmatch("chips-[0-9a-f]{24}", topic)
    assert f"http://{service.host}/{topic}\n" in added.stdout
    assert anywhere.requests[0].headers["Authorization"] == "Bearer tk_1"
