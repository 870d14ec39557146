"""An event in one line."""

from functools import lru_cache

import simplejson

from chips.cli.terminal.output import money
from chips.client.values import Record
from chips.core.text import one_line

ENVELOPE = ("id", "seq", "ts", "type", "actor", "run_id", "space_id", "digest", "hash")

_SUBJECTS = ("approval_id", "ask_id", "token_id", "device_id", "participant_id", "harness_id")
_TELLING = (
    *("decision", "outcome", "goal", "text", "summary", "error", "verb_phrase", "status"),
    *("title", "name", "role", "label", "model", "to", "reason", "detail"),
)
_NO_GIST = {*ENVELOPE, *_SUBJECTS, "idempotency_key", "erased"}

_as_text = simplejson.JSONEncoder(ensure_ascii=False).encode


def own_fields(event: Record) -> Record:
    return {name: value for name, value in event.items() if name not in ENVELOPE}


@lru_cache(maxsize=256)  # Events of one type have much the same fields.
def _telling(*names: str) -> list[str]:
    return [name for name in _TELLING if name in names]


def gist(event: Record) -> str:
    """The event in a line. `--json` and `chips show` have the whole."""
    if action := event.get("action"):
        given = action.get("input")
        command = given.get("command") if isinstance(given, dict) else None
        words = [action["kind"], command if isinstance(command, str) else _as_text(given)]
    elif questions := event.get("questions"):
        words = [question.get("prompt", "") for question in questions]
    elif answers := event.get("answers"):
        words = [_as_text(answers)]
    else:
        words = [event[name] for name in _telling(*event) if isinstance(event[name], str)]
    if event["type"] == "usage":
        words.append(money(event["cost"]["usd"] if "cost" in event else None))
    if not (said := " · ".join(words)):
        rest = {name: value for name, value in event.items() if name not in _NO_GIST}
        said = _as_text(rest) if rest else ""
    for name in _SUBJECTS:
        if name in event:
            return one_line(f"{event[name]} {said}".rstrip())
    return one_line(said)
