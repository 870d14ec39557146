"""A large ask's input is stored once, in the log, and is whole wherever it matters."""

import pytest

from tests.protocol.team import answer, question, shell_rule
from tests.support.callers import in_background

LARGE = "я" * 100_000


@pytest.fixture
def harness(chips):
    return chips.owner.register()


def write(harness, run_id=None, **fields):
    action = {"kind": "file.write", "input": {"file_path": "notes", "content": LARGE}}
    return harness.ask(run_id, action=action, preview={"body": LARGE}, **fields)["approval_id"]


def largest_record(chips, harness):
    query = "SELECT max(length(body)) FROM records WHERE parent_id = $1"
    return chips.sql(query, harness.id)[0][0]


def test_no_record_holds_the_input_or_the_edit_and_a_wait_gives_both_whole(chips, harness):
    approval_id = write(harness)
    waiting = in_background(harness.wait, approval_id)
    chips.until_parked(1)
    edit = {"file_path": "notes", "content": LARGE + "!"}
    assert chips.owner.decide(approval_id, "edited", updated_input=edit)["updated_input"] == edit
    woken = waiting.result()
    assert woken["action"]["input"]["content"] == woken["preview"]["body"] == LARGE
    assert (woken["updated_input"], woken["truncated"]) == (edit, False)
    assert largest_record(chips, harness) < 20_000


def test_expiry_and_stop_close_them(chips, harness):
    run_id = harness.start_run()
    stopped = [write(harness, run_id) for _ in range(2)]
    chips.owner.send("run.cancel", run_id=run_id)
    lapsed = [write(harness, expires_in=0.05, fallback=each) for each in ("allow", "deny")]
    ended = [harness.wait(each) for each in stopped + lapsed]
    assert [each["ending"]["code"] for each in ended] == ["stopped"] * 2 + ["expired"] * 2
    assert [each["fallback"] for each in ended[2:]] == ["allow", "deny"]


def test_policy_judges_the_whole_command_again_and_never_its_abridged_start(chips, harness):
    approval_id = harness.ask(command=f"touch {'a-long-name ' * 1000} && rm notes")["approval_id"]
    chips.owner.set_policy(harness, 1, shell_rule("allow", "touch"))
    assert harness.wait(approval_id, 0)["resolution"] is None
    chips.owner.set_policy(harness, 1, shell_rule("deny", "rm"))
    assert harness.wait(approval_id, 0)["resolution"] == "denied"


def test_a_large_question_takes_its_last_option_or_its_default(chips, harness):
    options = [{"value": f"{number} {'x' * 100}"} for number in range(200)]
    last = options[-1]["value"]
    prompts = [{"question_id": "q", "prompt": "Which?", "options": options, "default_value": last}]
    given = [{"question_id": "q", "values": [last]}]
    asked = question(harness, questions=prompts)["ask_id"]
    assert answer(chips.owner, asked, given)["answers"] == given
    lapsing = question(harness, questions=prompts, timeout_seconds=0.01)["ask_id"]
    assert harness.get(f"/questions/{lapsing}/wait")["answers"] == given
    assert largest_record(chips, harness) < 8000


def test_a_long_commands_offers_stay_in_the_log_and_can_still_be_remembered(chips, harness):
    command = f"rm {'a-long-name ' * 500}"
    approval_id = harness.ask(command=command)["approval_id"]
    assert largest_record(chips, harness) < 8000
    assert chips.owner.get("/approvals", harness_id=harness.id)["approvals"][0]["truncated"]
    assert "always" in chips.owner.get(f"/approvals/{approval_id}")["spans"]
    chips.owner.decide(approval_id, scope="always", width="exact")
    assert harness.ask(command=command)["decided_by"] == "standing"
