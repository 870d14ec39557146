"""`chips-hook [HARNESS [EVENT]] [--connection FILE]`: a harness's hook, with its JSON on stdin.

Harnesses run the tool when a hook crashes or times out, so nothing may escape from here. Before a
tool, every failure becomes a refusal. At any other moment it is ignored."""

import os
import sys

from chips.client.connection import Connection, Refused, Trouble, Unreachable, connection_path
from chips.client.values import Record, cut, decode, encode, text_in
from chips.hooks.conversation import Conversation, Stopped
from chips.hooks.harnesses import base as at
from chips.hooks.harnesses.base import Harness
from chips.hooks.harnesses.claude_code.dialect import ClaudeCode
from chips.hooks.harnesses.codex.dialect import Codex
from chips.hooks.harnesses.gemini.dialect import Gemini
from chips.hooks.harnesses.known import HARNESSES
from chips.hooks.verdict import DENY, STOP, TO_THE_DESK, Verdict
from chips.hooks.watch import Interrupted, Watch

REPORTING_SECONDS = 10
OVERTIME_SECONDS = 30  # How long past an ask's expiry a hook may run.
_LARGEST_INPUT = 64 << 20
_BLOCK = 2
_USAGE = f"Usage: chips-hook [{'|'.join(HARNESSES)} [EVENT]] [--connection FILE]."


class _Hook:
    """Until it knows better, a hook takes itself for the gate."""

    def __init__(self) -> None:
        self.harness: Harness = HARNESSES[ClaudeCode.name]
        self.event = ""

    @property
    def moment(self) -> str:
        return self.harness.moments.get(self.event, at.BEFORE_TOOL)

    def run(self, words: list[str], watch: Watch) -> Verdict:
        names, path = (words[:-2], words[-1]) if "--connection" in words[-2:-1] else (words, None)
        self._learn(*names)
        payload = _read_payload()
        self._learn(*names, *_names_in(payload, names)[len(names) :])
        if not self.event:
            return Verdict()
        chips = Connection.from_file(path) if path else Connection.from_environment()
        chips = chips or Connection.from_file(connection_path(self.harness.name))
        conversation = Conversation(self.harness, chips, payload)
        if self.moment in at.WAITING_MOMENTS:
            watch.allow(conversation.expires_in + OVERTIME_SECONDS)
        if self.moment in (at.BEFORE_TOOL, at.DESK_PROMPT):
            from chips.hooks import gate

            gating = gate.before_tool if self.moment == at.BEFORE_TOOL else gate.desk_prompt
            return gating(conversation)
        from chips.hooks import reports

        return {
            at.SESSION_START: reports.session_start,
            at.PROMPT: reports.prompt,
            at.AFTER_TOOL: reports.after_tool,
            at.TURN_END: reports.turn_end,
            at.INTERRUPT: reports.interrupt,
            at.SESSION_END: reports.session_end,
        }[self.moment](conversation)

    def _learn(self, name: str = ClaudeCode.name, event: str = "", *extra: str) -> None:
        if extra or name not in HARNESSES or (event and event not in HARNESSES[name].moments):
            raise Trouble(_USAGE)
        self.harness, self.event = HARNESSES[name], event

    def verdict_on(self, failure: BaseException) -> Verdict:
        name = self.harness.name
        cause = str(failure)
        way_out = f"run `chips doctor`, or `chips disconnect {name}` to work without Chips."
        if isinstance(failure, Refused) and failure.status == 401:
            cause = "Chips no longer accepts this harness's token."
            way_out = f"run `chips connect {name}` for a new token, or `chips disconnect {name}`."
        elif isinstance(failure, Refused) and failure.status == 413:
            way_out = "have the agent do it in smaller pieces."
        elif isinstance(failure, Unreachable):
            way_out = f"start it with `chips up`, {way_out}"
        elif not isinstance(failure, Trouble | Interrupted):
            cause = f"The Chips hook crashed ({type(failure).__name__}: {cut(cause, 300)})."
        if self.moment == at.SESSION_START:
            return Verdict(notice=f"{cause} To fix this, {way_out}")
        if self.moment not in (at.BEFORE_TOOL, at.DESK_PROMPT):
            return Verdict()
        if isinstance(failure, Stopped):
            from chips.hooks.gate import STOPPED

            return Verdict(STOP, STOPPED)
        if isinstance(failure, Unreachable) and self.harness.asks_at_desk_when_told:
            why = f"{cause} Only a person at this terminal can allow this call."
            return Verdict(TO_THE_DESK, f"{why} To fix this, {way_out}")
        return Verdict(DENY, f"{cause} This call did not run. The user can {way_out}")

    def say(self, verdict: Verdict) -> int:
        """A refusal is said in all three ways at once, since each harness misses one of them."""
        gating = self.moment == at.BEFORE_TOOL
        if output := self.harness.output(self.moment, self.event, verdict):
            sys.stdout.buffer.write(encode(output) + b"\n")
            sys.stdout.flush()
        if gating and verdict.decision in (DENY, STOP):
            print(verdict.reason, file=sys.stderr, flush=True)
            return _BLOCK
        return 0


def _read_payload() -> Record:
    data = sys.stdin.buffer.read(_LARGEST_INPUT + 1)
    if len(data) > _LARGEST_INPUT:
        raise Trouble("The hook's input is far larger than Chips takes.")
    try:
        return decode(data)
    except ValueError as error:
        raise Trouble(f"The hook cannot read its input ({error}).") from None


def _names_in(payload: Record, given: list[str]) -> tuple[str, str]:
    """The harness and the event, for a hook that was installed without them."""
    event = text_in(payload, "hook_event_name")
    guess = Codex.name if "turn_id" in payload else ClaudeCode.name
    name = given[0] if given else Gemini.name if event.startswith(("Before", "After")) else guess
    if event in HARNESSES[name].moments:
        return name, event
    if len(given) < 2 and (not event or "tool_name" in payload):
        raise Trouble(f"The hook does not know the event “{cut(event, 100)}”.")
    return name, ""


def main() -> None:
    if sys.argv[1:] in (["--help"], ["-h"]):
        print(_USAGE, "A harness runs it as a hook. `chips connect` installs it.", sep="\n")
        return
    hook, watch = _Hook(), Watch(REPORTING_SECONDS)
    try:
        try:
            verdict = hook.run(sys.argv[1:], watch)
        finally:
            watch.stop()
    except BaseException as failure:
        verdict = hook.verdict_on(failure)
    status = _BLOCK if hook.moment == at.BEFORE_TOOL else 0
    try:
        status = hook.say(verdict)
    finally:
        os._exit(status)  # The agent is waiting, and there is nothing to clean up.
