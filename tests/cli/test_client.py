"""The commands' way to Chips, when the network or the terminal is not what they hoped for."""

import os
import subprocess
import sys

import pytest

from chips.cli import device as client
from chips.cli.device import Client
from chips.cli.main import COMMANDS, SECTIONS
from chips.client.errors import Unreachable
from chips.client.transport import Answer, Host
from tests.hooks.bad_servers import BEHAVIOURS, server_that


@pytest.fixture
def drop_next_answer(monkeypatch):
    """The next write to this path reaches the server, and its answer is lost on the way back."""
    asking = Host.asking
    doomed = []

    def lossy(self, method, target, *rest):
        answer = yield from asking(self, method, target, *rest)
        if method == "POST" and target in doomed:
            doomed.remove(target)
            raise ConnectionResetError
        return answer

    monkeypatch.setattr(Host, "asking", lossy)
    return doomed.append


def test_a_write_whose_answer_is_lost_lands_once(cli, agent, drop_next_answer):
    drop_next_answer("/v1/events")
    cli("say", "--run", agent.run_id, "only once")
    assert cli("log", "--run", agent.run_id).count("only once") == 1


def test_a_secret_lost_on_the_way_leaves_the_old_token_working(cli, agent, drop_next_answer):
    drop_next_answer(f"/v1/harnesses/{agent.harness.id}/tokens")
    assert "was lost" in cli.refusal("tokens", "rotate", agent.name)
    assert agent.harness.get("/me").status == 200


def test_lists_go_on_past_one_page(cli, agent, monkeypatch):
    monkeypatch.setattr(client, "PAGE", 2)
    asked = [agent.ask() for _ in range(5)]
    assert [ask["approval_id"] for ask in cli.json("inbox", "--harness", agent.name)] == asked
    started = [agent.start_run().run_id for _ in range(4)]
    newest = cli.json("runs", "--harness", agent.name, "--limit", "3")
    assert [run["run_id"] for run in newest] == started[:0:-1]


def test_an_export_that_breaks_off_leaves_no_file(cli, monkeypatch, tmp_path):
    reading = Answer.reading_a_piece

    def once(answer, most):
        monkeypatch.setattr(Answer, "reading_a_piece", hang_up)
        return reading(answer, 500)

    def hang_up(answer, most):
        raise ConnectionResetError

    monkeypatch.setattr(Answer, "reading_a_piece", once)
    assert "ended after" in cli.refusal("audit", "export", "-o", tmp_path / "log.jsonl")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("behaviour", sorted(BEHAVIOURS.keys() - {"approves another ask"}))
def test_no_read_hangs_on_a_server_that(behaviour, monkeypatch):
    monkeypatch.setenv("CHIPS_PATIENCE", "0.1")
    with server_that(BEHAVIOURS[behaviour]) as url, pytest.raises(Unreachable, match=url):
        Client(url).get("/approvals")


def test_an_emoji_is_escaped_in_a_latin_1_terminal(cli, agent):
    cli("say", "--run", agent.run_id, "café 🚀")
    env = os.environ | {"CHIPS_HOME": str(cli.home), "PYTHONIOENCODING": "latin-1"}
    command = [sys.executable, "-m", "chips", "log", "--run", agent.run_id]
    assert b"caf\xe9 \\U0001f680" in subprocess.check_output(command, env=env)


def test_the_help_has_a_section_for_every_command():
    assert set(COMMANDS) <= {name for section in SECTIONS.values() for name in section}
