"""Makes a release's fixtures. Run it in a checkout of that release, which it imports:

    PYTHONPATH=. python /path/to/make.py FOLDER

FOLDER gets a backup, the files of its CHIPS_HOME, and what the release served to each person.
"""

import base64
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

import chips.api.routes  # noqa: F401 (the scene needs the routes first)
from chips.cli import connections
from chips.core.wire import dumps
from tests.protocol.samples import ADMITTED, EVENTS
from tests.protocol.scene import Scene
from tests.protocol.team import Team, question, shell_rule, use
from tests.support.servers import ProcessServer

WEEK = 7 * 86400
TOKEN = "ghp_" + "a1B2" * 9
HOOK = "from chips.hooks.main import main; main()"


def fill(server):
    team = Team(server)
    for type in EVENTS:
        scene = Scene(team, team.new_harness())
        assert scene.caller(ADMITTED[type][0]).post("/events", scene.event(type)).status == 201
    owner, keeper, harness = server.owner, team.keeper, team.harness
    owner.post("/prices", {"model": "local/one", "input": Decimal("0.25"), "output": 2})
    owner.delete(f"/prices/{Scene(team).model}")
    owner.post(f"/people/{team.outsider.id}/role", {"role": "guest"})
    owner.delete(f"/people/{team.guest.id}")
    keeper.delete(f"/harnesses/{team.neighbour.id}")
    rules = shell_rule("deny", "rm", reason="Never"), shell_rule("ask", "make", approvers=["any"])
    keeper.set_policy(harness, 1, *rules, budget_usd=100)

    run_id = harness.start_run(goal=f"Straße \U0001fa77 nul \0 half \ud83d, with {TOKEN}")
    use(harness, run_id, Decimal("85.10"), model="local/one", input_tokens=1000)
    for command in ("ls", "rm x", "echo \U0001fa77 \u202e > y"):
        harness.ask(run_id, command, expires_in=Decimal("0.05"))
    for command, answer in [
        ("touch a", {"scope": "always"}),
        ("mkdir b", {"scope": "session"}),
        ("cp a b", {"for_minutes": 60}),
        ("mv a b", {"decision": "denied", "scope": "always", "reason": "No"}),
        (f"git push https://me:hunter2pw@example.com/x {'y' * 140} {TOKEN}", {"scope": "always"}),
    ]:
        keeper.decide(harness.ask(run_id, command)["approval_id"], **answer)
    harness.ask(run_id, f"ls; rm -r {'z' * 35} --token {TOKEN}")
    written = {"file_path": "/p/.env", "content": "A=hunter3pw\n" + "# filler\n" * 2000}
    keeper.decide(
        harness.ask(run_id, action={"kind": "file.write", "input": written})["approval_id"]
    )
    odd = {"kind": "pay", "input": {"z": "\0\ud83d", "a": 10**30}}
    left_open = harness.ask(run_id, action=odd, expires_in=WEEK, idempotency_key="left open")
    question(harness, run_id, timeout_seconds=WEEK)
    added = owner.post("/push/routes", {"kind": "ntfy", "url": "http://127.0.0.1:9/t"})
    assert added.status < 300, added.content
    return team, left_open["approval_id"]


def connect(server):
    """A connection as `chips connect` saves it, and what its hook remembers of a conversation."""
    agent = server.owner.register("Claude Code")
    fields = {"url": server.url, "harness_id": agent.id, "harness_token": agent.token}
    connections.save(
        "claude-code", fields | {"space_id": agent.space_id, "expires_in": 900, "settings": {}}
    )
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/", "prompt": "Go"}
    command = [sys.executable, "-c", HOOK, "claude-code"]
    subprocess.run(command, input=json.dumps(prompt), text=True, env=server.env, check=True)


def served_to(person):
    lists = ["/approvals", "/questions", "/runs", "/harnesses", "/spaces", "/participants"]
    served = {path: person.get(path).json for path in [*lists, "/devices", "/push"]}
    for path, id_field in [("/approvals", "approval_id"), ("/harnesses", "harness_id")]:
        for each in served[path][path[1:]]:
            served[f"{path}/{each[id_field]}"] = person.get(f"{path}/{each[id_field]}").json
    key = base64.b64encode(person.key.private_bytes_raw()).decode()
    return {"id": person.id, "device_id": person.device_id, "key": key, "served": served}


def main(folder, home):
    os.environ["CHIPS_HOME"] = str(home)
    with ProcessServer(home, None, "--push-host=127.0.0.1:9") as server:
        team, left_open = fill(server)
        connect(server)
        for expiring in team.keeper.get("/approvals", state="pending")["approvals"]:
            if expiring["headline"].startswith("echo"):
                team.harness.wait(expiring["approval_id"])
        finding = server.owner.verify()
        facts = {
            "made_at": server.owner.events(last=1)[0]["ts"],
            "head": {"seq": finding["head_seq"], "hash": finding["head_hash"]},
            "export": server.owner.get("/audit/export").content.decode(),
            "harness": {"id": team.harness.id, "token": team.harness.token, "open": left_open},
            "people": [served_to(person) for person in (server.owner, team.keeper, team.member)],
        }
        server.command("backup", folder / "workspace.backup", check=True)
    (folder / "served.json.gz").write_bytes(gzip.compress(dumps(facts).encode()))
    shutil.copytree(home, folder / "home", ignore=shutil.ignore_patterns("postgres", "*.lock"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        Path(sys.argv[1]).mkdir()
        main(Path(sys.argv[1]).resolve(), Path(scratch) / "home")
