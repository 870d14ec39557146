"""How long the log keeps text."""

from chips.core.events.erasure import RetentionSet
from chips.core.log import Entry
from chips.core.records.retention import Retention
from chips.core.state import State


def set_retention(event: RetentionSet, entry: Entry, state: State) -> None:
    state.put(Retention(days=event.days))
