"""Deadlines follow the real clock, and no jump lengthens a permission."""

from datetime import UTC, datetime, timedelta

import pytest

DAY = 86_400


def setbacks(server):
    return [float(each["seconds"]) for each in server.owner.events(type="clock.set_back")]


def test_one_write_while_the_clock_is_fast_does_not_freeze_time(fresh):
    fresh.clock_ahead = DAY
    fresh.owner.register()
    fresh.clock_ahead = 0
    now = datetime.fromisoformat(fresh.owner.get("/me")["now"])
    assert abs(now - datetime.now(UTC)) < timedelta(minutes=1)
    [seconds] = setbacks(fresh)
    assert abs(seconds - DAY) < 1
    assert fresh.owner.verify()["ok"]


def test_a_clock_that_was_set_back_while_chips_was_down_is_noticed(fresh):
    fresh.clock_ahead = DAY
    fresh.owner.register()
    fresh.stop()
    fresh.clock_ahead = 0
    fresh.start()
    [seconds] = setbacks(fresh)
    assert DAY - 60 < seconds <= DAY


@pytest.mark.parametrize("granted_at", [0, DAY], ids=["before the jump", "during it"])
def test_no_jump_lengthens_a_standing_answer_an_ask_or_a_code(fresh, granted_at):
    owner, harness = fresh.owner, fresh.owner.register()
    fresh.clock_ahead = granted_at
    owner.decide(harness.ask(command="git push")["approval_id"], for_minutes=5)
    assert harness.ask(command="git push")["resolution"] == "approved"
    waiting, code = harness.ask(expires_in=300)["approval_id"], owner.post("/pairing-codes")["code"]
    fresh.clock_ahead = DAY
    harness.start_run()
    fresh.clock_ahead = 0
    harness.start_run()

    fresh.clock_ahead = 16 * 60
    assert harness.ask(command="git push")["resolution"] is None
    assert owner.decide(waiting).status == 422
    assert harness.wait(waiting)["resolution"] == "expired"
    assert fresh.nobody.post("/pair/preview", {"code": code}).status == 401


def test_what_was_granted_during_a_jump_lasts_as_long_as_it_was_meant_to(fresh):
    harness = fresh.owner.register()
    fresh.clock_ahead = DAY
    waiting = harness.ask(expires_in=300)["approval_id"]
    fresh.clock_ahead = 0
    harness.start_run()
    fresh.clock_ahead = 290
    assert fresh.owner.decide(waiting)["resolution"] == "approved"
