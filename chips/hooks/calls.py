"""A tool call: what it is in Chips's terms, and what its several hooks remember about it."""

import os

from chips.client import asks
from chips.client.connection import Trouble, Unreachable, retry_until
from chips.client.values import Record, cut, new_id, text_in
from chips.hooks.conversation import Conversation, digest, queue
from chips.hooks.harnesses.base import SHELL

_MOST_REMEMBERED = 200
_PATIENCE_WHEN_DOWN = 1


class ToolCall:
    def __init__(self, conversation: Conversation) -> None:
        payload = conversation.payload
        self.conversation = conversation
        self.tool = text_in(payload, "tool_name")
        if not self.tool or not isinstance(payload.get("tool_input"), dict):
            raise Trouble("The hook's input has no tool_name and tool_input that it can read.")
        self.input: Record = payload["tool_input"]
        self.kind = conversation.harness.kind_of(self.tool, payload)
        if self.kind == SHELL and not text_in(self.input, "command"):
            self.kind = f"tool.{self.tool}.call"
        self.use_id = text_in(payload, "tool_use_id")
        self.step_id = cut(self.use_id, 100) or new_id("stp")

    def likeness(self, tool_input: Record) -> str:
        """How hooks that are given no id know a call again. Codex adds a description on the way."""
        if self.tool in ("Bash", "apply_patch"):
            tool_input = {name: tool_input[name] for name in tool_input.keys() - {"description"}}
        return digest(self.tool, sorted(tool_input.items()))

    def remember(self, **facts: object) -> None:
        with self.conversation.memory as state:
            kept = next((each for each in state["calls"] if each["step"] == self.step_id), None)
            if not kept:
                kept = {"step": self.step_id, "use": self.use_id, "like": self.likeness(self.input)}
                state["calls"] = [*state["calls"][-_MOST_REMEMBERED:], kept]
            kept |= facts

    def forget(self) -> None:
        with self.conversation.memory as state:
            state["calls"] = [each for each in state["calls"] if each["step"] != self.step_id]

    def candidates(self, state: Record) -> list[Record]:
        """The remembered calls that this may be, newest first."""
        calls, like = state["calls"][::-1], self.likeness(self.input)
        return [each for each in calls if self.use_id and each["use"] == self.use_id] or [
            each for each in calls if each["like"] == like and not (self.use_id and each["use"])
        ]

    def ask(self, ask_id: str, event: Record) -> Record:
        """Put an ask in Chips and return Chips's first answer. See `wait` for the last."""
        conversation, chips = self.conversation, self.conversation.chips
        event = event | {"idempotency_key": f"{ask_id}-ask"}
        # Noted first, so that a later hook can close the card if this one is killed.
        self.remember(open=ask_id, pid=os.getpid())
        run = conversation.run()
        if run.get("chips_was_down"):
            chips.patience = min(chips.patience, _PATIENCE_WHEN_DOWN)
        deadline = chips.deadline()
        try:
            answer = retry_until(
                lambda: asks.checked(chips, ask_id, conversation.post(event, deadline)), deadline
            )
        except BaseException as failure:
            conversation.note_on(run, chips_was_down=isinstance(failure, Unreachable))
            self._withdraw(ask_id, failure)
            raise
        if run.get("chips_was_down"):
            conversation.note_on(run, chips_was_down=False)
        return answer

    def wait(self, ask_id: str) -> Record:
        try:
            return asks.wait_for(self.conversation.chips, ask_id, self.conversation.expires_in)
        except BaseException as failure:
            self._withdraw(ask_id, failure)
            if isinstance(failure, Unreachable):  # Too late for the desk: the ask is a person's.
                raise Trouble(f"No answer came before the ask expired. {failure}") from None
            raise

    def _withdraw(self, ask_id: str, failure: BaseException) -> None:
        with self.conversation.memory as state:
            state["calls"] = [each for each in state["calls"] if each.get("open") != ask_id]
            queue(state, asks.withdrawal(ask_id, "The agent stopped waiting."))
        if not isinstance(failure, Exception):
            try:
                self.conversation.send_reports()
            except Trouble:
                pass  # It stays in the outbox.


def withdraw_leftovers(state: Record, why: str, everything: bool = False) -> None:
    """Close cards that no hook waits for, or that the desk has dealt with, and forget the rest."""
    waiting = []
    for call in state["calls"]:
        if not call.get("open"):
            continue
        if everything or call.get("prompted") or not _is_running(call["pid"]):
            queue(state, asks.withdrawal(call["open"], why))
        else:
            waiting.append(call)
    state["calls"] = waiting


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True
