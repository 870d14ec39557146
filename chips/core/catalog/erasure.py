"""Event types about erasure: who may send each, what admits it, what it changes."""

from chips.core.access import require_admin
from chips.core.admission.prepared import Prepared
from chips.core.catalog.row import EventType, never, nothing
from chips.core.draft import Draft
from chips.core.events.erasure import LogErased, RetentionSet
from chips.core.events.senders import CHIPS, PERSON
from chips.core.log import Actor, Entry
from chips.core.records.retention import Retention
from chips.core.state import State


def _admit_retention(draft: Draft, sender: Actor, event: RetentionSet, _: Prepared) -> Entry:
    require_admin(draft, sender, "set how long the log keeps text")
    return draft.append(
        sender, RetentionSet(idempotency_key=event.idempotency_key, days=event.days)
    )


def _set_retention(event: RetentionSet, entry: Entry, state: State) -> None:
    state.put(Retention(days=event.days))


ROWS = (
    EventType(RetentionSet, PERSON, _admit_retention, _set_retention),
    EventType(LogErased, CHIPS, never, nothing),
)
