"""Writes that the rules have admitted, not yet committed."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar

from attrs import frozen

from chips.core.events.base import Event
from chips.core.events.workspace import HarnessEvent, PersonEvent
from chips.core.ids import digest, new_id
from chips.core.log import Actor, Entry, Head, Link, chain
from chips.core.records.clock import Clock
from chips.core.records.workspace import Harness
from chips.core.state import Source, State
from chips.core.wire import dumps

T = TypeVar("T")


@frozen
class Sealed:
    """An entry, with all that is stored about it."""

    link: Link
    flat: dict[str, Any]
    body: str
    digest: str
    audience: tuple[str, ...] | None


def audience(state: State, entry: Entry) -> tuple[str, ...] | None:
    """Who besides admins reads an entry that has no space."""
    event = entry.event
    if event.space_id:
        return None
    if isinstance(event, HarnessEvent):
        return event.harness_id, state.get(Harness, event.harness_id).owner_id
    return (event.participant_id if isinstance(event, PersonEvent) else entry.actor.id,)


class Draft(State):
    def __init__(
        self,
        source: Source,
        project: Callable[[Entry, State], None],
        head: Head,
        now: datetime,
        guarded_paths: tuple[str, ...] = (),
    ) -> None:
        super().__init__(source)
        self._project = project
        self.head = head
        # No finer than it is written. It follows the clock even backwards: only `seq` orders.
        self.now = now.replace(microsecond=now.microsecond // 1000 * 1000)
        self.guarded_paths = guarded_paths
        self.appended: list[Sealed] = []

    def corrected(self, moment: datetime, seq: int) -> datetime:
        """A moment that was named at `seq`, allowing for the clock being set back since."""
        clock = self.find(Clock, Clock.ID)
        return clock.corrected(moment, seq) if clock else moment

    def is_past(self, deadline: datetime, seq: int) -> bool:
        """Whether a deadline that the event at `seq` set has come."""
        return self.now >= self.corrected(deadline, seq)

    def append(self, actor: Actor, event: Event) -> Entry:
        """Put an event at the end of the log, and change the projections with it."""
        entry = Entry(new_id("evt"), self.head.seq + 1, self.now, actor, event)
        self._project(entry, self)
        if receipt := entry.receipt:
            self.changes[Entry, receipt] = entry
        flat = entry.to_json()
        body = dumps(flat)
        body_digest = digest(body)
        link = Link(entry, self.head.hash, chain(self.head.hash, entry.seq, body_digest))
        self.appended.append(Sealed(link, flat, body, body_digest, audience(self, entry)))
        self.head = Head(entry.seq, link.hash, self.now)
        return entry

    def attempt(self, job: Callable[["Draft"], T]) -> T:
        """Run `job`. If it raises, nothing that it did remains."""
        head, changes, count = self.head, self.changes.copy(), len(self.appended)
        try:
            return job(self)
        except Exception:
            self.head, self.changes = head, changes
            del self.appended[count:]
            raise
