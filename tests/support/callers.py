"""Harnesses and people that call a server over its socket."""

import base64
import hashlib
import http.client
import time
import uuid
from concurrent.futures import Future
from contextlib import closing
from threading import Thread
from urllib.parse import urlencode, urlsplit

from attrs import frozen
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from chips.core.ids import new_id
from chips.core.wire import dumps, loads


@frozen
class Answer:
    status: int
    headers: http.client.HTTPMessage
    content: bytes

    @property
    def json(self):
        return loads(self.content)

    def __getitem__(self, name):
        assert self.status < 400, self.content
        return self.json[name]

    @property
    def refusal(self):
        """The status and the code."""
        return self.status, self.json.get("error", {}).get("code")

    @property
    def message(self):
        return self.json["error"]["message"]


def in_background(function, *args, **kwargs):
    future = Future()

    def run():
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


class Caller:
    """Has no credential. Paths start after /v1, and each POST gets a new idempotency key."""

    def __init__(self, server):
        self.server = server

    def credentials(self, method, target, key, body):
        return {}

    def request(self, method, target, body=b"", headers=None, key=None):
        """Sends `target` and `body` exactly as given."""
        sent = self.credentials(method, target, key or "", body)
        sent |= ({"Idempotency-Key": key} if key else {}) | (headers or {})
        address = urlsplit(self.server.url).netloc
        with closing(http.client.HTTPConnection(address, timeout=60)) as connection:
            connection.request(method, target, body or None, sent)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def get(self, path, **query):
        return self.request("GET", f"/v1{path}" + (f"?{urlencode(query)}" if query else ""))

    def post(self, path, body=None, key=None):
        key = key or uuid.uuid4().hex
        return self.request("POST", f"/v1{path}", dumps(body or {}).encode(), key=key)

    def put(self, path, body):
        return self.request("PUT", f"/v1{path}", dumps(body).encode())

    def delete(self, path):
        return self.request("DELETE", f"/v1{path}")

    def send(self, type, /, **fields):
        return self.post("/events", {"type": type, **fields})

    def events(self, **query):
        return self.get("/events", limit=1000, **query)["events"]

    def on(self, server):
        """The same caller at another node."""
        other = object.__new__(type(self))
        other.__dict__ = self.__dict__ | {"server": server}
        return other


class Harness(Caller):
    def __init__(self, server, harness_id, token, space_id):
        super().__init__(server)
        self.id, self.token, self.space_id = harness_id, token, space_id

    def credentials(self, method, target, key, body):
        return {"Authorization": f"Bearer {self.token}"}

    def start_run(self, **fields):
        fields = {"run_id": new_id("run"), "space_id": self.space_id, "goal": "Tidy up"} | fields
        return self.send("run.started", **fields)["run_id"]

    def ask(self, run_id=None, command="touch notes", **fields):
        action = {"kind": "shell.exec", "input": {"command": command}}
        fields = {"approval_id": new_id("apr"), "run_id": run_id, "action": action} | fields
        return self.send("approval.request", **fields)

    def wait(self, approval_id, timeout=30):
        return self.get(f"/approvals/{approval_id}/wait", timeout=timeout)


def public_half(key):
    return base64.b64encode(key.public_key().public_bytes_raw()).decode()


class Person(Caller):
    def __init__(self, server, person_id, device_id, key):
        super().__init__(server)
        self.id, self.device_id, self.key = person_id, device_id, key

    @classmethod
    def pair(cls, server, code, name="Phone"):
        key = Ed25519PrivateKey.generate()
        body = {"code": code, "name": name, "public_key": public_half(key)}
        paired = Caller(server).post("/pair", body)
        return cls(server, paired["participant_id"], paired["device_id"], key)

    def credentials(self, method, target, key, body):
        timestamp = str(int((time.time() + self.server.clock_ahead) * 1000))
        text = "\n".join([method, target, timestamp, key, hashlib.sha256(body).hexdigest()])
        return {
            "X-Chips-Device": self.device_id,
            "X-Chips-Timestamp": timestamp,
            "X-Chips-Signature": base64.b64encode(self.key.sign(text.encode())).decode(),
        }

    def another_device(self):
        return self.pair(self.server, self.post("/pairing-codes")["code"])

    def invite(self, role="member", name="Reviewer"):
        return self.pair(self.server, self.post("/invites", {"name": name, "role": role})["code"])

    def register(self, name="Builder", **fields):
        made = self.post("/harnesses", {"name": name, **fields})
        return Harness(self.server, made["harness_id"], made["token"], made["space_id"])

    def add(self, member, space_id, role="member"):
        added = self.send(
            "membership.added", space_id=space_id, participant_id=member.id, role=role
        )
        assert added.status == 201, added.content
        return member

    def set_policy(self, harness, level, *rules, **fields):
        policy = {"autonomy": level, "rules": rules}
        return self.send("policy.updated", harness_id=harness.id, policy=policy, **fields)

    def decide(self, approval_id, decision="approved", **fields):
        return self.post(f"/approvals/{approval_id}/decision", {"decision": decision, **fields})

    def verify(self, **query):
        return loads(self.get("/audit/verify", **query).content.splitlines()[-1])
