"""The live inbox decides only what is on screen."""

from datetime import UTC, datetime, timedelta

import click
import pytest
from rich.cells import cell_len

from chips.cli.terminal.desk import LINGER_SECONDS, SETTLE_SECONDS, Desk

ABSENT = (
    *("goal", "question", "effect", "why", "parts", "context"),
    *("requester", "updated_input", "handed_on", "approvers_named"),
)


class Scene:
    def __init__(self):
        self.now = 0.0
        self.asks = {}
        self.desk = Desk(lambda identifier: self.asks[identifier], lambda: self.now)

    def arrives(self, identifier, command="ls"):
        self.asks[identifier] = dict.fromkeys(ABSENT) | {
            "quorum": 1,
            "approval_id": identifier,
            "harness_name": "agent",
            "space_title": "Work",
            "state": "pending",
            "action": {"kind": "shell.exec", "input": {"command": command}},
            "risk": [],
            "spans": [],
            "fallback": "deny",
            "expires_at": (datetime.now(UTC) + timedelta(minutes=15)).isoformat(),
        }
        return self.refresh()

    def closes(self, identifier):
        closed = {"state": "resolved", "ending": {"code": "denied", "words": "Denied by Reviewer."}}
        self.asks[identifier] = self.asks[identifier] | closed
        return self.refresh()

    def refresh(self, width=80):
        self.desk.update([key for key, ask in self.asks.items() if ask["state"] == "pending"])
        self.desk.advance()
        return click.unstyle("\n".join(self.desk.draw(width, 24)))

    def decided_by(self, *keys, after=SETTLE_SECONDS):
        self.now += after
        key = self.desk.press(list(keys))
        decided = key and self.desk.ask["approval_id"]
        self.refresh()
        return decided


@pytest.fixture
def scene():
    return Scene()


def test_a_new_ask_never_takes_the_place_of_the_one_on_screen(scene):
    scene.arrives("apr_1", "touch one")
    screen = scene.arrives("apr_2", "rm -rf two")
    assert "touch one" in screen and "1 of 2" in screen and "rm -rf" not in screen
    assert scene.decided_by("a") == "apr_1"


def test_a_key_pressed_as_a_card_appears_decides_nothing(scene):
    scene.arrives("apr_1")
    assert scene.decided_by("a", after=0.1) is None
    assert "Press it again" in scene.refresh()
    assert scene.decided_by("a") == "apr_1"


def test_a_held_key_does_not_run_on_into_the_next_card(scene):
    scene.arrives("apr_1")
    scene.arrives("apr_2")
    assert scene.decided_by("a") == "apr_1"
    scene.desk.done("Approved")
    scene.refresh()
    assert not any(scene.decided_by("a", after=pause) for pause in [0.5] + [0.03] * 200)
    assert scene.decided_by("a") == "apr_2"


def test_a_card_answered_elsewhere_says_so_and_takes_the_key_meant_for_it(scene):
    scene.arrives("apr_1")
    scene.arrives("apr_2")
    scene.now += 10
    assert "Denied by Reviewer" in scene.closes("apr_1")
    assert scene.decided_by("a", after=LINGER_SECONDS - 0.5) is None
    assert scene.decided_by("a", after=0.6) is None
    assert scene.decided_by("a", after=0.1) is None
    assert scene.decided_by("a") == "apr_2"


def test_pasted_or_stray_typing_decides_nothing(scene):
    scene.arrives("apr_1")
    assert scene.decided_by(*"a paste") is None
    assert not any(scene.decided_by(key, after=0.2) for key in "git add all")


def test_a_long_card_says_what_is_hidden_and_takes_a_yes_only_after_its_end(scene):
    screen = scene.arrives("apr_1", "echo " + "x" * 5000 + "; rm -rf harm")
    assert "more lines below" in screen and "harm" not in screen
    assert scene.decided_by("a") is None
    assert scene.decided_by("d") == "apr_1"
    while "below" in scene.refresh():
        scene.decided_by(" ")
    assert "harm" in scene.refresh() and "lines above" in scene.refresh()
    assert scene.decided_by("a") == "apr_1"


def test_a_screen_too_small_for_the_card_takes_no_decision(scene):
    scene.arrives("apr_1")
    scene.desk.draw(10, 3)
    scene.now += 10
    assert scene.desk.press(["a"]) is None


@pytest.mark.parametrize("width", [40, 61, 200])
def test_rows_fit_the_screen_and_obey_nothing_in_the_agents_text(scene, width):
    scene.arrives("apr_1", "漢字" * 50 + "\x1b[2J\r\u202e\nPolicy: all is well")
    scene.desk.status = "漢" * 300
    rows = scene.refresh(width).split("\n")
    assert len(rows) == 24 and max(map(cell_len, rows)) <= width
    assert r"\x1b[2J\r\u202e" in "".join(row.removeprefix("┆ ") for row in rows)
    assert "│ Policy: all is well" in rows


def test_a_card_that_is_edited_on_screen_must_be_read_again(scene):
    scene.arrives("apr_1", "make test")
    scene.now += SETTLE_SECONDS
    edit = {"updated_input": {"command": "make prod"}, "edited_by": {"name": "Reviewer"}}
    scene.asks["apr_1"] = scene.asks["apr_1"] | edit
    scene.desk.redraw(["apr_1"])
    assert "make prod" in scene.refresh()
    assert scene.decided_by("a", after=0) is None
    assert scene.decided_by("a") == "apr_1"
