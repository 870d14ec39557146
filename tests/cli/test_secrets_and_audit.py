import csv
import io
import json
import subprocess

import pytest

from tests.cli.terminals import Agent, Terminal
from tests.support.servers import until

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def terminal(fresh, tmp_path):
    terminal = Terminal(tmp_path / "terminal")
    terminal("login", fresh.owner.post("/pairing-codes")["url"])
    return terminal


def test_reveal(cli, agent):
    asked = agent.ask(f"./deploy {TOKEN}")
    assert TOKEN not in cli("show", asked)
    mask, value = cli("reveal", asked[-8:]).split()
    assert (mask in cli("show", asked), value) == (True, TOKEN)


def test_redact_and_retention(fresh, terminal):
    agent = Agent.of(fresh.owner, "Builder")
    agent.send("message.post", text="Open sesame, and abracadabra")
    assert "would erase from 1 event" in terminal("redact", "-n", "sesame")
    typed = terminal.spawn("redact", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert b"Erased from 1 event" in typed.communicate(b"\xef\xbb\xbf sesame\r\n\r\n")[0]
    assert "does not hold" in terminal("redact", "sesame")
    assert "at least 6" in terminal.refusal("redact", "and")
    assert "Nothing" in terminal("redact", "--scan")

    assert "keeps everything" in terminal("retention")
    assert "such as 90d" in terminal.refusal("retention", "3m")
    assert "after 90 days" in terminal("retention", "90", "Days")
    assert terminal.json("retention")["days"] == 90
    assert "keeps everything" in terminal("retention", "off")
    assert "erased from 1 event" in terminal("audit", "verify")


def test_the_csv_has_each_events_own_fields_and_runs_no_formula(fresh, terminal):
    agent = Agent.of(fresh.owner, "Builder")
    agent.send("message.post", text='=1+1, "quoted"\n\u202e')
    agent.ask(action={"kind": "x", "input": {"a": 1, "run_id": agent.run_id}})
    *_, message, ask = csv.DictReader(io.StringIO(terminal("audit", "export", "--format", "csv")))
    assert message["summary"] == '\'=1+1, "quoted"\\n\\u202e'
    assert json.loads(message["fields"]).keys() == {"idempotency_key", "text"}
    fields = json.loads(ask["fields"])
    assert (fields["action"]["input"]["run_id"], "run_id" in fields) == (ask["run_id"], False)


def test_an_auditor_follows_across_restarts_with_no_gap_or_repeat(fresh, elsewhere, tmp_path):
    harness, feed = fresh.owner.register(), tmp_path / "feed.jsonl"
    token = fresh.owner.post("/auditors", {"name": "SIEM"})["token"]
    variables = {"CHIPS_AUDIT_TOKEN": token, "CHIPS_URL": fresh.url}

    def follow():
        command = "audit", "export", "--follow", "-o", feed
        return elsewhere.spawn(*command, variables=variables, stderr=subprocess.PIPE)

    def catches_up():
        harness.send("message.post", text="Hello")
        whole = fresh.owner.get("/audit/export").content
        until(lambda: feed.exists() and feed.read_bytes() == whole)

    with follow() as following:
        catches_up()
        fresh.stop()
        fresh.start()
        catches_up()
        following.kill()
    feed.write_bytes(feed.read_bytes()[:-9])
    with follow() as following:
        catches_up()
        following.kill()
    for content, said in [
        (feed.read_bytes()[:-8] + b'00000"}\n', b"another log"),
        (b"Mine", b"not an"),
    ]:
        feed.write_bytes(content)
        assert said in follow().communicate(timeout=30)[1]
        assert feed.read_bytes() == content
