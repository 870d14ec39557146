"""Against ntfy's own server, 2.16 or later, which must be on the PATH."""

import json
import socket
import subprocess
from contextlib import closing
from urllib.request import Request, urlopen

import pytest

from tests.support.servers import ThreadServer, until

TOKEN = "tk_" + "a" * 29


@pytest.fixture
def ntfy(tmp_path):
    """The host of a server that lets in only `TOKEN`."""
    with closing(socket.create_server(("127.0.0.1", 0))) as spare:
        address = spare.getsockname()
    host, config = f"{address[0]}:{address[1]}", tmp_path / "server.yml"
    password = subprocess.run(
        ["ntfy", "user", "hash"], input="pw\npw\n", text=True, capture_output=True, check=True
    ).stdout.split()[-1]
    settings = {
        "listen-http": host,
        "auth-file": str(tmp_path / "users.db"),
        "auth-default-access": "deny-all",
        "auth-users": [f"owner:{password}:admin"],
        "auth-tokens": [f"owner:{TOKEN}"],
    }
    config.write_text(json.dumps(settings))

    def is_listening():
        assert process.poll() is None
        with closing(socket.socket()) as probe:
            return probe.connect_ex(address) == 0

    with subprocess.Popen(["ntfy", "serve", "--config", config]) as process:
        try:
            until(is_listening)
            yield host
        finally:
            process.terminate()


def published(host):
    request = Request(f"http://{host}/asks/json?poll=1", None, {"Authorization": f"Bearer {TOKEN}"})
    with urlopen(request) as answer:
        return [json.loads(line) for line in answer]


def test_ntfy_refuses_a_missing_token_and_gets_the_ask_once_it_is_given(
    ntfy, database_url, tmp_path
):
    settings = {"public_url": "https://chips.example.com", "push_hosts": (ntfy,)}
    with ThreadServer(database_url, tmp_path / "home", **settings) as server:
        owner, route = server.owner, {"kind": "ntfy", "url": f"http://{ntfy}/asks"}
        route_id = owner.post("/push/routes", route)["id"]
        approval_id = owner.register("B\u00e4cker").ask(None, "touch private")["approval_id"]
        failure = until(lambda: owner.get("/push")["routes"][0]["last_delivery"])
        assert (failure["ok"], failure["status"]) == (False, 403)

        assert owner.post("/push/routes", route | {"token": TOKEN})["id"] == route_id
        [message] = until(lambda: published(ntfy))
        assert message["title"] == "B\u00e4cker needs approval"
        assert message["click"] == f"https://chips.example.com/#/approvals/{approval_id}"
        assert (message["priority"], message["sequence_id"]) == (4, approval_id)
        assert "actions" not in message
        assert "private" not in json.dumps(message)

        assert owner.post("/push/test", {"route_id": route_id})["deliveries"][0]["status"] == 200
        assert published(ntfy)[-1]["title"] == "Chips can reach you"

        owner.decide(approval_id)
        [taken] = until(lambda: [m for m in published(ntfy) if m["event"] == "message_delete"])
        assert taken["sequence_id"] == approval_id


def test_a_server_that_speaks_no_https_is_explained(ntfy, database_url, tmp_path):
    with ThreadServer(database_url, tmp_path / "home", push_hosts=(ntfy,)) as server:
        route_id = server.owner.post("/push/routes", {"kind": "ntfy", "url": f"{ntfy}/asks"})["id"]
        [delivery] = server.owner.post("/push/test", {"route_id": route_id})["deliveries"]
    assert delivery["detail"] == "The service does not speak HTTPS at this address."
