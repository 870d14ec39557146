"""The few words that an ask is listed by, and the few more that a search finds it by."""

from collections.abc import Iterable, Iterator
from typing import Any

from chips.core.actions import Action

# The input fields that say most about an action, best first.
_TELLING_FIELDS = ("command", "file_path", "path", "url", "pattern", "query")
_SCRIPT_QUESTION = "script.continue"
_PLAN = "plan.approve"
_EXCERPT = 1000


def gist_of(action: Action, question: str | None) -> str:
    """The text that says most about an action."""
    if question and action.kind == _SCRIPT_QUESTION:
        return question
    fields = action.input if isinstance(action.input, dict) else {}
    if action.kind == _PLAN and isinstance(plan := fields.get("plan"), str):
        return plan.lstrip("# \t\r\n").partition("\n")[0].rstrip("\r") or action.kind
    telling = (fields.get(name) for name in _TELLING_FIELDS)
    return next((text for text in telling if text and isinstance(text, str)), action.kind)


def texts_in(given: Any) -> Iterator[str]:
    """An input's plain values."""
    for value in given.values() if isinstance(given, dict) else [given]:
        if not isinstance(value, dict | list):
            yield str(value)


def excerpts_of(texts: Iterable[str | None]) -> tuple[str, ...]:
    """The start and the end of these texts together."""
    joined = " ".join(filter(None, texts))
    if len(joined) <= 2 * _EXCERPT:
        return (joined,) if joined else ()
    return joined[:_EXCERPT], joined[-_EXCERPT:]
