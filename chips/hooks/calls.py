"""A tool call: what it is in Chips's terms, and what its several hooks remember about it.

Each remembered call has its `step`, the harness's id for it (`use`), its `tool` and a digest of
its input (`like`). While Chips is asked it has `open`, and the `pids` of the hooks that wait. Then
it has the `approval`, and is `refused` or waits to be heard of again once it has run.
"""

import os
import time

from chips.client import asks
from chips.client.endpoint import retry_until
from chips.client.errors import Failure, Stopped, Unreachable
from chips.client.ids import id_for, new_id
from chips.client.values import Record, cut, text_in
from chips.hooks import processes
from chips.hooks.conversation import STOPPED, Conversation, queue
from chips.hooks.harnesses.base import SHELL
from chips.hooks.memory import digest

TYPE_CHECKING = False  # Importing typing would cost each tool call several milliseconds.
if TYPE_CHECKING:
    from collections.abc import Callable

_MOST_REMEMBERED = 200
_PATIENCE_WHEN_DOWN = 1


class ToolCall:
    def __init__(self, conversation: Conversation, payload: Record | None = None) -> None:
        self.conversation = conversation
        self.payload = payload = payload or conversation.payload
        self.tool = text_in(payload, "tool_name")
        if not self.tool or not isinstance(payload.get("tool_input"), dict):
            raise Failure("The hook's input has no tool_name and tool_input that it can read.")
        self.input: Record = payload["tool_input"]
        self.kind = conversation.harness.kind_of(self.tool, payload)
        if self.kind == SHELL and not text_in(self.input, "command"):
            self.kind = f"tool.{self.tool}.call"
        self.use_id = text_in(payload, "tool_use_id")
        self.parent_id = text_in(payload, "parent_tool_use_id")
        self.step_id = cut(self.use_id, 100) or new_id("stp")
        self.like = self.likeness(self.input)
        self.ask_id = ""
        self.run: Record = {}

    def likeness(self, tool_input: Record) -> str:
        """Equal for inputs that do the same, however the harness has passed them round."""
        remarks = self.conversation.harness.remarks.get(self.tool, ())
        meant = {
            name: value
            for name, value in tool_input.items()
            if name not in remarks and value not in (None, "") and value is not False
        }
        return digest(self.tool, _plain(meant))

    def candidates(self, state: Record) -> list[Record]:
        """The remembered calls with this very input that this may be, newest first."""
        return [
            each
            for each in reversed(state["calls"])
            if each["like"] == self.like and (not self.use_id or each["use"] in ("", self.use_id))
        ]

    def begin(self, prefix: str, at_desk: bool = False) -> Record:
        """Remember the call, with the id for its ask. Returns what earlier hooks knew of it.

        Where two sets of hooks are installed, each fires for the same event. Such twins get the
        same id, and so share one card.
        """
        firing, line = digest(self.payload), digest(processes.own_line())
        with self.conversation.memory as state:
            alike = self.candidates(state)
            unprompted = [e for e in alike if not (e.get("prompted") or e.get("refused"))]
            kept = unprompted[0] if at_desk and unprompted else None
            twins = [each for each in state["calls"] if _is_twin(each, firing, line)]
            if twins and not kept:
                kept = twins[-1]
                kept["lines"].append(line)
                kept["pids"].append(os.getpid())
            else:
                kept = kept or self._add_to(state)
                kept |= {"firing": firing, "lines": [line], "pids": [os.getpid()]}
                kept |= {"ask": new_id(prefix), "prompted": at_desk}
            # Noted first, so that a later hook can close the card if this one is killed.
            kept["open"] = kept["ask"]
            self.step_id, self.ask_id = kept["step"], kept["ask"]
            self.run = self.conversation.run_in(state)
            return dict(kept)

    def _add_to(self, state: Record) -> Record:
        if any(each["step"] == self.step_id for each in state["calls"]):
            self.step_id = new_id("stp")  # The harness has used this id before.
        kept = {
            "step": self.step_id,
            "use": self.use_id,
            "tool": self.tool,
            "like": self.like,
            "parent": self.parent_id,
            "agent": self.conversation.subagent,
            "at": time.time(),
        }
        state["calls"] = [*state["calls"][-_MOST_REMEMBERED:], kept]
        state |= {"gated_at": time.time(), "carried_on": 0}
        self.note_as_heard(state)
        return kept

    def note_as_heard(self, state: Record) -> None:
        """Until the transcript shows the call too: see `transcripts`."""
        if self.conversation.harness.transcript_shows_calls:
            heard = state.get("heard", [])[-_MOST_REMEMBERED:]
            state["heard"] = [*heard, self.use_id or f"{self.tool} {self.like}"]

    def remember(self, *reports: Record, **facts: object) -> None:
        with self.conversation.memory as state:
            for kept in state["calls"]:
                if kept["step"] == self.step_id:
                    kept |= facts
            for report in reports:
                queue(state, report)

    def ask(self, event: Record) -> Record:
        """Put the ask in Chips and return Chips's first answer. See `wait` for the last."""
        conversation, chips, run = self.conversation, self.conversation.chips, self.run
        event = event | {"idempotency_key": f"{self.ask_id}-ask"}
        if run.get("chips_was_down"):
            chips.patience = min(chips.patience, _PATIENCE_WHEN_DOWN)
        deadline = chips.deadline()
        try:
            conversation.try_to_send_reports()
            answer = retry_until(
                lambda: asks.checked(chips, self.ask_id, conversation.post(event, run, deadline)),
                deadline,
            )
        except BaseException as failure:
            conversation.note_on(run, chips_was_down=isinstance(failure, Unreachable))
            self._withdraw(failure)
            if run.get("stopped") and isinstance(failure, Unreachable):
                raise Stopped(STOPPED) from None
            raise
        if run.get("chips_was_down"):
            conversation.note_on(run, chips_was_down=False)
        return answer

    def wait(self) -> Record:
        try:
            return asks.wait_for(self.conversation.chips, self.ask_id, self.conversation.expires_in)
        except BaseException as failure:
            self._withdraw(failure)
            if isinstance(failure, Unreachable):  # Too late for the desk: the ask is a person's.
                raise Failure(f"No answer came before the ask expired. {failure}") from None
            raise

    def must_ask_again(self, ask: Record, run: Record) -> bool:
        """Whether Chips gave this agent up while its machine slept. The call then has a new id."""
        if not (run.get("agent_gone") and ask.get("decided_by") == "cancel"):
            return False
        if not processes.is_running(self.conversation.memory.read().get("agent") or os.getppid()):
            raise Failure("The agent is gone.")
        # Twins arrive at the same one.
        self.ask_id = id_for(self.ask_id.partition("_")[0], self.ask_id.encode())
        self.remember(ask=self.ask_id, open=self.ask_id)
        return True

    def _withdraw(self, failure: BaseException) -> None:
        with self.conversation.memory as state:
            for kept in state["calls"]:
                if kept.get("open") == self.ask_id:
                    kept["pids"] = [pid for pid in kept["pids"] if pid != os.getpid()]
                    if not is_awaited(kept):
                        close(state, kept, "The agent stopped waiting.")
        if not isinstance(failure, Exception):
            self.conversation.try_to_send_reports()


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {name: _plain(value[name]) for name in sorted(value)}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if isinstance(value, float):
        return int(value) if value.is_integer() else float.__repr__(value)
    return value


def _is_twin(kept: Record, firing: str, line: str) -> bool:
    """Two calls with no id can be alike in everything, so only another line proves a twin."""
    if kept.get("firing") != firing:
        return False
    return line not in kept["lines"] or bool(kept["use"] and is_awaited(kept))


def is_awaited(kept: Record) -> bool:
    return any(map(processes.is_running, kept.get("pids", ())))


def close(state: Record, kept: Record, why: str) -> None:
    """Withdraw a call's card. At the desk, the call may still be allowed."""
    queue(state, asks.withdrawal(kept["open"], why))
    kept["unanswered"], kept["open"] = kept["open"], None


def withdraw_leftovers(state: Record, why: str, is_over: "Callable[[Record], bool]") -> None:
    """Close the cards that no hook waits for, and those of calls that are over anyway."""
    for kept in state["calls"]:
        if kept.get("open") and (is_over(kept) or not is_awaited(kept)):
            close(state, kept, why)
