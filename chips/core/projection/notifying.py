"""When a person wants to be notified."""

from chips.core.events.notifying import PushSettingsChanged
from chips.core.log import Entry
from chips.core.records.notifying import PushSettings
from chips.core.state import State


def change_settings(event: PushSettingsChanged, entry: Entry, state: State) -> None:
    seconds = event.finish_after_seconds
    state.put(PushSettings(id=event.participant_id, finish_after_seconds=seconds))
