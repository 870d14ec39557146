"""One request for each route and one use of each command, with whatever it needs made first."""

from base64 import urlsafe_b64encode

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from chips.core.ids import new_id
from tests.bench import coding_run
from tests.bench.agents import shell_ask, step
from tests.support.callers import public_half

_WITH_SECRET = "DB_PASSWORD=correct-horse make seed"


class Errands:
    """`scale` multiplies the inbox, the rules, the prices and the size of what is posted."""

    def __init__(self, server, scale, push_url):
        self.server, self.owner, self.scale = server, server.owner, scale
        self.push_url = push_url
        self.harness = self.owner.register("Timed")
        self.rules = [
            {"match": "shell.exec", "decision": "allow", "when": {"starts_with": [f"make t{n}"]}}
            for n in range(10 * scale)
        ]
        assert self.owner.set_policy(self.harness, 1, *self.rules).status == 201
        self.run_id = self.harness.start_run()
        self.long_run_id = self.harness.start_run()
        for _ in range(50 * scale):
            self.harness.ask(self.long_run_id, "git status")
        self.member = self.owner.invite(name="On-call")
        self.owner.add(self.member, self.harness.space_id)
        self.inbox = [self.approval() for _ in range(10 * scale)]
        for _ in range(5 * scale):
            self.price()

    def _post(self, fields):
        return self.harness.post(f"/runs/{self.run_id}/events", fields)

    def _edit(self):
        edit = coding_run.edit("src/orders.py", 20 * self.scale)
        return {"type": "approval.request", "approval_id": new_id("apr"), **edit}

    def _action(self, command):
        return {"kind": "shell.exec", "input": {"command": " && ".join([command] * 3 * self.scale)}}

    def approval(self):
        return self._post(self._edit())["approval_id"]

    def question(self):
        return self._post(coding_run.question(new_id("qst")))["ask_id"]

    def price(self):
        fields = {"model": new_id("model"), "input": 3, "output": 15}
        assert self.owner.post("/prices", fields).status == 201
        return fields["model"]

    def code(self):
        return self.owner.post("/pairing-codes")["code"]

    def _topic(self):
        return {"kind": "ntfy", "url": f"{self.push_url}/{new_id('topic')}"}

    def _push_route(self):
        """A new one each time, as tests of one are rate-limited, and a person has only so many."""
        for route in self.owner.get("/push")["routes"]:
            self.owner.delete(f"/push/routes/{route['id']}")
        return self.owner.post("/push/routes", self._topic())["id"]

    def _subscription(self):
        key = ec.generate_private_key(ec.SECP256R1()).public_key()
        point = key.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {"p256dh": point, "auth": bytes(16)}
        encoded = {name: urlsafe_b64encode(value).decode() for name, value in keys.items()}
        return {"endpoint": f"{self.push_url}/browser", "keys": encoded}

    def reads(self):
        """Title → target. They go first, before the writes make the workspace larger."""
        harness, run_id = f"/harnesses/{self.harness.id}", self.run_id
        approval, question = f"/approvals/{self.inbox[0]}", f"/questions/{self.question()}"
        plain = (
            *("/health", "/me", "/metrics", "/spaces", "/participants", "/devices", "/harnesses"),
            *("/approvals?state=pending", "/approvals?state=resolved&for_people=true"),
            *("/approvals?q=zeppelin", "/questions", "/runs", "/runs?state=open"),
            *("/runs?q=zeppelin", "/events?since=0&limit=1000", "/events?last=100"),
            *("/prices", "/prices?model=gpt-5", "/spend", "/push"),
            *("/approvals?order=answered", "/policy/file", "/groups"),
        )
        return {target: target for target in plain} | {
            "/policy/suggestions": f"/policy/suggestions?harness_id={self.harness.id}",
            "/approvals/:id": approval,
            "/approvals/:id/wait?timeout=0": f"{approval}/wait?timeout=0",
            "/questions/:id": question,
            "/questions/:id/wait?timeout=0": f"{question}/wait?timeout=0",
            "/runs/:id": f"/runs/{run_id}",
            "/runs/:id/story": f"/runs/{self.long_run_id}/story",
            "/runs/:id/timeline": f"/runs/{self.long_run_id}/timeline",
            "/events?run_id": f"/events?run_id={run_id}&brief=true",
            "/events?space_id": f"/events?space_id={self.harness.space_id}&brief=true",
            "/harnesses/:id": harness,
            "/harnesses/:id/tokens": f"{harness}/tokens",
            "/harnesses/:id/spaces": f"{harness}/spaces",
        }

    def writes(self):
        """Title → a function that gives the caller, the target and the fields."""
        owner, harness = self.owner, self.harness
        own, events = f"/harnesses/{harness.id}", f"/runs/{self.run_id}/events"
        usage = {"type": "usage", "scope": "step", "model": "gpt-5", "input_tokens": 9000}
        message = {"type": "message.post", "text": "Done. " * 50 * self.scale}
        policy = {"harness_id": harness.id, "policy": {"autonomy": 1, "rules": self.rules}}
        start = {"type": "run.started", "space_id": harness.space_id, "goal": "Tidy up"}
        device = {"name": "Phone", "public_key": public_half(Ed25519PrivateKey.generate())}

        topic = self._topic()

        def allowed():
            return shell_ask(new_id("apr")) | {"action": self._action("git status")}

        return {
            "POST /runs/:id/events, a step": lambda: (harness, events, step()),
            "POST /runs/:id/events, usage to price": lambda: (harness, events, usage),
            "POST /runs/:id/events, an allowed command": lambda: (harness, events, allowed()),
            "POST /runs/:id/events, an edit to approve": lambda: (harness, events, self._edit()),
            "POST /harnesses/:id/events, a message": lambda: (harness, f"{own}/events", message),
            "POST /events, a run starts": lambda: (
                harness, "/events", start | {"run_id": new_id("run")}),
            "POST /events, a policy": lambda: (
                owner, "/events", {"type": "policy.updated", **policy}),
            "POST /approvals/:id/decision": lambda: (
                owner, f"/approvals/{self.approval()}/decision", {"decision": "approved"}),
            "POST /questions/:id/answer": lambda: (
                owner, f"/questions/{self.question()}/answer", {"answers": coding_run.ANSWERS}),
            "POST /policy/explain": lambda: (
                owner, "/policy/explain",
                {"harness_id": harness.id, "action": self._action("git push")}),
            "POST /policy/replay": lambda: (owner, "/policy/replay", policy),
            "POST /runs/:id/events, secrets to mask": lambda: (
                harness, events, shell_ask(new_id("apr")) | {"action": self._action(_WITH_SECRET)}),
            "POST /harnesses/:id/spaces": lambda: (
                harness, f"{own}/spaces", {"key": new_id("key"), "title": "Repository"}),
            "POST /harnesses": lambda: (owner, "/harnesses", {"name": "Builder"}),
            "DELETE /harnesses/:id": lambda: (owner, f"/harnesses/{owner.register().id}", None),
            "POST /harnesses/:id/tokens": lambda: (owner, f"{own}/tokens", {}),
            "DELETE /harnesses/:id/tokens/:id": lambda: (
                owner, f"{own}/tokens/{owner.post(f'{own}/tokens')['token_id']}", None),
            "POST /prices": lambda: (owner, "/prices", {"model": "own", "input": 1, "output": 2}),
            "DELETE /prices/:model": lambda: (owner, f"/prices/{self.price()}", None),
            "POST /pairing-codes": lambda: (owner, "/pairing-codes", {}),
            "POST /pair": lambda: (None, "/pair", device | {"code": self.code()}),
            "DELETE /devices/:id": lambda: (
                owner, f"/devices/{owner.another_device().device_id}", None),
            "POST /invites": lambda: (owner, "/invites", {"name": "Reviewer"}),
            "POST /people/:id/role": lambda: (
                owner, f"/people/{self.member.id}/role", {"role": "member"}),
            "DELETE /people/:id": lambda: (owner, f"/people/{owner.invite().id}", None),
            "PUT /push/subscription": lambda: (owner, "/push/subscription", self._subscription()),
            "POST /push/test": lambda: (owner, "/push/test", {"route_id": self._push_route()}),
            "DELETE /push/routes/:id": lambda: (owner, f"/push/routes/{self._push_route()}", None),
            "POST /push/routes": lambda: (owner, "/push/routes", topic),
        }  # fmt: skip

    def commands(self):
        """Title → a function that gives the arguments that follow it."""
        own = ("--harness", self.harness.id)
        backup = (self.server.home / "backup", f"--database-url={self.server.database_url}")
        bare = (
            *("--version", "--help", "inbox --list", "runs", "log", "spend", "spend --by run"),
            *("prices", "people", "spaces", "devices", "harnesses", "tokens", "policy", "pair"),
            *("notify", "away status", "audit export", "audit export --format csv", "audit verify"),
            *("policy suggest", "policy export", "groups", "redact --scan --dry-run"),
        )
        return dict.fromkeys(bare, tuple) | {
            "show": lambda: [self.inbox[0]],
            "approve": lambda: [self.approval()],
            "deny": lambda: [self.approval()],
            "hand-on": lambda: [self.approval(), self.member.id],
            "answer": lambda: [self.question(), "keep"],
            "runs show": lambda: [self.long_run_id],
            "runs timeline": lambda: [self.long_run_id],
            "runs steer": lambda: [self.run_id, "Keep going."],
            "runs stop": lambda: [self.harness.start_run()],
            "say": lambda: ["--run", self.run_id, "Thanks."],
            "policy explain": lambda: [*own, "git push"],
            "policy level": lambda: [*own, "1"],
            "people invite": lambda: ["Reviewer"],
            "people role": lambda: [self.member.id, "member"],
            "spaces open": lambda: ["Release"],
            "prices set": lambda: ["own", "--input=1", "--output=2"],
            "prices show": lambda: ["gpt-5"],
            "tokens rotate": lambda: [self.harness.id, "--keep-old"],
            "devices revoke": lambda: [self.owner.another_device().device_id],
            "harnesses remove": lambda: [self.owner.register().id],
            "backup": lambda: [*backup, "--force"],
        }
