"""How an ask ended, in the words that every screen shows."""

from collections.abc import Mapping
from typing import Any, Literal

from attrs import frozen

from chips.core.text import one_line

Fields = Mapping[str, Any]
Code = Literal[
    "approved",  # By people.
    "edited",
    "denied",
    "answered",
    "allowed",  # By policy.
    "blocked",
    "elsewhere",  # By the harness.
    "withdrawn",
    "not_run",
    "expired",  # By Chips.
    "stopped",
    "abandoned",
    "unanswerable",
]

_BY_POLICY = {"level": "its level", "rule": "a rule", "standing": "a standing answer"}
_LONGEST_REASON = 300


@frozen
class Ending:
    code: Code
    words: str


def _with(opening: str, reason: str | None) -> str:
    return f"{opening}: {one_line(reason, _LONGEST_REASON)}" if reason else f"{opening}."


def ending_of(ask: Fields) -> Ending:
    """`ask` is the JSON of a closed ask, whole or abridged."""
    by, resolution, reason = ask["decided_by"], ask.get("resolution"), ask["reason"]
    if ask.get("outcome") == "skipped" and resolution in ("approved", "edited"):
        return Ending("not_run", _with("Not run", ask["outcome_detail"]))
    if by == "person":
        return _by_people(ask)
    if by in _BY_POLICY:
        code: Code = "allowed" if resolution == "approved" else "blocked"
        return Ending(code, f"{'Allowed' if code == 'allowed' else 'Denied'} by {_BY_POLICY[by]}.")
    if by == "expiry":
        return Ending("expired", f"Expired: nobody answered in time{_what_followed(ask)}.")
    if by == "cancel":
        return _by_chips(ask["cause"] or "stopped", reason)
    if resolution == "denied" or (resolution is None and not ask["answers"]):
        return Ending("withdrawn", _with("Withdrawn by the agent", reason))
    return Ending("elsewhere", _with("The harness says that it was answered there", reason))


def _by_people(ask: Fields) -> Ending:
    code: Code = ask.get("resolution") or "answered"
    names = [each["name"] for each in ask.get("agreed") or ()] if code != "denied" else []
    *others, last = [one_line(name, 60) for name in names or [ask["resolved_by_name"]]]
    who = f"{', '.join(others)} and {last}" if others else last
    verb = "Edited and approved" if code == "edited" else code.capitalize()
    return Ending(code, _with(f"{verb} by {who}", ask["reason"]))


def _what_followed(ask: Fields) -> str:
    if ask.get("fallback") == "allow":
        return ", so its fallback allowed it"
    return ", so its defaults were used" if ask.get("answers") else ""


def _by_chips(cause: str, reason: str | None) -> Ending:
    said = one_line(reason or "", _LONGEST_REASON)
    if cause == "stopped":
        return Ending(
            "stopped", _with("Stopped", said.removeprefix("The run was stopped").lstrip(".: "))
        )
    codes: dict[str, Code] = {
        "dismissed": "denied",
        "abandoned": "abandoned",
        "unanswerable": "unanswerable",
    }
    return Ending(codes[cause], said)
