import http.client

import pytest

from chips.cli import device as client
from chips.cli.device import Client


@pytest.fixture
def drop_next_answer(monkeypatch):
    """The next write to this path reaches the server, and its answer is lost on the way back."""
    exchange = Client._exchange
    doomed = []

    def lossy(self, method, target, *rest):
        response = exchange(self, method, target, *rest)
        if method == "POST" and target in doomed:
            doomed.remove(target)
            raise http.client.RemoteDisconnected
        return response

    monkeypatch.setattr(Client, "_exchange", lossy)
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
    read = http.client.HTTPResponse.readinto

    def once(response, buffer):
        monkeypatch.setattr(http.client.HTTPResponse, "readinto", lambda *_: 0)
        return read(response, memoryview(buffer)[:500])

    monkeypatch.setattr(http.client.HTTPResponse, "readinto", once)
    assert "ended after" in cli.refusal("audit", "export", "-o", tmp_path / "log.jsonl")
    assert list(tmp_path.iterdir()) == []
