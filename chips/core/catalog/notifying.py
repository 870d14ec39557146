"""Event types about notifications: who may send each, what admits it, what it changes."""

from chips.core.catalog.row import EventType, never, nothing
from chips.core.events import notifying
from chips.core.events.senders import CHIPS
from chips.core.projection.notifying import change_settings

ROWS = (
    EventType(notifying.PushRouteSet, CHIPS, never, nothing),
    EventType(notifying.PushRouteRemoved, CHIPS, never, nothing),
    EventType(notifying.PushSettingsChanged, CHIPS, never, change_settings),
)
