"""An agent and the person who answers it, in each system's words. Every answer is checked."""

import asyncio
from collections import defaultdict
from contextlib import asynccontextmanager
from itertools import count

from tests.bench.client import Link, request

# No two asks are alike, and policy sends each to a person.
_COMMANDS = (
    "git push origin fix-{}",
    "rm -rf build/{} && npm run build",
    "npm install left-pad@1.{}.0",
    "python scripts/migrate.py --step {} 2>&1 | tail -20",
)
_numbers = count()


def shell_ask(approval_id):
    number = next(_numbers)
    command = _COMMANDS[number % len(_COMMANDS)].format(number)
    return {
        "type": "approval.request",
        "approval_id": approval_id,
        "action": {"kind": "shell.exec", "input": {"command": command}},
        "expires_in": 900,
    }


def step():
    return {
        "type": "step.log",
        "step_id": f"step-{next(_numbers)}",
        "status": "done",
        "tool": "Read",
        "title": "Read src/parser.py",
        "duration_ms": 12,
    }


class PeerAgent:
    """Each call is a method that makes its request, and one that checks its reply."""

    def ask(self, approval_id):
        return request(None, "POST", f"/ask/{approval_id}", shell_ask(approval_id))

    def check_asked(self, reply, approval_id):
        reply.expect(200, approval_id=approval_id)

    def wait(self, approval_id):
        return request(None, "GET", f"/wait/{approval_id}")

    def check_woken(self, reply, approval_id):
        reply.expect(200, resolution="approved")

    def decide(self, approval_id):
        return request(None, "POST", f"/decide/{approval_id}", {"decision": "approved"})

    def check_decided(self, reply):
        reply.expect(200)

    async def park(self, link, approval_id):
        """Ask and wait. Returns the wait's future, once the ask can be decided."""
        self.check_asked(await link.send(self.ask(approval_id)), approval_id)
        return link.send(self.wait(approval_id))


class ChipsAgent(PeerAgent):
    def __init__(self, harness, run_id, person):
        self.harness, self.run_id, self.person = harness, run_id, person
        self._events = f"/v1/runs/{run_id}/events"

    def ask(self, approval_id):
        return request(self.harness, "POST", self._events, shell_ask(approval_id))

    def check_asked(self, reply, approval_id):
        reply.expect(201, duplicate=False, resolution=None)

    def wait(self, approval_id):
        return request(self.harness, "GET", f"/v1/approvals/{approval_id}/wait?timeout=900")

    def check_woken(self, reply, approval_id):
        assert reply.status in (200, 201), reply
        reply.expect(reply.status, approval_id=approval_id, resolution="approved")

    def decide(self, approval_id):
        target = f"/v1/approvals/{approval_id}/decision"
        return request(self.person, "POST", target, {"decision": "approved"})

    def check_decided(self, reply):
        reply.expect(201, duplicate=False, resolution="approved")

    def append(self):
        return request(self.harness, "POST", self._events, step())


class AskAndWaitAgent(ChipsAgent):
    """Asks with `?wait=`. No reply says that the ask has landed, so the person follows the log."""

    def __init__(self, agent, landed):
        super().__init__(agent.harness, agent.run_id, agent.person)
        self._landed = landed

    async def park(self, link, approval_id):
        target = f"{self._events}?wait=900"
        waiting = link.send(request(self.harness, "POST", target, shell_ask(approval_id)))
        await self._landed[approval_id].wait()
        del self._landed[approval_id]
        return waiting


@asynccontextmanager
async def asking_and_waiting(port, agents):
    """The same agents with `?wait=`, and their person following the log as the app does."""
    landed, person = defaultdict(asyncio.Event), agents[0].person

    async def follow(link, since):
        while True:
            target = f"/v1/events?type=approval.request&timeout=25&since={since}"
            page = (await link.send(request(person, "GET", target))).expect(200)
            since = page["next_cursor"] or page["head_seq"]
            for event in page["events"]:
                landed[event["approval_id"]].set()

    with await Link.open(port) as link:
        async with asyncio.TaskGroup() as group:
            follower = group.create_task(follow(link, person.get("/me")["head_seq"]))
            yield [AskAndWaitAgent(agent, landed) for agent in agents]
            follower.cancel()
