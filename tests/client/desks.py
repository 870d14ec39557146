"""The person's side of what the client asks."""

import uuid

from tests.support.callers import in_background
from tests.support.servers import until


class Desk:
    def __init__(self, server, monkeypatch):
        self.owner = server.owner
        self.harness = self.owner.register(f"Agent {uuid.uuid4().hex[:8]}")
        self.variables = {
            "CHIPS_URL": server.url,
            "CHIPS_HARNESS_ID": self.harness.id,
            "CHIPS_HARNESS_TOKEN": self.harness.token,
            "CHIPS_SPACE_ID": self.harness.space_id,
        }
        for name, value in self.variables.items():
            monkeypatch.setenv(name, value)
        for mark in ("GITHUB_ACTIONS", "GITLAB_CI"):
            monkeypatch.delenv(mark, raising=False)

    def listed(self, what="approvals", **query):
        return self.owner.get(f"/{what}", harness_id=self.harness.id, limit=1000, **query)[what]

    def pending(self, what="approvals"):
        return self.listed(what, state="pending")

    def card(self):
        return self.owner.get(f"/approvals/{until(self.pending)[0]['approval_id']}").json

    def decide(self, decision="approved", **fields):
        return self.owner.decide(self.card()["approval_id"], decision, **fields)

    def will(self, decision="approved", **fields):
        """Answer the next card, when it comes."""
        return in_background(self.decide, decision, **fields)

    def will_edit(self, **updated_input):
        return self.will("edited", updated_input=updated_input)

    def allow_everything(self):
        self.owner.set_policy(self.harness, 1, {"match": "*", "decision": "allow"})

    def events(self, type):
        return self.owner.events(space_id=self.harness.space_id, type=type, since=0)
