"""`chips-hook [HARNESS [EVENT]] [--connection FILE]`: a harness's hook, with its JSON on stdin.

Harnesses run the tool when a hook crashes or times out, so nothing may escape from here. Before a
tool, every failure becomes a refusal. At any other moment it is ignored."""

import os
import sys

from chips.client.connection import Connection, connection_path
from chips.client.errors import Failure, Refused, Stopped, Unreachable
from chips.client.values import Record, cut, decode, encode, text_in
from chips.hooks import preparing
from chips.hooks.conversation import Conversation
from chips.hooks.harnesses import base as at
from chips.hooks.harnesses import known
from chips.hooks.verdict import DENY, STOP, TO_THE_DESK, Verdict
from chips.hooks.watch import Interrupted, Watch

REPORTING_SECONDS = 10
OVERTIME_SECONDS = 30  # How long past an ask's expiry a hook may run.
_LARGEST_INPUT = 64 << 20
_BLOCK = 2


class _Hook:
    """Until it knows better, a hook takes itself for the gate."""

    def __init__(self) -> None:
        self.harness = at.Harness()
        self.event = ""
        self.conversation: Conversation | None = None

    @property
    def moment(self) -> str:
        return self.harness.moments.get(self.event, at.BEFORE_TOOL)

    def join(self, words: list[str]) -> Conversation | None:
        """The conversation that the hook was called in, unless for an event that it ignores."""
        names, path = (words[:-2], words[-1]) if "--connection" in words[-2:-1] else (words, None)
        self._learn(*names)
        raw = _read_input()
        if not names:
            self.harness = _recognised(raw)
        if not self.event and (event := text_in(raw, "hook_event_name")) in self.harness.moments:
            self.event = event
        if not self.event:
            if not event or "tool_name" in raw:
                raise Failure(f"The hook does not know the event “{cut(event, 100)}”.")
            return None
        chips = Connection.from_file(path) if path else Connection.from_environment()
        chips = chips or Connection.from_file(connection_path(self.harness.name))
        self.conversation = Conversation(self.harness, chips, raw, self.event)
        return self.conversation

    def run(self, words: list[str], watch: Watch) -> Verdict:
        if not (conversation := self.join(words)):
            return Verdict()
        if self.moment in at.WAITING_MOMENTS:
            watch.allow(conversation.expires_in + OVERTIME_SECONDS)
        preparing.prepare(conversation, self.moment)
        if self.moment in (*at.GATING_MOMENTS, at.DESK_PROMPT):
            from chips.hooks import gate

            return {
                at.BEFORE_TOOL: gate.before_tool,
                at.EXPANSION: gate.expansion,
                at.DESK_PROMPT: gate.desk_prompt,
            }[self.moment](conversation)
        from chips.hooks import reports

        return {
            at.SESSION_START: reports.session_start,
            at.PROMPT: reports.prompt,
            at.AFTER_TOOL: reports.after_tool,
            at.TURN_END: reports.turn_end,
            at.FAILURE: reports.failure,
            at.INTERRUPT: reports.interrupt,
            at.SESSION_END: reports.session_end,
        }[self.moment](conversation)

    def _learn(self, name: str = "", event: str = "", *extra: str) -> None:
        if not name:
            return
        try:
            self.harness = known.dialect_of(name)
        except (ImportError, StopIteration, ValueError):
            raise Failure(_usage()) from None
        if extra or (event and event not in self.harness.moments):
            raise Failure(_usage())
        self.event = event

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
        elif not isinstance(failure, Failure | Interrupted):
            cause = f"The Chips hook crashed ({type(failure).__name__}: {cut(cause, 300)})."
        if self.moment == at.SESSION_START:
            return Verdict(notice=f"{cause} To fix this, {way_out}")
        if self.moment not in (*at.GATING_MOMENTS, at.DESK_PROMPT):
            return Verdict()
        if isinstance(failure, Stopped):
            return Verdict(STOP, cause)
        can_ask = self.moment == at.BEFORE_TOOL and self.harness.asks_at_desk_when_told
        if isinstance(failure, Unreachable) and can_ask:
            why = f"{cause} Only a person at this terminal can allow this call."
            return Verdict(TO_THE_DESK, f"{why} To fix this, {way_out}")
        return Verdict(DENY, f"{cause} This call did not run. The user can {way_out}")

    def say(self, verdict: Verdict) -> int:
        """A refusal is said in all three ways at once, since each harness misses one of them."""
        if output := self.harness.output(self.moment, self.event, verdict, self.conversation):
            sys.stdout.buffer.write(encode(output) + b"\n")
            sys.stdout.flush()
        if self.moment in at.GATING_MOMENTS and verdict.decision in (DENY, STOP):
            print(verdict.reason, file=sys.stderr, flush=True)
            return _BLOCK
        return 0


def _recognised(raw: Record) -> at.Harness:
    """For a hook that was installed without its harness's name."""
    return max(map(known.dialect_of, known.names()), key=lambda harness: harness.recognises(raw))


def _usage() -> str:
    return f"Usage: chips-hook [{'|'.join(known.names())} [EVENT]] [--connection FILE]."


def _read_input() -> Record:
    data = sys.stdin.buffer.read(_LARGEST_INPUT + 1)
    if len(data) > _LARGEST_INPUT:
        raise Failure("The hook's input is far larger than Chips takes.")
    try:
        return decode(data)
    except ValueError as error:
        raise Failure(f"The hook cannot read its input ({error}).") from None


def main() -> None:
    words, hook = sys.argv[1:], _Hook()
    if words in (["--help"], ["-h"]):
        print(_usage(), "A harness runs it as a hook. `chips connect` installs it.", sep="\n")
        return
    if words[:1] == [preparing.AS_REPORTER]:
        os.setsid()  # Here, because some builds of Python cannot spawn into a new session.
        from chips.hooks.reporter import report_on

        if conversation := hook.join(words[1:]):
            report_on(conversation)
        return
    watch = Watch(REPORTING_SECONDS)
    try:
        try:
            verdict = hook.run(words, watch)
        finally:
            watch.stop()
    except BaseException as failure:
        verdict = hook.verdict_on(failure)
    status = _BLOCK if hook.moment in at.GATING_MOMENTS else 0
    try:
        status = hook.say(verdict)
    finally:
        os._exit(status)  # The agent is waiting, and there is nothing to clean up.
