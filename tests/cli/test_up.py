"""`chips up` as a real process."""

import ipaddress
import os
import pty
import re
import signal
import socket
import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.cli.terminals import Agent, Terminal
from tests.support.servers import ProcessServer, until


def fails_with(terminal, *flags, **variables):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with terminal.spawn("up", *flags, variables=variables, **streams) as process:
        try:
            [line] = process.communicate(timeout=60)[0].splitlines()
        finally:
            process.kill()
    assert process.returncode == 1
    return line


def refuses_connections(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_one_command_serves_survives_kill_9_and_stops_on_ctrl_c(tmp_path):
    with ProcessServer(tmp_path / "my home") as server:
        cli = Terminal(server.home)
        assert cli.json("people")[0]["role"] == "owner"
        assert "already running" in fails_with(cli, CHIPS_PORT="0")
        assert f"Port {server.port} is in use" in fails_with(cli, "--port", server.port)
        agent = Agent.of(server.owner, "Builder")
        first, second = agent.ask("touch one"), agent.ask("touch two")

        server.kill()
        assert "chips up" in cli.refusal("inbox")
        server.port = 0
        server.start()
        cli("approve", first)
        assert agent.approval(first)["resolution"] == "approved"

        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 0
        assert not (server.home / "postgres/data/postmaster.pid").exists()
        assert "Traceback" not in server.log.read_text()

        (server.home / "logins.json").unlink()
        cli("recover")
        server.start()
        cli("deny", second)
        (server.home / "logins.json").unlink()
        cli("recover")
        cli("audit", "verify")


def test_a_node_that_joins_a_workspace_is_not_paired(fresh, tmp_path):
    with ProcessServer(tmp_path / "second", fresh.database_url) as node:
        until(lambda: "not paired" in node.log.read_text())
        cli = Terminal(node.home)
        assert "not paired" in cli.refusal("inbox")
        assert "--database-url" in cli.refusal("backup", tmp_path / "stale")
        cli("recover", "--database-url", fresh.database_url)
        assert len(cli.json("devices")) == 2


@pytest.mark.parametrize(
    "url", ["mysql://me:hunter2@x/y", "postgresql://me:hunter2@/x?host=/no/such"]
)
def test_a_bad_database_url_gets_one_line_without_its_password(elsewhere, url):
    line = fails_with(elsewhere, "--port", "0", CHIPS_DATABASE_URL=url)
    assert "Cannot use the database" in line and "hunter2" not in line


def test_workers_are_replaced_and_die_with_the_first_process(database_url, tmp_path):
    def workers():
        return [int(pid) for pid in re.findall(r"(\d+)\] Worker ready", server.log.read_text())]

    with ProcessServer(tmp_path / "home", database_url, "--workers=2") as server:
        os.kill(until(workers)[0], signal.SIGKILL)
        until(lambda: len(workers()) == 2)
        server.process.send_signal(signal.SIGSTOP)
        try:
            assert server.nobody.get("/health").status == 200  # Only the new worker can answer.
        finally:
            server.kill()
        until(lambda: refuses_connections(server.port))


def test_sigterm_answers_open_waits_on_every_worker(database_url, tmp_path):
    with ProcessServer(tmp_path / "home", database_url, "--workers=2") as server:
        until(lambda: "Worker ready" in server.log.read_text())
        agent = Agent.of(server.owner, "Builder")
        approval = agent.ask()
        target = f"GET /v1/approvals/{approval}/wait?timeout=900 HTTP/1.1\r\nHost: chips\r\n"
        waits = [socket.create_connection(("127.0.0.1", server.port), 30) for _ in range(8)]
        for wait in waits:
            wait.sendall(f"{target}Authorization: Bearer {agent.harness.token}\r\n\r\n".encode())
        agent.ask()
        time.sleep(0.3)
        assert server.stop() == 0
        for wait in waits:
            with wait:
                assert wait.recv(12) == b"HTTP/1.1 200"
        assert refuses_connections(server.port)


def test_in_a_terminal_it_opens_the_browser_on_a_working_link(database_url, elsewhere, tmp_path):
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f"#!/bin/sh\necho $1 >'{opened}.new' && mv '{opened}.new' '{opened}'\n")
    browser.chmod(0o700)
    keyboard, terminal = pty.openpty()
    variables = {
        "BROWSER": str(browser),
        "CHIPS_PORT": "0",
        "CHIPS_DATABASE_URL": database_url,
        "CHIPS_PUBLIC_URL": "chips.example.com/",
    }
    with elsewhere.spawn("up", variables=variables, stdin=terminal, stdout=terminal) as process:
        try:
            until(opened.exists)
            assert opened.read_text().startswith("http://127.0.0.1:")
            assert "owner" in Terminal(tmp_path / "as browser")("login", opened.read_text())
            for_a_phone = elsewhere("pair")
            assert "█" in for_a_phone and "https://chips.example.com/#pair=" in for_a_phone
        finally:
            process.terminate()
    os.close(keyboard)
    os.close(terminal)


def self_signed(path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=Chips test")
    hour, now = timedelta(hours=1), datetime.now(UTC)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - hour, now + hour)
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    certificate = draft.add_extension(loopback, False).sign(key, hashes.SHA256())
    path.write_bytes(certificate.public_bytes(pem))
    path.with_suffix(".key").write_bytes(key.private_bytes(pem, form, serialization.NoEncryption()))
    return path


def test_its_own_certificate_serves_https(database_url, elsewhere, tmp_path):
    ours, another = self_signed(tmp_path / "ours.pem"), self_signed(tmp_path / "another.pem")
    flags = ("--port", "0", "--database-url", database_url, "--certfile", ours, "--keyfile")
    assert "its own" in fails_with(elsewhere, *flags, another.with_suffix(".key"))
    with elsewhere.spawn("up", *flags, ours.with_suffix(".key"), stdout=subprocess.PIPE) as process:
        try:
            assert b"https://127.0.0.1:" in process.stdout.readline()
            link, stranger = elsewhere.json("pair")["url"], Terminal(tmp_path / "stranger")
            assert "certificate verify failed" in stranger.refusal("login", link)
            stranger("login", link, "--certfile", ours)
        finally:
            process.terminate()
