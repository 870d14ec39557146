"""Starts each system that is measured, on loopback."""

import os
import socket
import subprocess
import sys
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import psutil
from attrs import frozen
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from chips.core.ids import new_id, new_token
from tests.bench.agents import ChipsAgent, PeerAgent, asking_and_waiting
from tests.bench.peers import environment
from tests.support.callers import Harness, Person
from tests.support.servers import ProcessServer, until

AGENTS = 64
RULES = (
    {"match": "shell.exec", "decision": "allow", "when": {"starts_with": ["pytest", "npm test"]}},
    {"match": "shell.exec", "decision": "deny", "when": {"starts_with": ["git push --force"]}},
    {"match": "mcp.*", "decision": "ask"},
)


def family(pid):
    first = psutil.Process(pid)
    return [first, *first.children(recursive=True)]


def cpu_seconds(processes):
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


@frozen
class System:
    port: int
    pids: list[int]
    agents: list
    asks_and_waits: bool = False

    def at_work(self):
        """An asynchronous context that gives the agents."""
        if self.asks_and_waits:
            return asking_and_waiting(self.port, self.agents)
        return nullcontext(self.agents)

    def cpu_seconds(self):
        return cpu_seconds(process for pid in self.pids for process in family(pid))


def new_home(bench):
    return Path(mkdtemp(dir=bench.scratch)) / "home"


def with_agents(server, count=AGENTS, asks_and_waits=False):
    """Each agent is a harness with its own token, space, rules and run."""
    agents = []
    for number in range(count):
        harness = server.owner.register(f"Agent {number}")
        assert server.owner.set_policy(harness, 1, *RULES).status == 201
        agents.append(ChipsAgent(harness, harness.start_run(), server.owner))
    return System(server.port, [server.process.pid], agents, asks_and_waits)


@contextmanager
def chips(bench, workers=1, asks_and_waits=False):
    database_url = bench.postgres.new_database()
    with ProcessServer(new_home(bench), database_url, f"--workers={workers}") as server:
        until(lambda: server.log.read_text().count("Worker ready") == workers - 1, 60)
        yield with_agents(server, asks_and_waits=asks_and_waits)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _serving(bench, port, *command, **variables):
    log = bench.scratch / f"{port}.log"
    with log.open("wb") as output:
        env = os.environ | variables
        process = subprocess.Popen(map(str, command), env=env, stdout=output, stderr=output)

    def listens():
        assert process.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        until(listens, 120)
        yield process.pid
    finally:
        process.kill()
        process.wait()


@contextmanager
def ceiling(bench):
    """It gets the very requests that Chips gets, signatures included."""
    port, server = _free_port(), SimpleNamespace(clock_ahead=0)
    harness = Harness(server, new_id("hrn"), new_token(), new_id("spc"))
    person = Person(server, new_id("usr"), new_id("dev"), Ed25519PrivateKey.generate())
    with _serving(bench, port, sys.executable, "-m", "tests.bench.ceiling", port) as pid:
        yield System(port, [pid], [ChipsAgent(harness, new_id("run"), person)] * AGENTS)


@contextmanager
def _peer(bench, module, other_pids=(), **variables):
    port, python = _free_port(), environment.python_with_peers(bench.cache)
    command = [python, "-m", "uvicorn", f"{module}:app", f"--app-dir={environment.HERE}"]
    command += [f"--port={port}", "--no-access-log", "--timeout-keep-alive=30"]
    with _serving(bench, port, *command, **variables) as pid:
        yield System(port, [pid, *other_pids], [PeerAgent()] * AGENTS)


def _peer_on_postgres(module, bench):
    return _peer(bench, module, PEER_DSN=bench.postgres.new_database())


@contextmanager
def temporal(bench):
    """Its development server keeps its state in SQLite, and cannot use PostgreSQL."""
    port = _free_port()
    command = [environment.temporal_program(bench.cache), "server", "start-dev", "--headless"]
    command += ["--ip=127.0.0.1", f"--port={port}", f"--db-filename={bench.scratch}/temporal.db"]
    with (
        _serving(bench, port, *command, "--sqlite-pragma=journal_mode=WAL") as pid,
        _peer(bench, "on_temporal", [pid], PEER_TEMPORAL=f"127.0.0.1:{port}") as system,
    ):
        yield system


# Flag → title, and how it starts.
SYSTEMS = {
    "chips": ("Chips", chips),
    "chips-wait": ("Chips, `?wait=`", partial(chips, asks_and_waits=True)),
    "chips-workers": ("Chips, two workers", partial(chips, workers=2)),
    "langgraph": ("LangGraph", partial(_peer_on_postgres, "on_langgraph")),
    "dbos": ("DBOS", partial(_peer_on_postgres, "on_dbos")),
    "temporal": ("Temporal", temporal),
    "ceiling": ("Hypercorn doing nothing", ceiling),
}
PEERS = ("langgraph", "dbos", "temporal")
