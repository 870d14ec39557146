"""Real servers on loopback: one in a thread, whose insides a test can see, and one as a process."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import Future
from datetime import UTC, datetime, timedelta
from functools import cached_property
from threading import Thread

import trio
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from chips.api.node import Settings
from chips.live.fanout import ACCESS
from chips.server.http import serve
from chips.server.node import open_node
from tests.support.callers import Caller, Person, public_half
from tests.support.postgres import sql


def until(condition, seconds=20):
    """Wait for something that another thread or process brings about, and return it."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not come about"
        time.sleep(0.005)
    return result


class Server:
    clock_ahead = 0

    @property
    def nobody(self):
        return Caller(self)

    def sql(self, statement, *args):
        return sql(self.database_url, statement, *args)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()


class ThreadServer(Server):
    """`owner` is a paired device of the workspace's owner. `clock_ahead` moves its wall clock."""

    def __init__(self, database_url, home, **settings):
        self.database_url, self.home, self._settings = database_url, home, settings
        self.port = 0

    def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        ready = Future()

        def run():
            try:
                trio.run(self._serve, listener, ready)
            except BaseException as error:
                if ready.done():
                    raise
                listener.close()
                ready.set_exception(error)

        self._thread = Thread(target=run, daemon=True)
        self._thread.start()
        if ready.exception(60):
            self._thread.join()  # Or `stop` could catch it half gone.
        ready.result()

    def now(self):
        return datetime.now(UTC) + timedelta(seconds=self.clock_ahead)

    async def _serve(self, listener, ready):
        settings = {"public_url": self.url, "home": self.home, "clock": self.now} | self._settings
        async with open_node(Settings(self.database_url, **settings)) as self.node:
            await self.node.found_workspace("Owner")
            key = Ed25519PrivateKey.generate()
            paired = await self.node.pair(await self.node.owner_code(), "Laptop", public_half(key))
            self.owner = Person(self, paired["participant_id"], paired["device_id"], key)
            self._token, self._stop = trio.lowlevel.current_trio_token(), trio.Event()
            ready.set_result(None)
            await serve(self.node, [listener], self._stop)

    def stop(self):
        if self._thread.is_alive():
            self.inside(self._stop.set)
            self._thread.join(30)

    def inside(self, function, *args):
        """Call a plain function in the server's thread."""
        return trio.from_thread.run_sync(function, *args, trio_token=self._token)

    def until_parked(self, count, topic=ACCESS):
        """Until exactly so many waits have subscribed, and read."""
        until(lambda: self.inside(self.node.fanout.subscribers, topic) == count)
        assert self.nobody.get("/health").status == 200


class ProcessServer(Server):
    """`chips up` under its own CHIPS_HOME. With no `database_url` it runs its own PostgreSQL."""

    def __init__(self, home, database_url=None, *flags):
        self.home, self.database_url, self._flags = home, database_url, flags
        self.port, self.python = 0, [sys.executable]
        inherited = {name: value for name, value in os.environ.items() if "CHIPS_" not in name}
        self.env = inherited | {"CHIPS_HOME": str(home)}
        self.log = home.with_name(f"{home.name}.log")

    def start(self):
        """Starting again keeps the port."""
        command = [*self.python, "-m", "chips", "up", "--no-browser", f"--port={self.port}"]
        command += [f"--database-url={self.database_url}"] if self.database_url else []
        self.home.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            start = log.tell()
            self.process = subprocess.Popen(
                [*command, *self._flags],
                env=self.env,
                stdout=log,
                stderr=log,
                stdin=subprocess.DEVNULL,
            )

        def address():
            printed = self.log.read_bytes()[start:].decode()
            assert self.process.poll() is None, printed
            return re.search(r"http://127\.0\.0\.1:(\d+)\s", printed)

        found = until(address, 120)
        self.url, self.port = found[0].strip(), int(found[1])

    @cached_property
    def owner(self):
        """A device of the owner's, if this node founded the workspace."""
        return Person.pair(self, json.loads(self.command("pair", "--json").stdout)["code"])

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(30)

    def command(self, *arguments, **options):
        """Run `chips` in this server's CHIPS_HOME."""
        command = [sys.executable, "-m", "chips", *arguments]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, **options)
