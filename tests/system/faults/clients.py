"""Agents, people and readers, who send a request again, to any node, until it is answered."""

import random
import time
from contextlib import suppress
from http.client import HTTPException
from itertools import count
from threading import Event

from chips.core.ids import new_id
from tests.support.callers import in_background
from tests.system.faults.history import Waited, Write

AGENTS = 12
READERS = 2
# Longer than any fault, so a wait that lasts this long has missed its wake.
WAIT_SECONDS = 45
_GIVE_UP_SECONDS = 90
# A write with no answer by then is sent elsewhere, while the first is still under way.
_IMPATIENCE_SECONDS = 1


class Clients:
    def __init__(self, deployment, seed, history):
        self._nodes, self._owner, self._history = deployment.nodes, deployment.owner, history
        self._people = [self._owner, self._owner.invite()]
        self._stop_writing, self._last_seq = Event(), None
        harnesses = [self._owner.register(f"Agent {number}") for number in range(AGENTS)]
        for harness in harnesses:
            self._owner.add(self._people[1], harness.space_id)
        self._agents = [
            in_background(self._work, harness, random.Random(f"{seed} {number}"))
            for number, harness in enumerate(harnesses)
        ]
        history.readers = [[] for _ in range(READERS)]
        self._readers = [
            in_background(self._read, events, random.Random(f"{seed} reader {number}"))
            for number, events in enumerate(history.readers)
        ]

    def finish_writing(self):
        self._stop_writing.set()
        for agent in self._agents:
            agent.result()

    def finish_reading(self, last_seq):
        self._last_seq = last_seq
        for reader in self._readers:
            reader.result()

    def _read_patiently(self, caller, node, call):
        """The answer, and how many attempts it took."""
        deadline, first = time.monotonic() + _GIVE_UP_SECONDS, self._nodes.index(node)
        attempts = 0
        while time.monotonic() < deadline:
            node = self._nodes[(first + attempts) % len(self._nodes)]
            attempts += 1
            with suppress(OSError, HTTPException):
                answer = call(caller.on(node))
                # The node's clock may have jumped since the request was signed.
                is_out_of_step = answer.status == 401 and "clock" in answer.message
                if answer.status != 503 and not is_out_of_step:
                    return answer, attempts
            time.sleep(0.05)
        raise TimeoutError("No node would answer.")

    def _write(self, caller, node, fields, key=None):
        def post(at):
            sending = in_background(at.post, "/events", fields, key)
            return sending.result(_IMPATIENCE_SECONDS * next(tries))

        key, sent, tries = key or new_id("key"), time.time(), count(1)
        answer, attempts = self._read_patiently(caller, node, post)
        write = Write(
            caller.id, key, fields, sent, time.time(), attempts, answer.status, answer.json
        )
        self._history.writes.append(write)
        return write

    def _work(self, harness, chance):
        def write(type, **fields):
            self._write(harness, chance.choice(self._nodes), {"type": type, **fields})

        while not self._stop_writing.is_set():
            run_id = new_id("run")
            write("run.started", run_id=run_id, space_id=harness.space_id, goal="Tidy up")
            for number in range(3):
                self._cycle(harness, run_id, chance)
                for status in ("started", "done"):
                    write("step.log", run_id=run_id, step_id=str(number), status=status)
                    time.sleep(chance.uniform(0, 0.1))
            write("run.completed", run_id=run_id, summary="Tidied.")

    def _cycle(self, harness, run_id, chance):
        """Ask on one node, wait on a second, decide on a third, while others race to do so too."""
        first, second, third = (chance.sample(self._nodes, len(self._nodes)) * 3)[:3]
        is_short = chance.random() < 0.5
        expires_in = chance.randint(50, 400) / 1000 if is_short else 600
        approval_id, key = new_id("apr"), new_id("key")
        fields = {
            "type": "approval.request",
            "run_id": run_id,
            "approval_id": approval_id,
            "action": {"kind": "shell.exec", "input": {"command": f"git push origin {key}"}},
            "approvers": ["any"],
            "expires_in": expires_in,
        }
        asked = self._write(harness, first, fields, key)
        if asked.status >= 400:
            return

        def wait(at):
            return at.wait(approval_id, WAIT_SECONDS)

        def ask_again_and_wait(at):
            return at.post(f"/events?wait={WAIT_SECONDS}", fields, key)

        def decide(person, node, decision, moment):
            time.sleep(max(moment - time.time(), 0))
            answer = {"type": "approval.resolved", "approval_id": approval_id, "decision": decision}
            self._write(person, node, answer)

        # Where the expiry is short, decisions fall on both sides of it.
        delay = expires_in + chance.uniform(-0.05, 0.05) if is_short else chance.uniform(0, 0.3)
        delay += 1.5 * (is_short and chance.random() < 0.1)  # Too late by any clock.
        racers = list(zip(chance.sample(self._people, 2), (third, first), strict=True))
        decisions = chance.sample(["approved", "approved", "denied"], 2)
        for party in [
            in_background(self._wait, harness, second, approval_id, wait),
            in_background(self._wait, harness, third, approval_id, ask_again_and_wait),
            *(
                in_background(decide, person, node, decisions.pop(), asked.first_sent + delay)
                for person, node in racers[: chance.randint(0 if is_short else 1, 2)]
            ),
        ]:
            party.result()

    def _wait(self, harness, node, approval_id, call):
        """A node that is stopping answers that the ask is pending, and the hook waits again."""

        def timed(at):
            nonlocal began
            began = time.monotonic()
            return call(at)

        while True:
            began = 0
            answer, _ = self._read_patiently(harness, node, timed)
            ran_out = time.monotonic() - began >= WAIT_SECONDS
            if answer.status >= 400 or answer["resolution"] or ran_out:
                self._history.waits.append(
                    Waited(approval_id, answer.status, answer.json, time.time(), ran_out)
                )
                return

    def _read(self, events, chance):
        """Follows the whole log as the app does, from a different node each time."""
        query = {"since": 0, "timeout": 1}
        while self._last_seq is None or query["since"] < self._last_seq:
            query["limit"] = chance.choice((3, 100))
            node = chance.choice(self._nodes)
            page, _ = self._read_patiently(self._owner, node, lambda at: at.get("/events", **query))
            events += page["events"]
            query["since"] = page["next_cursor"] or page["head_seq"]
            time.sleep(chance.uniform(0, 0.03))
