"""A process beside each busy conversation, for all that the agent should not wait for.

It sends what hooks leave in the spool and the outbox, reads the transcripts, and renews the run's
lease. It is in a session of its own, so it outlives an agent that is killed, and says so. Nothing
depends on it for safety: without it, the next hook does its work.
"""

import gc
import os
import select
import time

from chips.client.connection import LEASE_SECONDS
from chips.client.errors import Failure
from chips.client.values import Record
from chips.hooks import outcomes, processes, reports, transcripts
from chips.hooks.calls import withdraw_leftovers
from chips.hooks.conversation import Conversation, queue

_SECONDS_BETWEEN_LOOKS = 1
_SECONDS_BETWEEN_READINGS = 5
_SECONDS_TO_STAY = 60  # After the run, or the agent: for the last reply, and for Chips to return.
_GONE = "The agent's process ended before it had finished."


def report_on(conversation: Conversation) -> None:
    gc.enable()
    os.closerange(3, 256)  # What the harness left open, it may wait to see closed.
    os.chdir("/")
    # A hook holds the lock for a moment to see whether it is free.
    for _ in range(3):
        if conversation.memory.try_lock("reporter") is not None:
            return _Reporter(conversation).run()
        time.sleep(0.02)
    return None


class _Reporter:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._bell = conversation.spool.open_bell()
        self._read_at = self._needed_at = time.monotonic()
        self._failure = ""

    def run(self) -> None:
        while self._conversation.memory.exists() and self._is_worth_staying():
            try:
                if not self._look():
                    return
            except Failure:
                pass  # Chips is away, or the state cannot be written. Both may pass.
            if select.select([self._bell], [], [], _SECONDS_BETWEEN_LOOKS)[0]:
                self._hush_bell()

    def _is_worth_staying(self) -> bool:
        return time.monotonic() < self._needed_at + _SECONDS_TO_STAY

    def _hush_bell(self) -> None:
        try:
            os.read(self._bell, 4096)
        except BlockingIOError:
            pass  # Another conversation's reporter was quicker.

    def _look(self) -> bool:
        """Do what is due. Returns whether there may be more to do."""
        conversation = self._conversation
        if conversation.spool.files():
            outcomes.take_in_spool(conversation)
        state = conversation.memory.read()
        if not (state["run"] and state.get("agent")):
            return True
        if not processes.is_running(state["agent"]):
            reports.end_run(conversation, error=_GONE, agent_gone=True)
            return bool(conversation.memory.read()["outbox"])
        is_asking = any(call.get("open") for call in state["calls"])
        if state["outbox"] or is_asking or not state["run"].get("ended"):
            self._needed_at = time.monotonic()
        if time.monotonic() > self._read_at + _SECONDS_BETWEEN_READINGS:
            self._read_at = time.monotonic()
            self._catch_up()
        conversation.send_reports()
        return True

    def _catch_up(self) -> None:
        conversation = self._conversation
        transcripts.read_on(conversation)
        with conversation.memory as state:
            withdraw_leftovers(state, "The agent stopped waiting.", lambda _: False)
            run = state["run"]
            _renew_lease(state, run)
            if run.get("stopped"):
                run["ended"] = True
        # No hook need follow a failure. One that the harness tries again is gone by the next look.
        failure, self._failure = self._failure, run.get("failure", "")
        if failure and failure == self._failure:
            reports.end_run(conversation)


def _renew_lease(state: Record, run: Record) -> None:
    """By the wall clock, so that it is renewed as soon as the machine wakes."""
    is_due = abs(time.time() - (run.get("leased_at") or 0)) > LEASE_SECONDS / 3
    if is_due and not run.get("ended") and not state["outbox"]:
        run["leased_at"] = time.time()
        queue(state, {"type": "run.alive", "run_id": run["id"], "lease_seconds": LEASE_SECONDS})
