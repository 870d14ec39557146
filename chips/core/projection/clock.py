"""The server's clock."""

from chips.core.events.clock import ClockSetBack
from chips.core.log import Entry
from chips.core.records.clock import Clock, Setback
from chips.core.state import State

SETBACKS_KEPT = 100


def set_back(event: ClockSetBack, entry: Entry, state: State) -> None:
    clock = state.find(Clock, Clock.ID) or Clock()
    setbacks = [*clock.setbacks, Setback(entry.seq, event.seconds)]
    if len(setbacks) > SETBACKS_KEPT:  # Counting the oldest as later can only shorten.
        first, second = setbacks[:2]
        setbacks[:2] = [Setback(second.seq, first.seconds + second.seconds)]
    state.put(Clock(setbacks=tuple(setbacks)))
