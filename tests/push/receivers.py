"""A push service on loopback, and a browser that reads what it is sent.

The browser follows RFC 8291 and RFC 8188 step by step, sharing no code with the sender.
"""

import base64
import hmac
import json
import os
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from attrs import frozen
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.support.servers import until


def encode(raw):
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


def decode(text):
    return base64.urlsafe_b64decode(text + "==")


def public_key(point):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)


def point_of(key):
    return key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


def decrypt(body, key, auth):
    def derive(salt, secret, info, length):
        return hmac.digest(hmac.digest(salt, secret, "sha256"), info + b"\1", "sha256")[:length]

    salt, record_size, sender, record = body[:16], body[16:20], body[21:86], body[86:]
    assert body[20] == 65
    assert len(record) <= int.from_bytes(record_size)
    shared = key.exchange(ec.ECDH(), public_key(sender))
    secret = derive(auth, shared, b"WebPush: info\0" + point_of(key) + sender, 32)
    content_key = derive(salt, secret, b"Content-Encoding: aes128gcm\0", 16)
    nonce = derive(salt, secret, b"Content-Encoding: nonce\0", 12)
    padded = AESGCM(content_key).decrypt(nonce, record, None).rstrip(b"\0")
    assert padded[-1] == 2
    return padded[:-1]


@frozen
class Request:
    path: str
    headers: object
    body: bytes


class PushService(ThreadingHTTPServer):
    """Records each POST and answers as its receiver says."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.receivers = {}
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        for receiver in self.receivers.values():
            receiver.answering.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        receiver = self.server.receivers[self.path[1:] or json.loads(body)["topic"]]
        status = receiver.status
        receiver.requests.append(Request(self.path, self.headers, body))
        receiver.answering.wait(30)
        self.send_response(status)
        for name, value in {"Content-Length": "0", **receiver.headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


class Receiver:
    """One address at the service: a webhook or a topic."""

    def __init__(self, service):
        self.secret = uuid.uuid4().hex
        self.url = f"http://{service.host}/{self.secret}"
        self.status, self.headers, self.requests = 201, {}, []
        self.answering = Event()
        self.answering.set()
        service.receivers[self.secret] = self

    def add_for(self, person, kind, **fields):
        self.person = person
        self.id = person.post("/push/routes", {"kind": kind, "url": self.url, **fields})["id"]
        return self

    def read(self, body):
        return json.loads(body)

    @property
    def messages(self):
        return [self.read(request.body) for request in self.requests]

    def wait_for(self, count=1):
        """The message with this number, from 1."""
        until(lambda: len(self.requests) >= count)
        return self.messages[count - 1]

    @property
    def last_delivery(self):
        routes = self.person.get("/push")["routes"]
        return next(route["last_delivery"] for route in routes if route["id"] == self.id)


class Browser(Receiver):
    def __init__(self, service):
        super().__init__(service)
        self.key, self.auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        keys = {"p256dh": encode(point_of(self.key)), "auth": encode(self.auth)}
        self.subscription = {"endpoint": self.url, "expirationTime": None, "keys": keys}

    def subscribe(self, person):
        self.person = person
        self.id = person.put("/push/subscription", self.subscription)["id"]
        return self

    def read(self, body):
        assert len(body) <= 4096
        return json.loads(decrypt(body, self.key, self.auth))

    @property
    def ids(self):
        return [message["id"] for message in self.messages]


def until_quiet(server):
    """Until all that the log holds has been sent or dropped, but for routes that must wait."""
    until(
        lambda: server.sql(
            """
            SELECT NOT EXISTS (SELECT FROM records WHERE state = 'pending' AND version > mark.seq)
               AND NOT EXISTS (SELECT FROM events
                   WHERE type IN ('run.completed', 'run.failed', 'step.unapproved')
                     AND seq > mark.seq)
               AND NOT EXISTS (SELECT FROM push_routes WHERE leased_until IS NOT NULL)
               AND NOT EXISTS (
                   SELECT FROM push_notices JOIN push_routes ON id = route_id
                   WHERE due AND failures = 0)
            FROM (
                SELECT greatest(collected, coalesce(min(since), 1e18)) AS seq
                FROM push_state LEFT JOIN push_routes ON true GROUP BY collected
            ) AS mark
            """
        )[0][0]
    )
