"""What an erasure takes out of one stored event. Each eraser maps an event's JSON to what stays."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from functools import partial
from typing import Any

from attrs import define, field, frozen

from chips.core.catalog import EVENT_TYPES
from chips.core.events import asks, runs, workspace
from chips.core.events.erasure import LogErased
from chips.core.masking.masker import Masker, may_need_masks
from chips.core.masking.masks import CLOSES, MASK, OPENS, masks_in
from chips.core.masking.texts import free_fields, with_free_texts
from chips.core.text import visible
from chips.core.wire import dumps, timestamp

Flat = dict[str, Any]
Eraser = Callable[[Flat], Flat]

DROPPED = f"{OPENS}dropped{CLOSES}"
ERASED = "erased"
SHORTEST_TEXT = 6

_CUT = "…"
_SHORTEST_STUMP = 8  # Of a secret that was cut short, as a card's parts and reasons are.
_ASKS_REMEMBERED = 1000
# What says who may do what is never rewritten, so that no erasure can pass for a change to it.
_NEVER_ERASED = (LogErased, workspace.PersonEvent)
_OUTLIVES_RETENTION = frozenset(
    (
        *("kind", "match", "model", "tool", "step_id", "question_id", "artifact_id", "reply_to"),
        *("idempotency_key", "session_ref", "repository", "branch", "cwd", "project"),
        *("resolved_by", "resolved_by_name", "name", "approvers", "put_to", "escalate_to"),
    )
)


def _class_of(flat: Flat) -> type:
    return EVENT_TYPES[flat["type"]].cls


def _replaced(masks: dict[str, str], text: str) -> str:
    """`text` with a mask for each of these values, and for any start of one that it ends on."""
    for value, mask in masks.items():
        if value[:_SHORTEST_STUMP] not in text:
            continue
        either = re.compile(f"({MASK.pattern})|{re.escape(value)}")
        *cut, rest = either.sub(partial(_unless_a_mask, mask), text).split(_CUT)
        text = _CUT.join([*(_without_stump(piece, value, mask) for piece in cut), rest])
    return text


def _unless_a_mask(mask: str, found: re.Match[str]) -> str:
    return found[1] or mask


def _without_stump(text: str, value: str, mask: str) -> str:
    start = max(len(text) - len(value), 0)
    while (start := text.find(value[:_SHORTEST_STUMP], start)) >= 0:
        if value.startswith(text[start:]):
            return text[:start] + mask
        start += 1
    return text


@define
class Redaction:
    """Masks `texts` wherever they are. With `scan`, also all that would be masked on arrival."""

    _masker: Masker
    _texts: Collection[str] = field(repr=False)
    _scan: bool
    _by_ask: dict[str, dict[str, str]] = field(factory=dict, repr=False)
    _masks: dict[str, str] = field(init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        tagger = self._masker.tagger
        self._masks = {
            spelled: tagger.mask(ERASED, tagger.salt_of(ERASED), text)
            for text in sorted(self._texts, key=len, reverse=True)
            for spelled in (text, visible(text), dumps(text)[1:-1])
        }

    def __call__(self, flat: Flat) -> Flat:
        cls = _class_of(flat)
        if issubclass(cls, _NEVER_ERASED):
            return flat
        if self._scan:
            flat = self._scanned(flat)
        if self._masks:
            flat = with_free_texts(flat, cls, partial(_replaced, self._masks))
        return flat

    def _scanned(self, flat: Flat) -> Flat:
        sender = flat["actor"]["id"]
        free = [flat.get(name) for name in free_fields(_class_of(flat))]
        if flat.get("approval_id") not in self._by_ask and not may_need_masks(free):
            return flat
        given = {name: value for name, value in flat.items() if name != "judgement"}
        _, secrets = self._masker.mask(given, sender, trusted=True)
        masks = {value: mask for mask, value in secrets.values.items()}
        if ask_id := flat.get("approval_id"):
            masks |= self._by_ask.pop(ask_id, {})
            if masks:
                self._by_ask[ask_id] = masks
                if len(self._by_ask) > _ASKS_REMEMBERED:
                    del self._by_ask[next(iter(self._by_ask))]
        if masks:
            longest_first = {each: masks[each] for each in sorted(masks, key=len, reverse=True)}
            flat = _with_quotes_masked(flat, longest_first)
        return self._masker.mask(flat, sender, trusted=True)[0]


def _with_quotes_masked(fields: Flat, masks: dict[str, str]) -> Flat:
    def replace(text: str) -> str:
        return _replaced({value: mask for value, mask in masks.items() if len(value) > 2}, text)

    changed = dict(fields)
    for name, value in fields.items():
        if name == "judgement":
            changed[name] = _with_quotes_masked(value, masks)
        elif name == "parts":
            changed[name] = [
                part | {"text": replace(part["text"]), "reason": replace(part["reason"])}
                for part in value
            ]
        elif name in ("why", "reason"):
            changed[name] = replace(value)
    return changed


@frozen
class Dropping:
    """Drops what was written in runs and asks `before` a moment. Asks still open are spared."""

    _before: datetime
    _open_asks: Collection[str]

    def __call__(self, flat: Flat) -> Flat:
        cls = _class_of(flat)
        if (
            flat["ts"] >= timestamp(self._before)
            or cls.__module__ not in (asks.__name__, runs.__name__)
            or flat.get("approval_id", flat.get("ask_id")) in self._open_asks
        ):
            return flat
        # A standing answer's rules are policy, and hold for as long as the answer does.
        spared = (
            _OUTLIVES_RETENTION | {"rules"} if cls is asks.ApprovalResolved else _OUTLIVES_RETENTION
        )
        return with_free_texts(flat, cls, lambda _: DROPPED, spared, whole=True)


def rules_broken_by_erasure(value: Any) -> Iterator[Flat]:
    """The rules in a record that hold something back, and that name a text which is now erased."""
    items: Iterable[Any] = value if isinstance(value, list) else ()
    if isinstance(value, dict):
        items = value.values()
        if value.get("decision") in ("ask", "deny") and "match" in value:
            named = masks_in([value["match"], value.get("when")])
            if any(mask.startswith(f"{OPENS}{ERASED}:") for mask in named):
                yield value
    for item in items:
        yield from rules_broken_by_erasure(item)
