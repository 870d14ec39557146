"""Real `chips up` processes on one PostgreSQL, with a proxy on each side of every node."""

import signal
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from chips.server.postmaster import SOCKET_NAME, Postmaster
from tests.support.callers import in_background
from tests.support.servers import ProcessServer, until
from tests.system.faults.proxy import Proxy

PLANTED = Path(__file__).with_name("planted")


def signal_all(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def _with_children(pid):
    first = psutil.Process(pid)
    return [first, *first.children()]


class Database:
    """A PostgreSQL that stays down until it is told to start."""

    def __init__(self, directory):
        self._data = directory / "data"
        self._postmaster = Postmaster.prepare(directory, self._data, lambda _: None)
        self.start, self.stop = self._postmaster.start, self._postmaster.stop
        self.socket = self._data / SOCKET_NAME
        self.url = f"postgresql://chips@/chips?host={self._data}&port=5432"

    def kill(self):
        """Whatever it had not yet written is lost."""
        pid = int((self._data / "postmaster.pid").read_text().split()[0])
        signal_all(_with_children(pid), signal.SIGKILL)
        until(lambda: not self._postmaster.running)


class Node:
    """Callers reach it through `front`, and it reaches the database through `link`."""

    clock_ahead = 0

    def __init__(self, home, database, workers, planted):
        self.front, self.link, self.workers = Proxy(), Proxy(database.socket), workers
        self.url = f"http://127.0.0.1:{self.front.port}"
        database_url = f"postgresql://chips@127.0.0.1:{self.link.port}/chips?sslmode=disable"
        self.server = ProcessServer(home, database_url, f"--workers={workers}")
        if planted:
            self.server.env |= {"PYTHONPATH": str(PLANTED), "PLANTED_BUG": planted}

    @property
    def processes(self):
        return _with_children(self.server.process.pid)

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
        nodes[0].start()
        self.owner = nodes[0].server.owner
        for started in [in_background(node.start) for node in nodes[1:]]:
            started.result()


@contextmanager
def deployment(directory, workers=(1, 1, 2), planted=None):
    """A node for each of `workers`, with its log in `directory`."""
    with ExitStack() as stack:
        # Not in `directory`, which may be too long a path for a socket.
        database = Database(Path(stack.enter_context(TemporaryDirectory(prefix="chips-"))))
        stack.callback(database.stop)
        database.start()
        nodes = [
            stack.enter_context(closing(Node(directory / f"node-{n}", database, count, planted)))
            for n, count in enumerate(workers)
        ]
        yield Deployment(database, nodes)
