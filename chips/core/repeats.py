"""Whether a write under a used key is truly the first one again."""

from typing import Any

import simplejson

from chips.core.catalog import EVENT_TYPES
from chips.core.events import asks, workspace
from chips.core.events.base import Event
from chips.core.events.senders import PERSON
from chips.core.refusals import Conflict
from chips.core.schema import sendable, to_json

# A retry may mint a new id for what it creates, and an ask's outcome comes back with the first id.
_WHAT_IS_ASKED = ("run_id", "space_id", "action", "cwd", "questions")
_MAY_DIFFER = ("idempotency_key", "reason", "resolved_by", "replaces")
_FILLED_IN = ("run_id", "space_id", "width")


def require_true_repeat(event: Event, first: Event) -> None:
    """To call these duplicates would hand one action another's yes, or report a Stop in vain.

    What only reports, such as a message or a step, is a repeat whatever it holds.
    """
    if isinstance(event, asks.Asking):
        compared = [name for name in _WHAT_IS_ASKED if hasattr(event, name)]
    elif isinstance(event, asks.Answering) or (
        EVENT_TYPES[event.type].senders == PERSON and not isinstance(event, workspace.SpaceCreated)
    ):
        compared = [name for name in sendable(type(event)) if name not in _MAY_DIFFER]
    else:
        return
    sent, stored = to_json(event), to_json(first)
    if isinstance(event, asks.Asking):
        left_out = {"space_id"} - sent.keys()
    else:
        left_out = (
            set() if isinstance(event, workspace.HarnessEvent) else {*_FILLED_IN} - sent.keys()
        )
    if type(first) is not type(event) or any(
        _spelled(sent.get(name)) != _spelled(stored.get(name))
        for name in compared
        if name not in left_out
    ):
        raise key_reused()


def key_reused() -> Conflict:
    return Conflict(
        "This idempotency key was used for another action, run or decision. Use a new key."
    )


def _spelled(value: Any) -> str:
    # As text, because in Python true equals 1.
    return simplejson.dumps(value, sort_keys=True)
