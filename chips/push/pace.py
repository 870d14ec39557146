"""When a route is next sent to: later after each failure, and no faster than a person can read.

Each attempt keeps a route busy for `SPACING` more, and it may be up to `BURST` attempts behind.
So a quiet route gets its notification at once, and under a flood the notices gather into one.
"""

from datetime import datetime, timedelta

from chips.store.push import Pace

SPACING = timedelta(seconds=5)
BURST = 10
LONGEST_BACK_OFF = 60
LONGEST_RETRY_AFTER = 600
# No route is told to wait longer, so a later time is from a clock that has since been set back.
LONGEST_WAIT = timedelta(seconds=LONGEST_RETRY_AFTER + 60)


def busy_as_of(pace: Pace, now: datetime) -> datetime:
    return now if pace.busy_until > now + LONGEST_WAIT else max(pace.busy_until, now)


def allowed_from(busy_until: datetime) -> datetime:
    return busy_until - (BURST - 1) * SPACING


def after_attempt(pace: Pace, now: datetime, ok: bool, retry_after: int = 0) -> Pace:
    busy_until = busy_as_of(pace, now) + SPACING
    back_off = min(2 ** min(pace.failures, 10), LONGEST_BACK_OFF)
    wait = 0 if ok else max(back_off, min(retry_after, LONGEST_RETRY_AFTER))
    not_before = allowed_from(busy_until)
    return Pace(
        failures=0 if ok else pace.failures + 1,
        busy_until=busy_until,
        not_before=max(not_before, now + timedelta(seconds=wait)) if wait else not_before,
    )
