"""Real programs on loopback: Chips, Caddy with a certificate of our own, and Chromium."""

import base64
import hashlib
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from attrs import frozen
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from chips.core.ids import new_id
from tests.support.callers import Harness
from tests.support.servers import ThreadServer, until

HOST = "chips.test"
PHONE = {
    "viewport": {"width": 360, "height": 740},
    "device_scale_factor": 2,
    "is_mobile": True,
    "has_touch": True,
    "user_agent": "Mozilla/5.0 (Linux; Android 15) Chrome/150.0 Mobile Safari/537.36",
}
DESKTOP = {"viewport": {"width": 1180, "height": 760}}


def program(name):
    path = shutil.which(name)
    assert path, f"These tests need {name} on PATH."
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def environment(home, **variables):
    return {"PATH": os.environ["PATH"], "HOME": str(home), "CHIPS_HOME": str(home)} | variables


def make_certificate(folder):
    """Writes cert.pem and key.pem, and gives the digest by which Chromium is told to trust them."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, HOST)])
    now = datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(HOST)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, der = serialization.Encoding.PEM, serialization.Encoding.DER
    (folder / "cert.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    public = key.public_key().public_bytes(der, serialization.PublicFormat.SubjectPublicKeyInfo)
    return base64.b64encode(hashlib.sha256(public).digest()).decode()


@frozen
class Proxy:
    url: str
    upstream: int
    trusted_key: str


@contextmanager
def tls_proxy(folder):
    """Caddy with automatic HTTPS off: it asks no authority and installs no root."""
    trusted_key, port, upstream = make_certificate(folder), free_port(), free_port()
    (folder / "Caddyfile").write_text(f"""{{
        admin off
        auto_https off
        skip_install_trust
        ocsp_stapling off
        grace_period 1ms
    }}
    https://{HOST}:{port} {{
        bind 127.0.0.1
        tls {folder / "cert.pem"} {folder / "key.pem"}
        reverse_proxy 127.0.0.1:{upstream}
    }}""")
    command = [program("caddy"), "run", "--config", folder / "Caddyfile"]
    with (folder / "caddy.log").open("w") as log:
        caddy = subprocess.Popen(command, stderr=log, env=environment(folder))
    try:
        until(lambda: is_listening(port))
        yield Proxy(f"https://{HOST}:{port}", upstream, trusted_key)
    finally:
        caddy.terminate()
        caddy.wait()


def chromium_options(trusted_key=""):
    """No name resolves but ours, so the browser can reach nothing beyond this machine."""
    return {
        "executable_path": program("chromium"),
        "args": [
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-quic",
            "--no-proxy-server",
            f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            f"--ignore-certificate-errors-spki-list={trusted_key}",
        ],
    }


class Agent(Harness):
    """A harness with one run at a time."""

    run_id = None

    def start(self, goal, project=None, **fields):
        if project:
            door = f"/harnesses/{self.id}/spaces"
            self.space_id = self.post(door, {"key": project, "title": project})["space_id"]
        self.run_id = self.start_run(goal=goal, **fields)
        return self

    def tell(self, event_type, **fields):
        told = self.send(event_type, run_id=self.run_id, **fields)
        assert told.status == 201, told.content
        return told

    def ask(self, tool_input, kind="shell.exec", **fields):
        tool_input = {"command": tool_input} if isinstance(tool_input, str) else tool_input
        action = {"kind": kind, "input": tool_input}
        return super().ask(self.run_id, action=action, **fields)["approval_id"]

    def question(self, *questions, **fields):
        asked = self.tell("question.ask", ask_id=new_id("qst"), questions=questions, **fields)
        return asked["ask_id"]

    def outcome(self, ask_id):
        route = "approvals" if ask_id.startswith("apr") else "questions"
        return self.get(f"/{route}/{ask_id}/wait", timeout=10)


class Chips(ThreadServer):
    """A server on the port that the proxy leads to."""

    def __init__(self, database_url, home, proxy, *push_hosts):
        super().__init__(database_url, home, public_url=proxy.url, push_hosts=push_hosts)
        self.port, self.public_url = proxy.upstream, proxy.url

    def code(self):
        return self.owner.post("/pairing-codes")["code"]

    def harness(self, name="Claude Code"):
        made = self.owner.register(name)
        return Agent(self, made.id, made.token, made.space_id)


def pair(page, chips, code=None, origin=None):
    """Opens a pairing link, as scanning its QR does, and goes on to the inbox."""
    origin = origin or chips.public_url
    page.goto(f"{origin}/#pair={code or chips.code()}")
    if HOST in origin:
        page.get_by_role("button", name="Not now").click()
    page.get_by_role("heading", name="Inbox").wait_for()
    return page
