"""Real `chips up` processes on one PostgreSQL, with a proxy on each side of every node."""

import signal
import struct
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.callers import in_background
from tests.support.servers import ProcessServer
from tests.system.faults.database import Database, signal_all, with_children
from tests.system.faults.proxy import Proxy

PLANTED = Path(__file__).with_name("planted")


class Node:
    """Callers reach it through `front`, and it reaches the database through `link`."""

    def __init__(self, home, database, workers, planted):
        self.front, self.link, self.workers = Proxy(), Proxy(database.socket), workers
        self.url = f"http://127.0.0.1:{self.front.port}"
        database_url = f"postgresql://chips@127.0.0.1:{self.link.port}/chips?sslmode=disable"
        self.server = ProcessServer(home, database_url, f"--workers={workers}")
        self._clock = home.with_name(f"{home.name}.clock")
        home.parent.mkdir(parents=True, exist_ok=True)
        self._clock.write_bytes(bytes(8))
        self.clock_ahead = 0
        self.server.env |= {"PYTHONPATH": str(PLANTED), "CLOCK_FILE": str(self._clock)}
        self.server.env |= {"PLANTED_BUG": planted or ""}

    def set_clock(self, seconds_ahead):
        self.clock_ahead = seconds_ahead
        with self._clock.open("r+b") as file:
            file.write(struct.pack("d", seconds_ahead))

    @property
    def processes(self):
        return with_children(self.server.process.pid)

    def start(self):
        self.server.port = 0
        self.server.start()
        self.front.target = self.server.port

    def kill(self):
        self.front.target = None
        if self.server.process.poll() is None:
            signal_all(self.processes, signal.SIGKILL)
            self.server.process.wait()

    def close(self):
        if hasattr(self.server, "process"):
            self.kill()
        self.front.close()
        self.link.close()


class Deployment:
    def __init__(self, database, nodes):
        self.database, self.nodes = database, nodes
        self.clock_jumps = []  # From when to when, by the clients' clock.
        nodes[0].start()
        self.owner = nodes[0].server.owner
        for started in [in_background(node.start) for node in nodes[1:]]:
            started.result()


@contextmanager
def deployment(directory, workers=(1, 1, 2), planted=None, replicated=False):
    """A node for each of `workers`, with its log in `directory`."""
    with ExitStack() as stack:
        # Not in `directory`, which may be too long a path for a socket.
        database = Database(Path(stack.enter_context(TemporaryDirectory(prefix="chips-"))))
        stack.callback(database.close)
        database.start()
        if replicated:
            database.add_replica()
        nodes = [
            stack.enter_context(closing(Node(directory / f"node-{n}", database, count, planted)))
            for n, count in enumerate(workers)
        ]
        yield Deployment(database, nodes)
