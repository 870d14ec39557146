"""The export, and finding what was tampered with."""

import hashlib
import json
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from tests.protocol.team import use

AUDIT_PAGE = Path(__file__).parents[2] / "docs" / "audit.md"
AWKWARD = 'nul \0, half \ud83d, 🙂 and ,"digest":"0"}\n'


@pytest.fixture
def asked(fresh):
    """An approval that was edited and carried out, with a few events after it."""
    harness = fresh.owner.register()
    run_id = harness.start_run(goal=AWKWARD)
    asked = harness.ask(run_id)
    fresh.owner.decide(asked["approval_id"], "edited", updated_input={"command": "touch other"})
    harness.send("approval.executed", approval_id=asked["approval_id"], outcome="executed")
    harness.send("run.completed", run_id=run_id, summary="Done", changed={"digest": "", "hash": ""})
    return asked


def tamper(server, statement, *arguments):
    """As someone with the database's password could."""
    server.sql("ALTER TABLE events DISABLE TRIGGER append_only")
    server.sql(statement, *arguments)


def problem(server, **kept):
    finding = server.owner.verify(**kept)
    assert finding["ok"] is False
    return finding["problem_seq"], finding["problem"]


def check_by_the_recipe(export):
    [recipe] = re.findall(r"```python\n(.*?)```", AUDIT_PAGE.read_text(), re.DOTALL)
    return subprocess.run([sys.executable, "-I", "-c", recipe], input=export, capture_output=True)


def test_the_log_alone_says_who_asked_what_was_approved_by_whom_and_what_came_of_it(fresh, asked):
    export = fresh.owner.get("/audit/export", since=asked["seq"] - 1)
    request, answer, outcome, last = map(json.loads, export.content.splitlines())
    assert request["actor"] == {"kind": "harness", "id": asked["harness_id"]}
    assert request["action"] == {"kind": "shell.exec", "input": {"command": "touch notes"}}
    owner = {"kind": "person", "id": fresh.owner.id, "device_id": fresh.owner.device_id}
    assert (answer["actor"], answer["updated_input"]) == (owner, {"command": "touch other"})
    assert (outcome["approval_id"], outcome["outcome"]) == (asked["approval_id"], "executed")
    assert export.headers["X-Chips-Head-Seq"] == str(last["seq"])


def test_the_documented_recipe_checks_an_export_without_chips(fresh, asked):
    export, finding = fresh.owner.get("/audit/export").content, fresh.owner.verify()
    head = f"{finding['head_seq']}:{finding['head_hash']}"
    for saved in (export, export.replace(b"\n", b"\r\n")):
        assert check_by_the_recipe(saved).stdout.decode().strip() == head

    lines, seq = export.splitlines(keepends=True), asked["seq"]
    for broken in (
        export.replace(b"touch notes", b"touch nodes"),
        b"".join(lines[: seq - 1] + lines[seq:]),
    ):
        checked = check_by_the_recipe(broken)
        assert (checked.returncode, checked.stdout) == (1, b"")
        assert f"Event {seq} ".encode() in checked.stderr


def test_the_log_refuses_to_be_rewritten(fresh):
    for statement in ("UPDATE events SET body = ''", "DELETE FROM events"):
        with pytest.raises(Exception, match="append-only"):
            fresh.sql(statement)


def test_verify_names_the_first_altered_or_missing_event(fresh, asked):
    seq = asked["seq"]
    rewritten = "replace(body, 'touch', 'torch')"
    its_digest = f"encode(sha256(convert_to({rewritten}, 'UTF8')), 'hex')"
    # Each is earlier in the log than the one before, so each is in turn the first.
    for at, word, statement in [
        (seq + 3, "missing", "DELETE FROM events"),
        (seq + 2, "altered", "UPDATE events SET space_id = 'spc_hidden'"),
        (seq + 1, "altered", f"UPDATE events SET body = {rewritten}"),
        (seq, "altered", f"UPDATE events SET body = {rewritten}, digest = {its_digest}"),
        (seq - 1, "missing", "DELETE FROM events"),
        (1, "altered", "UPDATE events SET body = 'no JSON'"),
    ]:
        tamper(fresh, f"{statement} WHERE seq = {at}")
        found_at, said = problem(fresh)
        assert (found_at, word in said) == (at, True), statement


def test_verify_names_a_tampered_projection(fresh, asked):
    fresh.sql("CREATE TABLE honest AS SELECT * FROM records")
    for named, statement in [
        (
            asked["approval_id"],
            "UPDATE records SET body = replace(body, 'edited', 'denied') WHERE kind = 'approval'",
        ),
        (asked["run_id"], "DELETE FROM records WHERE kind = 'run'"),
        (
            asked["space_id"],
            "UPDATE records SET members = members || '{usr_x}' WHERE kind = 'space'",
        ),
        (
            "dev_x",
            "INSERT INTO records (id, kind, version, position, body)"
            " VALUES ('dev_x', 'device', 1, 0, '{}')",
        ),
    ]:
        fresh.sql(statement)
        assert named in problem(fresh)[1]
        fresh.sql("DO $$ BEGIN DELETE FROM records; INSERT INTO records TABLE honest; END $$")
    assert fresh.owner.verify()["ok"]


def test_only_a_head_kept_elsewhere_shows_a_log_rewritten_with_its_hashes(fresh):
    harness = fresh.owner.register()
    harness.send("message.post", text="The truth")
    finding = fresh.owner.verify()
    seq, kept = finding["head_seq"], finding["head_hash"]
    assert fresh.owner.verify(seq=seq, hash=kept.upper())["ok"]

    (before, _), (_, body) = fresh.sql(
        "SELECT hash, body FROM events WHERE seq >= $1 ORDER BY seq", seq - 1
    )
    body = body.replace("The truth", "A lie")
    digest = hashlib.sha256(body.encode()).hexdigest()
    forged = hashlib.sha256(f"{before}\n{seq}\n{digest}".encode()).hexdigest()
    rewrite = "UPDATE events SET body = $1, digest = $2, hash = $3 WHERE seq = $4"
    tamper(fresh, rewrite, body, digest, forged, seq)
    fresh.sql("UPDATE head SET hash = $1", forged)
    assert fresh.owner.verify()["ok"]
    assert problem(fresh, seq=seq, hash=kept)[0] == seq

    fresh.sql("DELETE FROM events WHERE seq = $1", seq)
    fresh.sql("UPDATE head SET seq = $1, hash = $2", seq - 1, before)
    assert fresh.owner.verify()["ok"]
    assert problem(fresh, seq=seq, hash=kept) == (seq, f"Event {seq} is missing.")


def test_a_change_that_python_calls_equal_is_still_stored(fresh):
    harness = fresh.owner.register()
    run_id = harness.start_run()
    for usd in ("1.0", "0.00"):
        use(harness, run_id, Decimal(usd))
    for value in (1, True):
        rule = {"match": "deploy", "decision": "deny", "when": {"input": {"force": value}}}
        fresh.owner.set_policy(harness, 2, rule)
    assert fresh.owner.verify()["problem"] is None
    [rule] = harness.get(f"/harnesses/{harness.id}")["policy"]["rules"]
    assert rule["when"]["input"]["force"] is True
