"""The examples in docs/python.md that need no framework."""

import re
from pathlib import Path
from unittest.mock import Mock

import pytest

from chips.client import AlreadyRan
from tests.support.callers import in_background
from tests.support.servers import until

MANUAL = (Path(__file__).parents[2] / "docs/python.md").read_text()


def play(heading, shop):
    exec(re.search(f"# {heading}\n.*?```python\n(.*?)```", MANUAL, re.DOTALL)[1], {"shop": shop})


def test_the_first_example(desk, capsys):
    shop = Mock()
    desk.will("denied", reason="Too much")
    play("Python agents", shop)
    assert (capsys.readouterr().out, shop.mock_calls) == ("Denied by Owner: Too much\n", [])


def test_asking_directly(desk):
    shop = Mock()
    playing = in_background(play, "Asking directly", shop)
    [question] = until(lambda: desk.pending("questions"))
    answer = {"question_id": "question", "values": ["production"]}
    desk.owner.send("question.answered", ask_id=question["ask_id"], answers=[answer])
    desk.will_edit(to="staging")
    playing.result()
    shop.deploy.assert_called_once_with(to="staging")
    assert desk.listed("runs")[0]["summary"] == "Deployed, as Owner allowed"


def test_replays(desk):
    shop = Mock()
    desk.will()
    play("Replays", shop)
    with pytest.raises(AlreadyRan):
        play("Replays", shop)
    shop.refund.assert_called_once_with("A-17", 25)
