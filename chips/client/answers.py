"""What a settled ask means. Only what is recognised here as a yes is one."""

from dataclasses import dataclass
from typing import Any

from chips.client.asks import holds_masks
from chips.client.errors import Denied, Expired, Failure, Stopped
from chips.client.values import Record, text_in

_BY_POLICY = ("level", "rule", "standing")


@dataclass(frozen=True, kw_only=True)
class Approval:
    """A yes to `input`, which is the person's own if `edited`.

    `by` names who agreed, or is None for policy. A replay has the `outcome` that was reported.
    """

    id: str
    input: Any
    edited: bool
    by: str | None
    reason: str | None
    outcome: str | None


@dataclass(frozen=True, kw_only=True)
class Reply:
    """A person's answer to a question: the options that they chose, and what they wrote."""

    choices: tuple[str, ...]
    text: str
    by: str

    def __str__(self) -> str:
        return ", ".join(filter(None, (*self.choices, self.text)))


def stopped() -> Stopped:
    return Stopped("This run was stopped in Chips. Do nothing more.")


def approval_from(ask: Record, request: Record) -> Approval:
    """`ask` is Chips's answer to `request`."""
    _require_an_answer(ask)
    resolution, reason = ask.get("resolution"), text_in(ask, "reason")
    by = text_in(ask, "resolved_by_name") if ask.get("decided_by") == "person" else None
    if resolution == "denied":
        raise Denied(f"Denied by {by or 'a rule in Chips'}{f': {reason}' if reason else '.'}")
    by_policy = ask.get("decided_by") in _BY_POLICY and not request.get("person_only")
    approved = resolution == "approved" and (by or by_policy)
    edited = resolution == "edited" and bool(by) and request["editable"] and "updated_input" in ask
    if not (approved or edited):
        raise Failure("Chips's answer is not a yes that this ask can take.")
    original = request["action"]["input"]
    if edited and holds_masks(ask["updated_input"], original):
        raise Expired("Chips no longer keeps the secrets that the edit needs. Ask again.")
    return Approval(
        id=request["approval_id"],
        input=ask["updated_input"] if edited else original,
        edited=edited,
        by=by and (", ".join(each["name"] for each in ask.get("agreed") or ()) or by),
        reason=reason or None,
        outcome=ask.get("outcome"),
    )


def reply_from(ask: Record) -> Reply:
    _require_an_answer(ask)
    if ask.get("decided_by") != "person" or not ask.get("answers"):
        raise Failure("Chips's answer is not a person's.")
    answer = ask["answers"][0]
    if holds_masks(answer, None):
        raise Expired("Chips no longer keeps the secrets that the answer holds. Ask again.")
    return Reply(
        choices=tuple(answer.get("values") or ()),
        text=text_in(answer, "free_text"),
        by=text_in(ask, "resolved_by_name"),
    )


def _require_an_answer(ask: Record) -> None:
    decided_by = ask.get("decided_by")
    if ask.get("cause") == "stopped" or ask.get("run_state") == "cancelled":
        raise stopped()
    if decided_by == "cancel":
        raise Denied(f"Chips closed this ask unanswered. {text_in(ask, 'reason')}".strip())
    if decided_by == "expiry":
        raise Expired("Nobody answered in Chips in time. Nobody said no, either.")
    if decided_by == "harness":  # An agent can often read its own token.
        raise Denied("This ask was closed with the harness's own token, which is no person's yes.")
