"""Back-off, pacing, and what the courier costs, on clocks that the tests move."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
import trio

from chips.core.refusals import Unavailable
from chips.push.courier import TICK, Courier
from chips.push.pace import BURST, SPACING, after_attempt
from chips.store.push import Pace

START = datetime(2030, 1, 1, tzinfo=UTC)
RESTED = Pace(failures=0, busy_until=START, not_before=START)


def waits(count, ok, retry_after=0):
    """The seconds between attempts, each made as soon as it may be."""
    pace, now, found = RESTED, START, []
    for _ in range(count):
        pace = after_attempt(pace, now, ok, retry_after)
        wait = max(pace.not_before - now, timedelta(0))
        found.append(wait.total_seconds())
        now += wait
    return found


def test_the_wait_doubles_up_to_a_minute():
    assert waits(2000, ok=False) == [1, 2, 4, 8, 16, 32] + [60] * 1994


def test_retry_after_is_obeyed_up_to_ten_minutes():
    assert (waits(1, False, 30), waits(1, False, 10**8)) == ([30], [600])


def test_a_burst_goes_at_once_and_a_flood_is_spaced_out():
    assert waits(BURST + 2, ok=True) == [0] * (BURST - 1) + [SPACING.seconds] * 3


class CountingOutbox(Counter):
    def __init__(self, collected):
        self.collected = collected

    async def collect(self):
        self["collect"] += 1
        if isinstance(self.collected, Exception):
            raise self.collected
        return self.collected

    async def claim(self, now, lease, latest):
        self["claim"] += 1
        return []


async def queries_a_second(collected, events_a_second):
    def log_length():
        return int(trio.current_time() * events_a_second)

    outbox = CountingOutbox(collected)
    with trio.move_on_after(9.99):
        await Courier(outbox, lambda: START, log_length, "", ()).run()
    return outbox.total() / 10


async def test_with_no_routes_a_busy_log_costs_one_query_a_second(autojump_clock):
    assert await queries_a_second(False, 10_000) == 1


async def test_with_routes_the_cost_does_not_grow_with_the_log(autojump_clock):
    assert await queries_a_second(True, 0) == 2
    assert await queries_a_second(True, 10_000) == 2 / TICK


@pytest.mark.parametrize("error", [Unavailable("Away."), ValueError("secret")])
async def test_the_courier_outlives_a_fault_and_does_not_quote_it(error, autojump_clock, caplog):
    assert await queries_a_second(error, 0) == 1
    assert "secret" not in caplog.text
