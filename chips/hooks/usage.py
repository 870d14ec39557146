"""Counts tokens in a harness's transcripts, reading only what is new."""

import os
import time

from chips.client.values import Record, decode, text_in
from chips.hooks.conversation import Conversation, queue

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
    counted, calls = dict(before.get("counted", {})), list[Record]()
    for path in _transcripts(conversation):
        place = counted.get(path) or {"to": 0, "replies": {}}
        counted[path], news = _count(conversation, path, place)
        calls += news
    with conversation.memory as state:
        if state.get("counted") != before.get("counted"):  # A parallel hook got there first.
            return
        state |= {"counted": counted, "counted_at": time.time()}
        # Summed, they would be priced as one long prompt, which can cost twice as much.
        for call in calls:
            usage = {"type": "usage", "scope": "step", **call}
            # A run that has ended takes nothing more, but its space does.
            late = usage | {"space_id": state["run"].get("space_id")}
            queue(state, usage | {"run_id": state["run"]["id"]}, late)


def _count(conversation: Conversation, path: str, place: Record) -> tuple[Record, list[Record]]:
    """The new place in `path`, and what each model call has used since `place`."""
    replies, read_to = dict(place["replies"]), min(place["to"], os.path.getsize(path))
    calls: dict[str, Record] = {}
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
                known, reported = replies.get(reply_id, {}), place["replies"].get(reply_id, {})
                replies[reply_id] = used = {key: max(used[key], known.get(key, 0)) for key in used}
                new = {key: used[key] - reported.get(key, 0) for key in used}
                if any(new.values()):
                    model = model or text_in(conversation.payload, "model") or "unknown"
                    calls[reply_id] = {"model": model, **new}
    latest = dict(list(replies.items())[-_REPLIES_REMEMBERED:])
    return {"to": read_to, "replies": latest}, list(calls.values())
