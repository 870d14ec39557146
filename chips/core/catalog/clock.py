"""Event types about the clock: who may send each, what admits it, what it changes."""

from chips.core.catalog.row import EventType, never
from chips.core.events.clock import ClockSetBack
from chips.core.events.senders import CHIPS
from chips.core.projection.clock import set_back

ROWS = (EventType(ClockSetBack, CHIPS, never, set_back),)
