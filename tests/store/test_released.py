"""What a release stored opens, whole, in this one. `released/make.py` makes the fixtures."""

import base64
import gzip
import json
import re
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from chips.core.wire import loads
from tests.cli.terminals import Terminal
from tests.support.callers import Harness, Person
from tests.support.dumps import everything_as_text
from tests.support.servers import ProcessServer, ThreadServer

RELEASES = sorted((Path(__file__).parent / "released").glob("schema-*"))
TOKEN = "ghp_" + "a1B2" * 9
MAY_DIFFER = {"head_seq", "last_delivery"}
ONCE_ESCAPED = r"\U0001fa77"  # In one-line forms, by Python 3.11, which does not know it.

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@pytest.fixture
def facts(release):
    return loads(gzip.decompress((release / "served.json.gz").read_bytes()))


@pytest.fixture
def restored(release, facts, database_url, tmp_path):
    """Its clock is set to when the backup was made, so that the same asks are open."""
    Terminal(tmp_path)("restore", release / "workspace.backup", "--database-url", database_url)
    server = ThreadServer(database_url, tmp_path / "home")
    server.clock_ahead = (
        datetime.fromisoformat(facts["made_at"]) - datetime.now(UTC)
    ).total_seconds()
    with server:
        yield server


def people_at(server, facts):
    for each in facts["people"]:
        key = Ed25519PrivateKey.from_private_bytes(base64.b64decode(each["key"]))
        yield Person(server, each["id"], each["device_id"], key)


def lost(then, now, path):
    """Where what is served now lacks something that was served then."""
    if isinstance(then, dict) and isinstance(now, dict):
        rewritten = {"headline"} if then.get("resolution") == "edited" else set()
        for name in then.keys() - MAY_DIFFER - rewritten:
            yield from lost(then[name], now.get(name, "(absent)"), f"{path}.{name}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) <= len(now):
        for index, item in enumerate(then):
            yield from lost(item, now[index], f"{path}[{index}]")
    elif then != now and str(then).replace(ONCE_ESCAPED, "\U0001fa77") != now:
        yield f"{path}: {then!r:.80} became {now!r:.80}"


def test_a_backup_gives_everyone_what_they_had(restored, facts):
    assert restored.owner.verify(**facts["head"])["problem"] is None
    assert restored.owner.get("/audit/export").content.decode().startswith(facts["export"])
    for person, then in zip(people_at(restored, facts), facts["people"], strict=True):
        now = {path: person.get(path).json for path in then["served"]}
        if person.id == restored.owner.id:  # Starting the server paired one more.
            now["/devices"]["devices"] = [
                each for each in now["/devices"]["devices"] if each["name"] != "Laptop"
            ]
        losses = list(lost(then["served"], now, ""))
        if then is facts["people"][-1]:  # A teammate is no longer shown a harness's counts.
            losses = [each for each in losses if not re.search("month_usd|open_asks", each)]
        assert losses == []


def test_its_tokens_rules_keys_and_open_asks_go_on_working(restored, facts):
    keeper = list(people_at(restored, facts))[1]
    harness = Harness(restored, facts["harness"]["id"], facts["harness"]["token"], None)
    left_open = harness.wait(facts["harness"]["open"], 0)
    run_id = left_open["run_id"]
    ended = {
        c: harness.ask(run_id, c)["resolution"] for c in ("touch x", "mkdir x", "rm x", "mv a b")
    }
    assert list(ended.values()) == ["approved", "approved", "denied", "denied"]
    assert (
        harness.ask(run_id, action=left_open["action"], idempotency_key="left open").status == 200
    )
    keeper.decide(left_open["approval_id"])
    assert harness.wait(left_open["approval_id"])["resolution"] == "approved"


def test_a_scan_erases_the_secrets_that_it_stored_and_their_rules_still_fit(restored, facts):
    secrets = TOKEN[:10], "hunter2pw", "hunter3pw"
    assert all(each in everything_as_text(restored.database_url) for each in secrets)
    restored.owner.post("/audit/erasures", {"scan": True})
    left = everything_as_text(restored.database_url).lower()
    assert [each for each in secrets if each.lower() in left] == []
    assert restored.owner.verify(**facts["head"])["problem"] is None

    harness = Harness(restored, facts["harness"]["id"], facts["harness"]["token"], None)
    push = f"git push https://me:hunter2pw@example.com/x {'y' * 140} {TOKEN}"
    assert harness.ask(command=push)["decided_by"] == "standing"
    assert harness.ask(command=push.replace("hunter2", "hunter4"))["resolution"] is None


def test_a_home_is_upgraded_in_place(release, facts, tmp_path, monkeypatch):
    async def leave_as_released(*_, **__):
        pass

    home = tmp_path / "home"
    with monkeypatch.context() as patched:
        patched.setattr("chips.store.archive.upgrade", leave_as_released)
        Terminal(home)("restore", release / "workspace.backup")
    shutil.copytree(release / "home", home, dirs_exist_ok=True)
    released_url = json.loads((home / "server.json").read_text())["url"]
    with ProcessServer(home) as server:
        connection = home / "harnesses" / "claude-code.json"  # Its port may be taken today.
        connection.write_text(connection.read_text().replace(released_url, server.url))
        head = "{seq}:{hash}".format(**facts["head"])
        assert server.command("audit", "verify", "--head", head).returncode == 0
        [login] = json.loads((release / "home" / "logins.json").read_text())
        assert login["device_id"] in (home / "logins.json").read_text()

        [memory] = (release / "home" / "harnesses" / "conversations").iterdir()
        call = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": "/", "tool_name": "Bash"}
        call |= {"tool_input": {"command": "ls"}, "tool_use_id": "1", "permission_mode": "default"}
        hook = [sys.executable, "-c", "from chips.hooks.main import main; main()", "claude-code"]
        subprocess.run(hook, input=json.dumps(call), text=True, env=server.env, check=True)
        asked = server.owner.get("/approvals", run_id=json.loads(memory.read_text())["run"]["id"])
        assert [each["resolution"] for each in asked["approvals"]] == ["approved"]
