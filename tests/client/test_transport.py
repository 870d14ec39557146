import asyncio
import http.server
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
import trio
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from chips.client import sockets
from chips.client.endpoint import Endpoint
from chips.client.errors import Unreachable
from chips.client.flows import block
from chips.client.loops import drive
from tests.hooks.bad_servers import server_that

RUNNERS = {
    "blocking": block,
    "asyncio": lambda flow: asyncio.run(drive(flow)),
    "trio": lambda flow: trio.run(drive, flow),
}


@pytest.fixture(scope="module")
def certfile(tmp_path_factory):
    """A self-signed certificate for localhost, with its key."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Chips")
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    names = x509.SubjectAlternativeName([x509.DNSName("localhost")])
    certificate = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    path = tmp_path_factory.mktemp("tls") / "chips.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    path.write_bytes(certificate.public_bytes(pem) + private)
    return str(path)


@contextmanager
def echo(certfile=None, hangs_up=False):
    """Gives its URL, and the port that each request came from."""
    ports = []

    class Echo(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            ports.append(self.client_address[1])
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
            self.close_connection = hangs_up

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        if certfile:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certfile)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"{'https' if certfile else 'http'}://localhost:{server.server_port}", ports
        finally:
            server.shutdown()


@pytest.mark.parametrize("runner", RUNNERS)
def test_large_bodies_cross_one_tls_connection(runner, certfile):
    body = {"text": "é" * 3_000_000}
    with echo(certfile) as (url, ports):
        chips = Endpoint(url, certfile)
        for _ in range(2):
            assert RUNNERS[runner](chips.requesting("POST", "/", body, chips.deadline())) == body
    assert ports[0] == ports[1]


@pytest.mark.parametrize("secure", [False, True])
def test_a_connection_that_was_closed_while_idle_is_replaced(secure, certfile):
    with echo(certfile if secure else None, hangs_up=True) as (url, ports):
        chips = Endpoint(url, certfile)
        assert [chips.request("POST", "/", {"n": n})["n"] for n in range(3)] == [0, 1, 2]
    assert len(ports) == 3


def test_a_certificate_must_be_trusted_and_for_this_name(certfile):
    with echo(certfile) as (url, ports):
        for chips in (Endpoint(url), Endpoint(url.replace("localhost", "127.0.0.1"), certfile)):
            with pytest.raises(Unreachable, match="certificate verify failed"):
                chips.request("POST", "/", {})
    assert not ports


def test_a_python_with_no_authorities_uses_the_systems(certfile, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing"))
    monkeypatch.setattr(sockets, "_MACOS_AUTHORITIES", certfile)
    with echo(certfile) as (url, _):
        assert Endpoint(url).request("POST", "/", {"a": 1}) == {"a": 1}


@pytest.mark.parametrize(
    "rest",
    [
        b"transfer-encoding: Chunked\r\n\r\n1;x\r\n{\r\n1\r\n}\r\n0\r\n\r\n",
        b"Connection: close\r\n\r\n{}",
    ],
)
def test_an_answer_is_read_however_a_proxy_frames_it(rest):
    with server_that(lambda peer, _: peer.sendall(b"HTTP/1.1 200 OK\r\n" + rest)) as url:
        assert Endpoint(url).request("GET", "/me") == {}


def test_what_a_hook_imports_loads_nothing_slow():
    code = (
        f"import sys, os; sys.path += {sys.path}; before = set(sys.modules);"
        "from chips.client import asks, connection; print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-IS", "-c", code], text=True).split()
    assert {name for name in loaded if "chips" not in name} <= {"_json", "_socket", "select"}
