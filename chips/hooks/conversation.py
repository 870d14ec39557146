"""One conversation with an agent, as Chips sees it: a run for each prompt, and reports on it."""

import os
import time

from chips.client.connection import LEASE_SECONDS, Connection
from chips.client.errors import Failure, Refused, Stopped
from chips.client.ids import new_id
from chips.client.values import Record, cut, text_in
from chips.hooks.harnesses.base import Harness
from chips.hooks.memory import Memory, digest
from chips.hooks.spool import Spool

TYPE_CHECKING = False  # Importing typing would cost each tool call several milliseconds.
if TYPE_CHECKING:
    from chips.hooks.repository import Repository

STOPPED = "A person stopped this run in Chips. Call no more tools, and end your turn now."

_LONGEST_OUTBOX = 10_000
# An ask must end this long before a hook with no timeout of its own would be killed.
_DEFAULT_TIMEOUT_MARGIN = 35
_TAKEN_LATE = ("usage", "step.unapproved", "steer.delivered")


def space_for(chips: Connection, repository: "Repository", deadline: float) -> str:
    if chips.space_id:
        return chips.space_id
    key = repository.key if len(repository.key) <= 200 else digest(repository.key)
    body = {"key": key, "title": cut(repository.title, 200)}
    found = chips.request("POST", f"/harnesses/{chips.harness_id}/spaces", body, deadline)
    if not text_in(found, "space_id"):
        raise chips.unreachable("its answer names no space")
    return text_in(found, "space_id")


class Conversation:
    """`raw` is what the harness gave a hook, and `payload` the same under the common names."""

    def __init__(self, harness: Harness, chips: Connection, raw: Record, event: str) -> None:
        self.harness, self.chips, self.raw, self.event = harness, chips, raw, event
        self.payload = payload = harness.payload(raw, event)
        self.ref = cut(text_in(payload, "session_id", "conversation_id", "sessionId"), 200)
        self.subagent = text_in(payload, "agent_id")
        self.cwd = os.path.abspath(text_in(payload, "cwd") or ".")
        self.transcript = text_in(payload, "transcript_path")
        self.expires_in = chips.expires_in(harness.default_timeout - _DEFAULT_TIMEOUT_MARGIN)
        self.memory = Memory.of(chips, self.ref or self.cwd)
        self.spool = Spool(self.memory.folder)

    def begin_run(self, state: Record, goal: str) -> None:
        from chips.hooks.repository import Repository

        repository = Repository(self.cwd)
        state["run"] = {
            "id": new_id("run"),
            "goal": goal,
            "project": repository.root,
            "branch": repository.branch,
            "leased_at": time.time() if state.get("agent") else None,
        }
        # In the outbox too, so that it is not lost if Chips stays away for the whole run.
        queue(state, {"type": "run.started", "run": dict(state["run"])})

    def run_in(self, state: Record) -> Record:
        if not state["run"]:
            self.begin_run(state, "A conversation already under way")
        run: Record = state["run"]
        return run

    def run(self, instead_of: Record | None = None) -> Record:
        """The current run. Parallel hooks that find it missing or ended agree on one new one."""
        with self.memory as state:
            if instead_of and state["run"] and state["run"]["id"] == instead_of["id"]:
                self.begin_run(state, instead_of["goal"])
            return self.run_in(state)

    def note_on(self, run: Record, **facts: object) -> None:
        run |= facts
        with self.memory as state:
            if state["run"] and state["run"]["id"] == run["id"]:
                state["run"] |= facts

    def post(self, event: Record, run: Record, deadline: float) -> Record:
        """Append to the run, which is replaced if missing or ended, but not if stopped."""
        for _ in range(3):
            if "space_id" not in run:
                self._start(run, deadline)
            try:
                return self.chips.request(
                    "POST", "/events", event | {"run_id": run["id"]}, deadline
                )
            except Refused as refusal:
                ended = refusal.error.get("run_state")
                if ended == "cancelled" and not self.look_at(run["id"]).get("stop_lifted"):
                    self.note_on(run, stopped=True)
                    raise Stopped(STOPPED) from None
                if not ended and refusal.status != 404:
                    raise
                run = self.run(instead_of=run)
        raise Failure("Chips ended or lost each run that the hook started.")

    def look_at(self, run_id: str) -> Record:
        """The run as Chips has it, or nothing if Chips does not say at once."""
        try:
            return self.chips.request("GET", f"/runs/{run_id}", None, self.chips.report_deadline())
        except Failure:
            return {}

    def send_reports(self) -> None:
        """Empty the outbox, in order. What Chips does not hear now waits for a later try."""
        deadline, done = self.chips.report_deadline(), set()
        try:
            for report in self.memory.read()["outbox"]:
                self._send(report, deadline)
                done.add(report[0]["idempotency_key"])
        finally:
            if done:
                with self.memory as state:
                    outbox = state["outbox"]
                    state["outbox"] = [e for e in outbox if e[0]["idempotency_key"] not in done]

    def try_to_send_reports(self) -> None:
        try:
            self.send_reports()
        except Failure:
            pass  # They stay in the outbox.

    def _start(self, run: Record, deadline: float) -> None:
        """Tell Chips of the run. Parallel hooks share the key."""
        from chips.hooks.repository import Repository

        repository = Repository(run["project"])
        event = {
            "type": "run.started",
            "idempotency_key": f"{run['id']}-start",
            "run_id": run["id"],
            "space_id": space_for(self.chips, repository, deadline),
            "goal": run["goal"],
            "repository": repository.title,
            "branch": run.get("branch"),
            "session_ref": self.ref or None,
            "lease_seconds": LEASE_SECONDS if run.get("leased_at") else None,
        }
        self.chips.request("POST", "/events", event, deadline)
        self.note_on(run, space_id=event["space_id"])

    def _send(self, report: list[Record], deadline: float) -> None:
        for event in report:
            try:
                if event["type"] == "run.started":
                    self._start(dict(event["run"]), deadline)
                else:
                    self._send_however_late(event, deadline)
                return
            except Refused as refusal:
                if refusal.status == 401:
                    raise

    def _send_however_late(self, event: Record, deadline: float) -> None:
        try:
            self.chips.request("POST", "/events", event, deadline)
        except Refused as refusal:
            if not (refusal.error.get("run_state") and event["type"] in _TAKEN_LATE):
                raise
            run = self.chips.request("GET", f"/runs/{event['run_id']}", None, deadline)
            late = {"run_id": None, "ended_run_id": run["run_id"], "space_id": run["space_id"]}
            self.chips.request("POST", "/events", event | late, deadline)


def queue(state: Record, *choices: Record) -> None:
    """Put a report in the outbox: the first of these events that Chips will take."""
    key = {"idempotency_key": new_id("evt")}
    state["outbox"] = [*state["outbox"][-_LONGEST_OUTBOX:], [key | event for event in choices]]
