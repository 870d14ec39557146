"""Noticing that the clock was set back. A jump forward only ends things early, which is safe."""

from datetime import datetime, timedelta
from decimal import Decimal

from attrs import frozen

from chips.core.draft import Draft
from chips.core.events.clock import ClockSetBack
from chips.core.log import SYSTEM

SMALLEST_SETBACK = timedelta(seconds=1)
# Up to this, a head from the future is taken for another node's clock, and not for a jump.
MOST_SKEW_BETWEEN_NODES = timedelta(minutes=1)


@frozen
class Expected:
    """What the time should be, by this process's steady clock, since it saw the log at `seq`."""

    now: datetime
    seq: int


def notice_setback(draft: Draft, expected: Expected | None) -> None:
    """A process that has just started has only the log's last time to go by."""
    lost = draft.head.ts - draft.now
    if expected:
        lost_to_the_log = lost if lost > MOST_SKEW_BETWEEN_NODES else timedelta(0)
        lost = expected.now - draft.now
        if lost >= SMALLEST_SETBACK:  # Another process may have logged it.
            lost = draft.corrected(expected.now, expected.seq) - draft.now
        lost = max(lost, lost_to_the_log)
    if lost >= SMALLEST_SETBACK:
        draft.append(SYSTEM, ClockSetBack(seconds=Decimal(f"{lost.total_seconds():.3f}")))
