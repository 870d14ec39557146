"""Waiting for the answer to an approval or a question, and taking one back."""

import time

from chips.client.endpoint import ROUND_SECONDS, retrying
from chips.client.errors import Expired
from chips.client.flows import Wait, block
from chips.client.values import Record, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from chips.client.connection import Connection
    from chips.client.flows import Flow

_GRACE_SECONDS = 5  # For Chips to say "expired" itself.
_SHORTEST_ROUND_SECONDS = 0.2


def _is_question(ask_id: str) -> bool:
    return ask_id.startswith("qst_")


def path_of(ask_id: str) -> str:
    return f"/{'questions' if _is_question(ask_id) else 'approvals'}/{ask_id}"


def checked(chips: "Connection", ask_id: str, answer: Record) -> Record:
    """`answer`, if it is about this very ask."""
    if answer.get("ask_id" if _is_question(ask_id) else "approval_id") != ask_id:
        raise chips.unreachable("its answer is not about this ask")
    return answer


def is_settled(ask: Record) -> bool:
    return bool(ask.get("resolution")) or ask.get("state") == "resolved"


def wait_for(
    chips: "Connection",
    ask_id: str,
    expires_in: float,
    round_seconds: float = ROUND_SECONDS,
    moot: "Callable[[], bool]" = lambda: False,
) -> Record:
    return block(waiting_for(chips, ask_id, expires_in, round_seconds, moot))


def waiting_for(
    chips: "Connection",
    ask_id: str,
    expires_in: float,
    round_seconds: float = ROUND_SECONDS,
    moot: "Callable[[], bool]" = lambda: False,
) -> "Flow[Record]":
    """The ask, once it is settled or `moot`. Each round stands alone, so a restart costs one."""
    path = f"{path_of(ask_id)}/wait?timeout={round_seconds}"
    deadline = time.time() + expires_in + min(_GRACE_SECONDS, chips.patience)

    def one_round() -> "Flow[Record]":
        until = min(time.time() + round_seconds + chips.patience, deadline)
        return checked(chips, ask_id, (yield from chips.requesting("GET", path, None, until)))

    while (began := time.time()) < deadline:
        ask = yield from retrying(one_round, deadline)
        if is_settled(ask) or moot():
            return ask
        yield Wait(min(began - time.time(), 0) + _SHORTEST_ROUND_SECONDS)
    raise Expired("Nobody answered in Chips in time.")


def withdrawal(ask_id: str, why: str) -> Record:
    if _is_question(ask_id):
        return {"type": "question.answered", "ask_id": ask_id, "answers": []}
    return {"type": "approval.resolved", "approval_id": ask_id, "decision": "denied", "reason": why}


def holds_masks(edited: object, original: object) -> bool:
    """Whether an edit has a mask in place of a secret, as it does once Chips has deleted those."""
    import re

    def masks(value: object) -> set[str]:
        return set(re.findall("\u2039[a-z-]+(?::[a-z2-7]{16})?\u203a", encode(value).decode()))

    return bool(masks(edited) - masks(original))
