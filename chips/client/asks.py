"""Waiting for the answer to an approval or a question, and taking one back."""

import time
from collections.abc import Callable

from chips.client.connection import ROUND_SECONDS, Connection, Trouble, retry_until
from chips.client.values import Record

_GRACE_SECONDS = 5  # For Chips to say "expired" itself.
_SHORTEST_ROUND_SECONDS = 0.2


def _is_question(ask_id: str) -> bool:
    return ask_id.startswith("qst_")


def checked(chips: Connection, ask_id: str, answer: Record) -> Record:
    """`answer`, if it is about this very ask."""
    if answer.get("ask_id" if _is_question(ask_id) else "approval_id") != ask_id:
        raise chips.unreachable("its answer is not about this ask")
    return answer


def is_settled(ask: Record) -> bool:
    return bool(ask.get("resolution")) or ask.get("state") == "resolved"


def wait_for(
    chips: Connection,
    ask_id: str,
    expires_in: float,
    round_seconds: float = ROUND_SECONDS,
    moot: Callable[[], bool] = lambda: False,
) -> Record:
    """The ask, once it is settled or `moot`. Each round stands alone, so a restart costs one."""
    path = f"/{'questions' if _is_question(ask_id) else 'approvals'}/{ask_id}/wait"
    deadline = time.time() + expires_in + min(_GRACE_SECONDS, chips.patience)

    def one_round() -> Record:
        until = min(time.time() + round_seconds + chips.patience, deadline)
        answer = chips.request("GET", f"{path}?timeout={round_seconds}", None, until)
        return checked(chips, ask_id, answer)

    while (began := time.time()) < deadline:
        ask = retry_until(one_round, deadline)
        if is_settled(ask) or moot():
            return ask
        time.sleep(max(0, min(began - time.time(), 0) + _SHORTEST_ROUND_SECONDS))
    raise Trouble("Nobody answered in Chips in time.")


def withdrawal(ask_id: str, why: str) -> Record:
    if _is_question(ask_id):
        return {"type": "question.answered", "ask_id": ask_id, "answers": []}
    return {"type": "approval.resolved", "approval_id": ask_id, "decision": "denied", "reason": why}
