"""What every event goes through: is it a repeat, where does it land, and is it admitted."""

from collections.abc import Callable

from attrs import evolve

from chips.core.access import require_member
from chips.core.admission.prepared import Prepared
from chips.core.catalog import EVENT_TYPES
from chips.core.draft import Draft
from chips.core.events import asks, erasure, runs, workspace
from chips.core.events.base import Event
from chips.core.log import Actor, Entry, receipt_for
from chips.core.masking.masks import NO_SECRETS, Secrets
from chips.core.masking.withheld import require_restorable, withhold
from chips.core.names import as_stored
from chips.core.records.asks import Ask, ask_class
from chips.core.records.runs import ENDED, Run
from chips.core.records.workspace import Harness
from chips.core.refusals import Forbidden, InvalidEvent, NotFound
from chips.core.repeats import require_true_repeat

# All that an ended run still takes: the answer to something that it asked, and what came of it.
_AFTER_THE_END = (asks.ApprovalResolved, asks.ApprovalExecuted, asks.QuestionAnswered)
_NEED_NO_SPACE = (workspace.HarnessEvent, workspace.PresenceUpdated, erasure.RetentionSet)


def once(draft: Draft, sender: Actor, key: str, write: Callable[[], Entry]) -> tuple[Entry, bool]:
    """Do `write` unless the sender has used `key`. Returns the entry and whether it is a repeat."""
    if first := draft.find(Entry, receipt_for(sender, key)):
        return first, True
    return write(), False


def submit(
    draft: Draft, sender: Actor, event: Event, prepared: Prepared, secrets: Secrets = NO_SECRETS
) -> tuple[Entry, bool]:
    def write() -> Entry:
        placed = _place(draft, sender, event)
        require_restorable(draft, placed, secrets)
        entry = EVENT_TYPES[event.type].admit(draft, sender, placed, prepared)
        if secrets:
            withhold(draft, entry, secrets)
        return entry

    assert event.idempotency_key
    entry, is_repeat = once(draft, sender, event.idempotency_key, write)
    if is_repeat:
        require_true_repeat(as_stored(draft, event), asks.as_sent(entry.event))
    return entry, is_repeat


def _place(draft: Draft, sender: Actor, event: Event) -> Event:
    """Fill in the event's run and space, and check that the sender may write there."""
    run_id, space_id = event.run_id, event.space_id
    run = None
    if run_id and not isinstance(event, runs.RunStarted):
        run = draft.find(Run, run_id)
        if run is None:
            raise NotFound(f"There is no run {run_id}. A run begins with run.started.")
        space_id = _space_of(run, sender, space_id)
    if isinstance(event, asks.AskEvent) and not isinstance(event, asks.Asking):
        kind = ask_class(event.ask_id)
        ask = draft.find(kind, event.ask_id)
        if ask is None:
            raise NotFound(f"There is no {kind.__name__.lower()} {event.ask_id}.")
        space_id = _space_of(ask, sender, space_id)
        if run_id not in (None, ask.run_id):
            raise InvalidEvent.at("run_id", f"is not the run that asked {event.ask_id}")
        run_id = ask.run_id
        run = draft.get(Run, run_id) if run_id else None
    if not space_id and sender.kind == "harness":
        space_id = draft.get(Harness, sender.id).home_space_id

    if space_id and not isinstance(event, workspace.SpaceCreated):
        require_member(draft, sender, space_id)
    elif not space_id and not isinstance(event, _NEED_NO_SPACE):
        raise InvalidEvent.at("space_id", "is required when there is no run_id")
    if run and run.state in ENDED and not isinstance(event, _AFTER_THE_END):
        raise InvalidEvent(
            f"The run has ended ({run.state}), and takes only answers to what it asked.",
            run_state=run.state,
        )
    return evolve(event, run_id=run_id, space_id=space_id)


def _space_of(work: Run | Ask, sender: Actor, named_space: str | None) -> str:
    if sender.kind == "harness" and work.harness_id != sender.id:
        raise Forbidden(f"{work.record_id} belongs to another harness.")
    if named_space not in (None, work.space_id):
        raise Forbidden(f"{work.record_id} is in another space.")
    return work.space_id
