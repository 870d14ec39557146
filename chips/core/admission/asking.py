"""What approvals and questions have in common: opening one, and being allowed to answer it."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from chips.core.access import is_admin, name_of, people_named
from chips.core.draft import Draft
from chips.core.events.asks import Answering
from chips.core.fields import is_persons_name
from chips.core.log import SYSTEM, Actor
from chips.core.names import as_meant
from chips.core.presenting.asks import ending_of
from chips.core.records.asks import Approval, Ask, ask_class, delay
from chips.core.records.cost import Tally
from chips.core.records.workspace import Harness, Space
from chips.core.refusals import Forbidden, InvalidEvent, RateLimited
from chips.core.schema import to_json
from chips.core.wire import timestamp

MAX_OPEN_ASKS = 1000


def require_unused(draft: Draft, field: str, ask_id: str) -> None:
    if draft.find(ask_class(ask_id), ask_id):
        raise InvalidEvent.at(field, "is already used. A retry repeats its idempotency key too")


def require_room(draft: Draft, harness_id: str) -> None:
    if draft.get(Tally, harness_id).open_asks >= MAX_OPEN_ASKS:
        raise RateLimited(f"This harness has {MAX_OPEN_ASKS} open asks. Wait for an answer.")


def deadline(draft: Draft, seconds: Decimal) -> datetime:
    return draft.now + delay(seconds)


def owner_of(draft: Draft, harness_id: str) -> str:
    return draft.get(Harness, harness_id).owner_id


def spelled_out(draft: Draft, names: tuple[str, ...], owner_id: str) -> tuple[str, ...]:
    meant = (as_meant(draft, name) for name in names)
    return tuple(owner_id if name == "owner" else name for name in meant)


def people_for(
    draft: Draft, owner_id: str, space_id: str, names: tuple[str, ...]
) -> tuple[str, ...]:
    """The people in the space whom `names` stand for."""
    return people_named(draft, draft.get(Space, space_id), spelled_out(draft, names, owner_id))


def require_known_names(
    draft: Draft, owner_id: str, space_id: str, approvers: tuple[str, ...] | None
) -> None:
    """A misspelt name would otherwise leave the ask to the others on its list, unnoticed."""
    for index, name in enumerate(approvers or ()):
        if is_persons_name(name) and not people_for(draft, owner_id, space_id, (name,)):
            raise InvalidEvent.at(
                f"approvers[{index}]", "is not the name of one person in this space"
            )


def may_deny(draft: Draft, sender: Actor, ask: Ask) -> bool:
    return sender.id in ask.approvers or sender.id == ask.requester_id or is_admin(draft, sender)


def require_approver(sender: Actor, ask: Ask) -> None:
    if sender.id not in ask.approvers:
        raise Forbidden("You are not one of this ask's approvers. One of them can hand it on.")


def is_open(draft: Draft, ask: Ask) -> bool:
    return ask.state == "pending" and not draft.is_past(ask.expires_at, ask.seq)


def require_open(draft: Draft, ask: Ask) -> None:
    if is_open(draft, ask):
        return
    if ask.decided_by in (None, "expiry"):
        raise InvalidEvent(f"This ask expired at {timestamp(ask.expires_at)}, unanswered.")
    if ask.resolved_by == SYSTEM.id:
        message = f"This ask has closed. {ending_of(to_json(ask)).words}"
    else:
        message = f"This ask was already answered by {ask.resolved_by_name} ({ask.resolved_by})."
    raise InvalidEvent(message, resolved_by=ask.resolved_by)


def signed_by(draft: Draft, sender: Actor, event: Answering) -> dict[str, Any]:
    """The fields that say who answered."""
    if event.resolved_by is not None and event.resolved_by.lower() != sender.id.lower():
        raise Forbidden("resolved_by can only name the sender.")
    name = name_of(draft, sender)
    return {"resolved_by": sender.id, "resolved_by_name": name, "decided_by": sender.kind}


def by_chips(ask: Ask) -> dict[str, Any]:
    """The fields of an answer that Chips gives itself."""
    return {
        "run_id": ask.run_id,
        "space_id": ask.space_id,
        "resolved_by": "system",
        "resolved_by_name": "Chips",
    }


def about(approval: Approval) -> dict[str, Any]:
    """The fields of an event that Chips logs about an approval."""
    return {
        "run_id": approval.run_id,
        "space_id": approval.space_id,
        "approval_id": approval.approval_id,
    }
