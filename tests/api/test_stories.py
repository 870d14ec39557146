"""A run's summary and timeline."""

import pytest

from chips.core.ids import new_id
from chips.core.story.folding import REACH
from tests.protocol.team import answer, question


@pytest.fixture
def harness(chips):
    return chips.owner.register(level=2)


def write(harness, run_id, path, **fields):
    action = {"kind": "file.write", "input": {"file_path": path, "content": "x"}}
    return harness.ask(run_id, action=action, cwd="/srv/shop", project="/srv/shop", **fields)


def step(harness, run_id, step_id, status, **fields):
    sent = harness.send("step.log", run_id=run_id, step_id=step_id, status=status, **fields)
    assert sent.status == 201


@pytest.fixture
def run_id(chips, harness):
    owner, run_id = chips.owner, harness.start_run(repository="shop", branch="cart")
    write(harness, run_id, "/srv/shop/cart.py", step_id="1")
    step(harness, run_id, "1", "done")
    write(harness, run_id, "/srv/shop/broken.py", step_id="2")
    step(harness, run_id, "2", "failed", error="No such file")
    edited = harness.ask(run_id, "make prod", person_only=True)["approval_id"]
    owner.decide(edited, "edited", updated_input={"command": "make staging"})
    owner.decide(harness.ask(run_id, "git push")["approval_id"], "denied", reason="Not yet")
    answer(owner, question(harness, run_id)["ask_id"])
    owner.send("run.steer", run_id=run_id, text="Hurry")
    harness.send("run.completed", run_id=run_id, summary="The cart works.")
    return run_id


def test_the_timeline_has_one_row_for_each_call_with_a_verb(chips, run_id):
    rows = chips.owner.get(f"/runs/{run_id}/timeline")["rows"]
    assert [(row["verb"], row["subject"], row["detail"]) for row in rows] == [
        ("Started", "", "Tidy up"),
        ("Changed", "/srv/shop/cart.py", None),
        ("Changed", "/srv/shop/broken.py", "No such file"),
        ("Ran", "make staging", None),
        ("Run", "git push", None),
        ("Asked", "Deploy where?", "production"),
        ("Steered", "", "Hurry"),
        ("Finished", "", "The cart works."),
    ]
    assert [row["failed"] for row in rows[1:3]] == [False, True]
    assert (rows[6]["by_name"], rows[6]["delivered"]) == ("Owner", False)


def test_refusals_say_who_refused(chips, run_id):
    [row] = chips.owner.get(f"/runs/{run_id}/timeline", only="refusals")["rows"]
    assert (row["subject"], row["by_name"], row["ending"]["code"]) == (
        "git push",
        "Owner",
        "denied",
    )


def test_the_summary_holds_only_what_took_effect(chips, run_id):
    story = chips.owner.get(f"/runs/{run_id}/story")
    assert (story["run"]["repository"], story["files"]) == ("shop", ["cart.py"])
    assert [row["subject"] for row in story["commands"]] == ["make staging"]
    assert story["counts"] == {
        "calls": 4, "files": 1, "commands": 1, "refused": 1, "questions": 1, "unapproved": 0,
    }  # fmt: skip
    assert story["final_message"] == "The cart works."


def test_paging_reaches_the_start_with_each_step_once_and_as_it_ended(chips, harness, monkeypatch):
    monkeypatch.setattr("chips.api.routes.stories._PAGE", 4)
    monkeypatch.setattr("chips.core.story.folding.REACH", min(REACH, 5))
    run_id, names = harness.start_run(), [new_id("step") for _ in range(12)]
    for first, second in zip(names[::2], names[1::2], strict=True):
        for status in ("started", "failed"):
            step(harness, run_id, first, status)
            step(harness, run_id, second, status)
    rows, query = [], {}
    while query.get("before", True):
        page = chips.owner.get(f"/runs/{run_id}/timeline", limit=3, only="calls", **query)
        rows, query = page["rows"] + rows, {"before": page["next_cursor"]}
    assert [(row["subject"], row["failed"]) for row in rows] == [(name, True) for name in names]


def test_a_command_from_a_hook_in_curl_is_a_command(chips, harness):
    run_id = harness.start_run()
    harness.ask(run_id, action={"kind": "Bash", "input": {"command": "ls"}})
    [row] = chips.owner.get(f"/runs/{run_id}/story")["commands"]
    assert (row["verb"], row["subject"]) == ("Ran", "ls")
