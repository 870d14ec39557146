"""What was worked out about an event before its admission."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import TypeVar

from attrs import evolve, field, frozen

from chips.core.policy import Reading
from chips.core.records.asks import Ask
from chips.core.refusals import Unavailable

A = TypeVar("A", bound=Ask)


@frozen
class Prepared:
    """Slow work on an event, done before it joins the appender's queue.

    `reading` is of the action that the event brings; `as_asked`, of open approvals, by their ids.
    `restored` gives each large ask as its record was, and whole. `misfits` are the paths and the
    faults of an edit that does not fit its ask's schema.
    """

    reading: Reading | None = None
    as_asked: Mapping[str, Reading] = field(factory=dict)
    restored: Mapping[str, tuple[Ask, Ask]] = field(factory=dict)
    misfits: Sequence[tuple[str, str]] = ()
    built_in_cost: Decimal | None = None

    def whole(self, ask: A) -> A:
        """The ask as it stands, with the fields that its record abridges restored."""
        if not ask.truncated:
            return ask
        abridged, whole = self.restored.get(ask.record_id, (None, None))
        if abridged is None or abridged.in_log != ask.in_log:
            raise Unavailable("This ask changed while it was being read. Send this again.")
        return evolve(ask, **{name: getattr(whole, name) for name in ask.in_log})
