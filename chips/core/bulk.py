"""The bulk of a large ask is kept once, in the log, and its record holds an abridged copy.

So closing, listing or waiting for an ask costs the same however large its input is. An abridged
action is only for lists: whatever judges an ask, or shows it for approval, restores it first.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from attrs import evolve, has

from chips.core.events import asks
from chips.core.events.base import Event
from chips.core.log import Entry
from chips.core.policy import Offer
from chips.core.records.asks import Ask
from chips.core.schema import to_json
from chips.core.wire import abridge, dumps

A = TypeVar("A", bound=Ask)

MOST_IN_A_RECORD = 8192
_PROMPTS_KEPT = 4


def _cut(value: Any) -> Any:
    return abridge({"": value})[""]


def _cut_prompt(prompt: asks.Prompt) -> asks.Prompt:
    return evolve(prompt, prompt=_cut(prompt.prompt), options=(), default_value=None)


def _cut_answer(answer: asks.Answer) -> asks.Answer:
    return evolve(answer, values=tuple(_cut(answer.values[:4])), free_text=_cut(answer.free_text))


# How each field is abridged, where that is more than cutting its JSON.
_ABRIDGED: dict[str, Callable[[Any], Any]] = {
    "action": lambda action: evolve(action, input=_cut(action.input)),
    "preview": lambda shown: evolve(shown, body=_cut(shown.body), title=_cut(shown.title)),
    "questions": lambda prompts: tuple(map(_cut_prompt, prompts[:_PROMPTS_KEPT])),
    "answers": lambda answers: tuple(map(_cut_answer, answers[:_PROMPTS_KEPT])),
    **dict.fromkeys(("input_schema", "facts"), lambda _: None),
    **dict.fromkeys(("parts", "rules", "offers"), lambda _: ()),
}
# These are small, or else about as large as an offer's words, which cost less to weigh.
_UNWEIGHED = ("parts", "rules")


def _bulk_of(event: Event) -> dict[str, Any]:
    """The fields of its ask that an event sets, and that have no bound but the body's."""
    match event:
        case asks.ApprovalRequest(judgement=asks.Judgement() as judgement):
            return {
                "action": event.action,
                "question": event.question,
                "effect": event.effect,
                "preview": event.preview,
                "context": event.context,
                "input_schema": event.input_schema,
                "facts": event.facts,
                "parts": judgement.parts,
                "rules": judgement.rules,
                "offers": judgement.offers or (),
            }
        case asks.ApprovalResolved():  # Nothing is on offer any more.
            return {"updated_input": event.updated_input, "reason": event.reason, "offers": ()}
        case asks.ApprovalAgreed():
            return {"updated_input": event.updated_input}
        case asks.ApprovalExecuted():
            return {"outcome_detail": event.detail}
        case asks.QuestionAsk():
            return {"questions": event.questions}
        case asks.QuestionAnswered():
            return {"answers": event.answers, "reason": event.reason}
    return {}


def _weight(value: Any) -> int:
    if isinstance(value, tuple):
        return sum(map(_weight, value))
    if isinstance(value, Offer):
        return 3 * _weight(value.words)
    if isinstance(value, str) and (value.isascii() or len(value) > MOST_IN_A_RECORD):
        return len(value)
    return len(dumps(to_json(value) if has(type(value)) else value))


def to_keep(entry: Entry, in_log: dict[str, int]) -> dict[str, Any]:
    """The bulky fields that an entry sets, as its ask's record holds them."""
    fields = _bulk_of(entry.event)
    weight = sum(_weight(v) for name, v in fields.items() if v and name not in _UNWEIGHED)
    if weight <= MOST_IN_A_RECORD and not in_log:
        return fields
    in_log = {name: seq for name, seq in in_log.items() if name not in fields}
    if weight > MOST_IN_A_RECORD:
        large = {name: _ABRIDGED.get(name, _cut)(value) for name, value in fields.items() if value}
        fields, in_log = fields | large, in_log | dict.fromkeys(large, entry.seq)
    return fields | {"in_log": in_log, "truncated": bool(in_log)}


def restored(ask: A, entry: Entry) -> A:
    """The ask with those of its fields whole that it left to this entry."""
    whole = {
        n: value for n, value in _bulk_of(entry.event).items() if ask.in_log.get(n) == entry.seq
    }
    in_log = {name: seq for name, seq in ask.in_log.items() if name not in whole}
    return evolve(ask, **whole, in_log=in_log, truncated=bool(in_log))
