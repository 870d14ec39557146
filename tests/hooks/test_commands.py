"""`chips ask` and `chips away`."""

import signal
import sys

import pytest
from click.testing import CliRunner

from chips.cli.main import main
from chips.local.logins import Login, private_half, use_login
from tests.hooks.agents import pending
from tests.support.servers import until

ASK = [sys.executable, "-m", "chips", "ask", "Deploy to production?"]


@pytest.fixture
def terminal(chips, tmp_path, monkeypatch):
    monkeypatch.setenv("CHIPS_HOME", str(tmp_path / "home"))
    use_login(Login(chips.url, chips.owner.device_id, private_half(chips.owner.key)))
    return lambda *words: CliRunner().invoke(main, words)


@pytest.fixture
def job(chips, agent_of):
    """A script whose harness may do anything."""
    job = agent_of()
    chips.owner.set_policy(job.harness, 3, {"match": "*", "decision": "allow"})
    return job


def test_away_is_switched_on_and_off(chips, terminal):
    assert terminal("away").exit_code == 0
    assert chips.owner.get("/me")["away"] is True
    assert "not away" in terminal("away", "off").stdout


@pytest.mark.parametrize(("decision", "status"), [("approved", 0), ("denied", 1)])
def test_ask_waits_for_a_person_whatever_policy_allows(job, decision, status):
    asking = job.spawn([*ASK, "--details", "-"], b"3 to add")
    assert job.card()["preview"]["body"] == "3 to add"
    answer = {"approval_id": job.card()["approval_id"], "decision": "approved"}
    assert job.harness.send("approval.resolved", **answer).status == 403
    job.decide(decision, reason="Checked")
    said = asking.said()
    assert (said.status, said.stdout) == (status, "")
    assert "by Owner: Checked" in said.stderr
    assert job.runs()[0]["state"] == "done"


def test_ask_tells_silence_and_failure_from_a_no(job):
    unanswered = job.spawn([*ASK, "--expires-in", "1s"], b"")
    job.env["CHIPS_HARNESS_TOKEN"] = "chips_at_wrong"
    assert job.spawn(ASK, b"").said().status == 4
    assert unanswered.said().status == 3


def test_a_terminated_ask_withdraws_its_card(job):
    asking = job.spawn(ASK, b"")
    job.card()
    asking.send_signal(signal.SIGTERM)
    assert asking.said().status == 128 + signal.SIGTERM
    assert not pending(job.harness)


def test_ask_needs_no_setup_in_a_paired_terminal(chips, terminal, job, tmp_path):
    job.env = {"CHIPS_HOME": str(tmp_path / "home")}
    askers = set()
    for _ in range(2):
        asking = job.spawn([*ASK[:-1], "Set up?"], b"")
        [card] = until(
            lambda: chips.owner.get("/approvals", state="pending", q="Set up?")["approvals"]
        )
        chips.owner.decide(card["approval_id"])
        assert asking.said().status == 0
        askers.add(card["harness_id"])
    assert len(askers) == 1
