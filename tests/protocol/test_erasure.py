"""Redaction and retention: what goes, what stays, and what the audit still catches."""

import json
from decimal import Decimal
from functools import partial

import pytest
import trio

from chips.api.retention import drop_old_text
from chips.core.chain import marked_as_erased
from tests.protocol.team import question, shell_rule, use
from tests.protocol.test_audit import check_by_the_recipe, problem, tamper
from tests.support.callers import in_background
from tests.support.dumps import everything_as_text
from tests.support.servers import ThreadServer, until

MISSED = "Zebra-Quartz-Lantern-77"
DAY = 86400


def erase(person, **what):
    return json.loads(person.post("/audit/erasures", what).content.splitlines()[-1])


def head_of(server):
    finding = server.owner.verify()
    assert finding["problem"] is None
    return {"seq": finding["head_seq"], "hash": finding["head_hash"]}


def memory_of(server):
    return repr(server.inside(lambda: list(server.node.appender._memory._seen.values())))


@pytest.fixture
def harness(fresh):
    return fresh.owner.register()


@pytest.fixture
def asked(fresh, harness):
    """A secret that nothing gives away, copied to every place that a text can get to."""
    run_id = harness.start_run(goal=f"Log in with {MISSED}")
    command = f"ls; unlock {'x' * 180} {MISSED}"  # A card's part cuts it short.
    asked = harness.ask(run_id, command, preview={"body": MISSED * 1000})
    fresh.owner.decide(asked["approval_id"], reason=f"Not {MISSED} again", scope="always")
    call = {"kind": "call", "input": {MISSED: [f'"{MISSED}\n']}}
    harness.ask(run_id, action=call, context={MISSED: "as a label"})
    harness.send("message.post", text="Harmless")
    return asked


def test_a_redaction_leaves_no_trace_and_the_audit_holds(fresh, harness, asked, tmp_path):
    kept = head_of(fresh)
    with ThreadServer(fresh.database_url, tmp_path / "other") as other:
        elsewhere = fresh.owner.on(other)
        assert MISSED in elsewhere.get(f"/approvals/{asked['approval_id']}").content.decode()
        assert elsewhere.get("/runs", q="quartz")["runs"]
        assert erase(fresh.owner, texts=[MISSED], dry_run=True)["count"] == 4
        assert MISSED in memory_of(other)

        erased = erase(fresh.owner, texts=[MISSED])
        assert "zebra" not in everything_as_text(fresh.database_url).lower()
        until(lambda: MISSED not in memory_of(other) + memory_of(fresh))
        shown = elsewhere.get(f"/approvals/{asked['approval_id']}")
        assert (shown["resolution"], b"Zebra" in shown.content) == ("approved", False)
        assert elsewhere.get("/runs", q="quartz")["runs"] == []

    [logged] = fresh.owner.events(type="log.erased")
    assert (logged["actor"]["id"], logged["seqs"]) == (fresh.owner.id, erased["seqs"])
    finding = fresh.owner.verify(**kept)
    assert (finding["ok"], finding["erased"], finding["last_erasure"]) == (True, 4, logged["seq"])
    assert erase(fresh.owner, texts=[MISSED])["count"] == 0
    assert erase(fresh.owner, texts=["Log in with"])["count"] == 1
    printed = check_by_the_recipe(fresh.owner.get("/audit/export").content).stdout.decode()
    assert printed.strip() == "{seq}:{hash}".format(**head_of(fresh))


def test_any_other_change_is_still_caught_and_no_erasure_vouches_for_it(fresh, asked):
    [(whole,)] = fresh.sql("SELECT body FROM events WHERE seq = $1", asked["seq"])
    erase(fresh.owner, texts=[MISSED])
    [(erased,)] = fresh.sql("SELECT body FROM events WHERE seq = $1", asked["seq"])
    [(last, harmless)] = fresh.sql("SELECT seq, body FROM events WHERE type = 'message.post'")
    resealed = marked_as_erased(erased.rpartition(',"erased"')[0].replace("ls;", "rm;") + "}")
    for seq, honest, forged in [
        (asked["seq"], erased, erased.replace("ls;", "rm;")),
        (asked["seq"], erased, resealed),
        (asked["seq"], erased, whole),
        (last, harmless, marked_as_erased(harmless.replace("Harmless", "Harmful"))),
    ]:
        tamper(fresh, "UPDATE events SET body = $1 WHERE seq = $2", forged, seq)
        assert "altered" in problem(fresh)[1]
        assert check_by_the_recipe(fresh.owner.get("/audit/export").content).returncode == 1
        assert "nothing was erased" in erase(fresh.owner, texts=["unlock"])["error"]["message"]
        tamper(fresh, "UPDATE events SET body = $1 WHERE seq = $2", honest, seq)
    assert fresh.owner.verify()["ok"]


def test_writes_during_an_erasure_are_kept_and_erased_too(fresh, harness, monkeypatch):
    monkeypatch.setattr("chips.store.erasing._LONG_AGO", 2)
    run_id = harness.start_run(goal=MISSED)
    for _ in range(5):
        harness.ask(run_id, f"echo {MISSED}")
    erasing = in_background(erase, fresh.owner, texts=[MISSED])
    while not erasing.done():
        assert harness.ask(run_id, "ls").status == 201  # Each copies the run's goal.
    assert erasing.result()["count"] == 6
    assert MISSED not in everything_as_text(fresh.database_url)
    assert fresh.owner.verify()["problem"] is None


def test_a_redaction_changes_no_id_or_decision_and_opens_no_rule(fresh, harness, asked):
    assert erase(fresh.owner, texts=["approved", harness.id, asked["approval_id"]])["count"] == 0
    fresh.owner.set_policy(harness, 2, shell_rule("deny", "launch rocket"))
    assert "rule that denies" in erase(fresh.owner, texts=["rocket"])["error"]["message"]
    assert harness.ask(command="launch rocket")["resolution"] == "denied"
    assert fresh.owner.post("/audit/erasures", {"texts": ["ls"]}).status == 422
    member = fresh.owner.invite()
    assert member.post("/audit/erasures", {"scan": True}).status == 403
    assert member.send("retention.set", days=1).status == 403


def test_retention_drops_old_text_and_keeps_who_decided_what_when_and_the_cost(fresh, harness):
    run_id = harness.start_run(goal="Old goal")
    asked = harness.ask(run_id, "touch Old", preview={"body": "Old"}, question="Old?")[
        "approval_id"
    ]
    fresh.owner.decide(asked, "edited", updated_input={"command": "touch Older"}, reason="Old")
    harness.ask(run_id, "ls; cat Old")
    question(harness, run_id, questions=[{"question_id": "q", "prompt": "Old?"}], timeout_seconds=1)
    harness.send("message.post", text="Old news")
    use(harness, run_id, Decimal("1.25"))
    harness.send("run.completed", run_id=run_id, summary="Old", changed=["Old"])
    still_open = harness.ask(command="touch waiting", expires_in=7 * DAY)["approval_id"]
    before, kept = fresh.owner.get(f"/approvals/{asked}").json, head_of(fresh)
    fresh.clock_ahead += 3 * DAY
    until(lambda: not fresh.owner.get("/questions", state="pending")["questions"])
    harness.send("message.post", text="Recent news")

    def a_day_passes():
        node = fresh.node
        drop = partial(drop_old_text, node.database, node.appender, fresh.now, fresh.now())
        trio.from_thread.run(drop, trio_token=fresh._token)

    a_day_passes()
    assert fresh.owner.get("/retention")["days"] is None
    assert not fresh.owner.events(type="log.erased")
    fresh.owner.send("retention.set", days=2)
    a_day_passes()
    a_day_passes()
    assert len(fresh.owner.events(type="log.erased")) == 1
    left = everything_as_text(fresh.database_url)
    assert ("Old" in left, "Recent news" in left) == (False, True)
    after = fresh.owner.get(f"/approvals/{asked}").json
    for name in ("resolution", "resolved_by", "resolved_by_name", "resolved_at", "asked_at"):
        assert after[name] == before[name]
    assert after["action"]["kind"] == "shell.exec"
    assert fresh.owner.get(f"/runs/{run_id}")["cost_usd"] == Decimal("1.25")
    assert harness.wait(still_open, 0)["action"]["input"] == {"command": "touch waiting"}
    assert fresh.owner.verify(**kept)["ok"]
