"""Counts tokens in a harness's transcripts, reading only what is new."""

import os
import time

from chips.hooks.conversation import Conversation, queue
from chips.hooks.records import Record, decode, text_in

_REPLIES_REMEMBERED = 20


def _transcripts(conversation: Conversation) -> list[str]:
    main = text_in(conversation.payload, "transcript_path")
    paths = conversation.harness.transcripts(main) if main else []
    return [path for path in paths if os.path.isfile(path) and os.access(path, os.R_OK)]


def skip_history(conversation: Conversation, state: Record) -> None:
    """What a conversation spent before Chips first saw it belongs to no run."""
    if "counted" in state and not conversation.subagent:
        return
    counted = state.setdefault("counted", {})
    if conversation.payload.get("source") != "startup":
        for path in _transcripts(conversation):
            counted.setdefault(path, {"to": os.path.getsize(path), "replies": {}})


def queue_usage(conversation: Conversation, unless_within: float = 0) -> None:
    before = conversation.memory.read()
    if not before["run"] or time.time() - before.get("counted_at", 0) < unless_within:
        return
    counted, by_model = dict(before.get("counted", {})), dict[str, dict[str, int]]()
    for path in _transcripts(conversation):
        place = counted.get(path) or {"to": 0, "replies": {}}
        counted[path] = _count(conversation, path, place, by_model)
    with conversation.memory as state:
        if state.get("counted") != before.get("counted"):  # A parallel hook got there first.
            return
        state |= {"counted": counted, "counted_at": time.time()}
        for model, used in by_model.items():
            usage = {"type": "usage", "scope": "step", "model": model, **used}
            # A run that has ended takes nothing more, but its space does.
            late = usage | {"space_id": state["run"].get("space_id")}
            queue(state, usage | {"run_id": state["run"]["id"]}, late)


def _count(
    conversation: Conversation, path: str, place: Record, by_model: dict[str, dict[str, int]]
) -> Record:
    """Add what `path` has gained since `place` to `by_model`, and return the new place."""
    replies, read_to = dict(place["replies"]), min(place["to"], os.path.getsize(path))
    with open(path, "rb") as file:
        file.seek(read_to)
        for line in file:
            if not line.endswith(b"\n"):
                break
            read_to += len(line)
            try:
                reply = conversation.harness.reply_in(decode(line)) if b'tokens"' in line else None
            except (ValueError, LookupError, TypeError, AttributeError):
                continue
            if reply and all(isinstance(count, int) for count in reply[2].values()):
                reply_id, model, used = reply
                # A reply is written again as it grows.
                known = replies.get(reply_id, {})
                replies[reply_id] = used = {key: max(used[key], known.get(key, 0)) for key in used}
                if used != known and any(used.values()):
                    model = model or text_in(conversation.payload, "model") or "unknown"
                    total = by_model.setdefault(model, dict.fromkeys(used, 0))
                    total |= {key: total[key] + used[key] - known.get(key, 0) for key in used}
    return {"to": read_to, "replies": dict(list(replies.items())[-_REPLIES_REMEMBERED:])}
