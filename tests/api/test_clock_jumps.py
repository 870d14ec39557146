"""Deadlines follow the real clock, and no jump lengthens a permission."""

from datetime import UTC, datetime, timedelta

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
