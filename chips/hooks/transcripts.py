"""Reads what is new in a harness's transcripts: tokens, failures, and calls that no hook saw."""

import os
import time
from collections.abc import Iterator

from chips.client.errors import Failure
from chips.client.values import Record, cut_between_words, decode, text_in
from chips.hooks.calls import ToolCall
from chips.hooks.conversation import Conversation, queue
from chips.hooks.harnesses.base import BOOKKEEPING, QUESTION, READ
from chips.hooks.memory import Memory, digest
from chips.hooks.outcomes import report_unapproved, take_in_spool

_IDS_REMEMBERED = 500
_ODD_LINE = (Failure, ValueError, LookupError, TypeError, AttributeError)


def _bookmarks(conversation: Conversation) -> Memory:
    """Kept apart, so that the gate need not read them."""
    return Memory(conversation.memory.folder, f"{conversation.memory.name}.read")


def _paths(conversation: Conversation, known: Record) -> list[str]:
    main = conversation.transcript
    paths = conversation.harness.transcripts(main, conversation.ref) if main else []
    unique = dict.fromkeys([*paths, *known])
    return [path for path in unique if os.path.isfile(path) and os.access(path, os.R_OK)]


def skip_history(conversation: Conversation, again: bool = False) -> None:
    """What a conversation did before Chips saw it belongs to no run.

    A fork copies its history in later, so lines are also told by their times.
    """
    with _bookmarks(conversation) as marks:
        if "since" in marks and not again:
            return
        now = time.time()
        marks["since"] = (
            time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f"{now % 1:.4f}"[1:5]
        )
        places = marks.setdefault("places", {})
        if conversation.payload.get("source") != "startup":
            for path in _paths(conversation, places):
                places[path] = {"to": os.path.getsize(path)}


def read_on(conversation: Conversation) -> None:
    """Queue the reports on all that has been written since the last reading."""
    before = conversation.memory.read()
    if not before["run"]:
        return
    with _bookmarks(conversation) as marks:
        marks.setdefault("places", before.get("counted", {}))  # Where release 0.1 kept them.
        reading = _Reading(conversation, marks)
        for path in _paths(conversation, marks["places"]):
            reading.read(path)
        take_in_spool(conversation)
        with conversation.memory as state:
            reading.report(state)


class _Reading:
    def __init__(self, conversation: Conversation, marks: Record) -> None:
        self._conversation, self._harness = conversation, conversation.harness
        self._marks = marks
        self._reported: Record = marks.get("replies", {})
        self._replies: Record = {}
        self._calls: Record = {}
        self._failure: str | None = None

    def read(self, path: str) -> None:
        place = self._marks["places"].setdefault(path, {"to": 0})
        place["to"] = min(place["to"], os.path.getsize(path))
        for line in self._lines(path, place, self._harness.transcript_marks):
            if (text_in(line, "timestamp") or "later") < self._marks.get("since", ""):
                continue
            try:
                place["model"] = self._harness.model_in(line) or place.get("model")
                self._note_reply(line, path, place)
                if path == self._conversation.transcript:
                    self._failure = self._harness.failure_in(line) or self._failure
                for use_id, tool, tool_input, has_run in self._harness.calls_ended_in(line):
                    self._calls[use_id] = path, tool, tool_input, has_run
            except _ODD_LINE:
                continue

    def _lines(self, path: str, place: Record, marks: tuple[bytes, ...]) -> Iterator[Record]:
        with open(path, "rb") as file:
            file.seek(place["to"])
            for text in file:
                if not text.endswith(b"\n"):
                    return
                place["to"] += len(text)
                try:
                    if any(mark in text for mark in marks):
                        yield decode(text)
                except ValueError:
                    continue

    def _note_reply(self, line: Record, path: str, place: Record) -> None:
        reply = self._harness.reply_in(line)
        if not (reply and all(isinstance(count, int) for count in reply[2].values())):
            return
        reply_id, model, used = reply
        if not self._harness.reply_ids_are_unique:
            reply_id = digest(self._conversation.ref, path, reply_id)
        # A reply is written again as it grows.
        known = self._replies.get(reply_id, {}).get("used") or self._reported.get(reply_id, {})
        self._replies[reply_id] = {
            "model": model or place["model"] or text_in(self._conversation.payload, "model"),
            "used": {key: max(used[key], known.get(key, 0)) for key in used},
        }
        if path == self._conversation.transcript:
            self._failure = ""

    def report(self, state: Record) -> None:
        run = state["run"]
        if self._failure is not None:
            run["failure"] = cut_between_words(self._failure, 1000)
        # Summed, replies would be priced as one long prompt, which can cost twice as much.
        for reply_id, reply in self._replies.items():
            used, reported = reply["used"], self._reported.get(reply_id, {})
            new = {key: used[key] - reported.get(key, 0) for key in used}
            if any(new.values()):
                usage = {"type": "usage", "scope": "step", "model": reply["model"] or "unknown"}
                # By this key, Chips counts a reply once however many conversations hold it.
                key = digest(reply_id, used)
                queue(state, usage | new | {"run_id": run["id"], "idempotency_key": key})
            self._reported[reply_id] = used
        self._marks["replies"] = dict(list(self._reported.items())[-_IDS_REMEMBERED:])
        if "since" in self._marks:
            self._compare_calls(state)

    def _compare_calls(self, state: Record) -> None:
        heard, compared = state.setdefault("heard", []), self._marks.get("compared", [])
        unheard = []
        for use_id, (path, tool, tool_input, has_run) in self._calls.items():
            if use_id in compared:
                continue
            compared.append(use_id)
            if use_id in heard:
                heard.remove(use_id)
            elif call := self._call(path, use_id, tool, tool_input):
                if (key := f"{call.tool} {call.like}") in heard:
                    heard.remove(key)
                else:
                    unheard.append((call, has_run))
        for call, has_run in unheard:
            # With no ids, a call that a hook edited is known only by its tool.
            if key := next((each for each in heard if each.startswith(f"{call.tool} ")), ""):
                heard.remove(key)
            elif has_run and call.kind not in (BOOKKEEPING, QUESTION, READ):  # People read too.
                report_unapproved(state, call, "unasked")
        self._marks["compared"] = compared[-_IDS_REMEMBERED:]

    def _call(self, path: str, use_id: str, tool: str, tool_input: object) -> ToolCall | None:
        if not tool:  # Only the line that began it says what it was.
            lines = self._lines(path, {"to": 0}, (use_id.encode(),))
            begun = (self._harness.call_begun_in(line, use_id) for line in lines)
            tool, tool_input = next(filter(None, begun), ("", None))
        raw = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": use_id}
        try:
            return ToolCall(
                self._conversation, self._harness.payload(raw, self._conversation.event)
            )
        except Failure:
            return None
