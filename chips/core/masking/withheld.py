"""Keeping true values beside the log for as long as somebody needs them."""

from datetime import timedelta

from chips.core.draft import Draft
from chips.core.events import asks
from chips.core.events.base import Event
from chips.core.events.runs import RunSteer
from chips.core.log import Entry
from chips.core.masking.masks import Secrets, Tagger, masks_in
from chips.core.records.asks import Ask, ask_class
from chips.core.records.runs import Run
from chips.core.records.secrets import MaskingKey, Withheld
from chips.core.refusals import InvalidEvent

KEPT_AFTER_ANSWER = timedelta(minutes=10)
KEPT_FOR_A_STEER = timedelta(hours=1)


def withhold(draft: Draft, entry: Entry, secrets: Secrets) -> None:
    """Keep the values that a harness will read back. Any other event's are gone from here on."""
    event, values = entry.event, dict(secrets.values)
    if isinstance(event, RunSteer):
        until = int((draft.now + KEPT_FOR_A_STEER).timestamp())
        draft.put(Withheld(id=f"{event.run_id}/{entry.seq}", values=values, until=until))
    elif isinstance(event, asks.AskEvent) and not isinstance(event, asks.ApprovalExecuted):
        earlier = draft.find(Withheld, event.ask_id)
        draft.put(Withheld(id=event.ask_id, values=earlier.values | values if earlier else values))


def secrets_of(draft: Draft, ask: Ask) -> Secrets:
    kept = draft.find(Withheld, ask.record_id)
    if kept is None or (
        ask.resolved_at and draft.is_past(ask.resolved_at + KEPT_AFTER_ANSWER, ask.seq)
    ):
        return Secrets()
    return Secrets(kept.values, Tagger(draft.get(MaskingKey, MaskingKey.ID).key.encode()))


def secrets_of_steers(draft: Draft, run: Run) -> Secrets:
    values: dict[str, str] = {}
    for steer in run.steers:
        kept = masks_in(steer.text) and draft.find(Withheld, f"{run.run_id}/{steer.seq}")
        if kept and draft.now.timestamp() < kept.until:
            values |= kept.values
    return Secrets(values)


def require_restorable(draft: Draft, event: Event, secrets: Secrets) -> None:
    """A harness would run a mask that has no value as it is written."""
    if isinstance(event, asks.ApprovalResolved) and (masks := masks_in(event.updated_input)):
        known = secrets_of(draft, ask := draft.get(ask_class(event.ask_id), event.ask_id)) | secrets
        if ask.state == "pending" and (unknown := masks - known.values.keys()):
            problem = f"holds {min(unknown)}, which has no value in this ask. Type the value"
            raise InvalidEvent.at("updated_input", problem)
