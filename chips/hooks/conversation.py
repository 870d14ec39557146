"""One conversation with an agent, as Chips sees it: a run for each prompt, and reports on it."""

import os
from _blake2 import blake2b  # What hashlib gives, without its loading OpenSSL.

from chips.client.connection import Connection, Refused, Trouble
from chips.client.home import chips_home
from chips.client.values import Record, cut, encode, new_id, text_in
from chips.hooks.harnesses.base import Harness
from chips.hooks.memory import Memory
from chips.hooks.repository import Repository

_LONGEST_OUTBOX = 1000
# An ask must end this long before a hook with no timeout of its own would be killed.
_DEFAULT_TIMEOUT_MARGIN = 35


class Stopped(Exception):
    """A person stopped the run."""


def digest(*values: object) -> str:
    return blake2b(encode(values), digest_size=16).hexdigest()


def space_for(chips: Connection, repository: Repository, deadline: float) -> str:
    if chips.space_id:
        return chips.space_id
    key = repository.key if len(repository.key) <= 200 else digest(repository.key)
    body = {"key": key, "title": cut(repository.title, 200)}
    found = chips.request("POST", f"/harnesses/{chips.harness_id}/spaces", body, deadline)
    if not text_in(found, "space_id"):
        raise chips.unreachable("its answer names no space")
    return text_in(found, "space_id")


class Conversation:
    def __init__(self, harness: Harness, chips: Connection, payload: Record) -> None:
        self.harness = harness
        self.chips = chips
        self.payload = payload
        self.ref = cut(text_in(payload, "session_id", "conversation_id", "sessionId"), 200)
        self.subagent = text_in(payload, "agent_id")
        self.cwd = os.path.abspath(text_in(payload, "cwd") or ".")
        self.expires_in = chips.expires_in(harness.default_timeout - _DEFAULT_TIMEOUT_MARGIN)
        folder = os.path.dirname(chips.path) if chips.path else f"{chips_home()}/harnesses"
        name = digest(chips.harness_id, self.ref or self.cwd)
        self.memory = Memory(os.path.join(folder, "conversations"), name)

    def new_run(self, goal: str) -> Record:
        return {"id": new_id("run"), "goal": goal, "project": Repository(self.cwd).root}

    def run(self, instead_of: Record | None = None) -> Record:
        """The current run. Parallel hooks that find it missing or ended agree on one new one."""
        with self.memory as state:
            if not state["run"]:
                state["run"] = self.new_run("A conversation already under way")
            elif instead_of and state["run"]["id"] == instead_of["id"]:
                state["run"] = self.new_run(instead_of["goal"])
            run: Record = state["run"]
        return run

    def note_on(self, run: Record, **facts: object) -> None:
        run |= facts
        with self.memory as state:
            if state["run"] and state["run"]["id"] == run["id"]:
                state["run"] |= facts

    def start(self, run: Record, deadline: float) -> None:
        """Tell Chips of the run, unless that is done. Parallel hooks share the key."""
        if "space_id" in run:
            return
        repository = Repository(run["project"])
        event = {
            "type": "run.started",
            "idempotency_key": f"{run['id']}-start",
            "run_id": run["id"],
            "space_id": space_for(self.chips, repository, deadline),
            "goal": run["goal"],
            "branch": repository.branch,
            "session_ref": self.ref or None,
        }
        self.chips.request("POST", "/events", event, deadline)
        self.note_on(run, space_id=event["space_id"])

    def post(self, event: Record, deadline: float) -> Record:
        """Append to the current run, which is replaced if missing or ended, but not if stopped."""
        run = self.run()
        for _ in range(3):
            if run.get("stopped"):
                raise Stopped
            self.start(run, deadline)
            try:
                return self.chips.request(
                    "POST", "/events", event | {"run_id": run["id"]}, deadline
                )
            except Refused as refusal:
                ended = refusal.error.get("run_state")
                if ended == "cancelled":
                    self.note_on(run, stopped=True)
                elif ended or refusal.status == 404:
                    run = self.run(instead_of=run)
                else:
                    raise
        raise Trouble("Chips ended or lost each run that the hook started.")

    def look_at(self, run_id: str) -> Record:
        """The run as Chips has it, or nothing if Chips does not say at once."""
        try:
            return self.chips.request("GET", f"/runs/{run_id}", None, self.chips.report_deadline())
        except Trouble:
            return {}

    def send_reports(self) -> None:
        """Empty the outbox. What Chips does not hear now waits for a later hook."""
        deadline, state, done = self.chips.report_deadline(), self.memory.read(), []
        try:
            if state["run"]:
                self.start(state["run"], deadline)
            for report in state["outbox"]:
                self._send(report, deadline)
                done.append(report)
        finally:
            with self.memory as state:
                state["outbox"] = [each for each in state["outbox"] if each not in done]

    def _send(self, report: list[Record], deadline: float) -> None:
        for event in report:
            try:
                self.chips.request("POST", "/events", event, deadline)
                return
            except Refused as refusal:
                if refusal.status == 401:
                    raise


def queue(state: Record, *choices: Record) -> None:
    """Put a report in the outbox: the first of these events that Chips will take."""
    key = {"idempotency_key": new_id("evt")}
    state["outbox"] = [*state["outbox"][-_LONGEST_OUTBOX:], [event | key for event in choices]]
