"""A real PostgreSQL that can be killed, run out of disk, or fail over to a replica."""

import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import asyncpg
import psutil

from chips.server.postmaster import SOCKET_NAME, Postmaster
from tests.support.postgres import sql
from tests.support.servers import until
from tests.system.faults.proxy import Proxy

_DISK_SIZE = "6g"
_REPLICATED = """
synchronous_standby_names = 'replica'
wal_retrieve_retry_interval = 100ms
wal_keep_size = 64MB
max_wal_size = 128MB
"""


def signal_all(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def with_children(pid):
    first = psutil.Process(pid)
    return [first, *first.children()]


class Disk:
    """A file system in a mount namespace of its own, so nothing else can see it or fill up."""

    def __init__(self, place):
        place.mkdir()
        script = f'mount -t tmpfs -o size={_DISK_SIZE} chips "$0" && echo && read _'
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._holder = subprocess.Popen(["unshare", "--mount", "sh", "-c", script, place], **pipes)
        assert self._holder.stdout.readline(), "Mounting takes root."
        self._place, self.path = place, Path(f"/proc/{self._holder.pid}/root{place}")

    def _resize(self, size):
        command = ["nsenter", "--mount", f"--target={self._holder.pid}", "mount", self._place]
        return not subprocess.call([*command, f"-oremount,size={size}"], stderr=subprocess.DEVNULL)

    @contextmanager
    def full(self):
        until(lambda: self._resize(shutil.disk_usage(self.path).used))
        yield
        assert self._resize(_DISK_SIZE)

    def close(self):
        self._holder.communicate()


class Database:
    """It stays down until it is told to start. `socket` always leads to the primary."""

    def __init__(self, directory):
        self.disk, self._numbers = Disk(directory / "disk"), count()
        self.socket = directory / SOCKET_NAME
        self.url = f"postgresql://chips@/chips?host={directory}&port=5432"
        self._replication = Proxy(self.socket)
        self._replica = None
        self._lead(self._postmaster(self._new_folder()))

    def _new_folder(self):
        folder = self.disk.path / str(next(self._numbers))
        folder.mkdir()
        return folder

    def _postmaster(self, folder):
        return Postmaster.prepare(folder, folder / "data", lambda _: None)

    def _lead(self, primary):
        self._primary = primary
        self.socket.unlink(missing_ok=True)
        self.socket.symlink_to(primary.host / SOCKET_NAME)

    def start(self):
        """Returns once the replica, if there is one, has everything that the primary has."""
        if not self._primary.running:
            self._primary.start()
        if self._replica:
            until(self._is_replicated, 120)

    def _is_replicated(self):
        for postmaster in (self._primary, self._replica):
            if not postmaster.running:  # A full disk may have stopped either.
                postmaster.start()
        with suppress(OSError, asyncpg.PostgresError):
            [(written,)] = sql(self.url, "SELECT pg_current_wal_flush_lsn()")
            caught_up = (
                "SELECT FROM pg_stat_replication WHERE sync_state = 'sync' AND flush_lsn >= $1"
            )
            return bool(sql(self.url, caught_up, written))

    def stop(self):
        self._primary.stop()

    def kill(self):
        """Whatever it had not yet written is lost."""
        pid = int((self._primary.host / "postmaster.pid").read_text().split()[0])
        signal_all(with_children(pid), signal.SIGKILL)
        until(lambda: not self._primary.running)

    def add_replica(self):
        """From now on a commit waits until the replica has it too."""
        with (self._primary.host / "postgresql.conf").open("a") as settings:
            settings.write(_REPLICATED)
        folder = self._new_folder()
        source = f"host=127.0.0.1 port={self._replication.port} user=chips sslmode=disable"
        copy = [self._primary.binaries / "pg_basebackup", "--checkpoint=fast", "--no-manifest"]
        subprocess.run([*copy, "-d", source, "-D", folder / "data"], check=True)
        (folder / "data" / "standby.signal").touch()
        following = f"primary_conninfo = '{source} application_name=replica'\n"
        (folder / "data" / "postgresql.auto.conf").write_text(following)
        self._replica = self._postmaster(folder)
        sql(self.url, "SELECT pg_reload_conf()")
        self.start()

    def fail_over(self):
        """Clients reach the replica before it is promoted, as they would behind a moved address."""
        self.kill()
        lost = self._primary
        lost.stop()
        self._lead(self._replica)
        assert sql(self.url, "SELECT pg_promote()")[0][0]
        shutil.rmtree(lost.directory)
        self.add_replica()

    def close(self):
        for postmaster in filter(None, (self._replica, self._primary)):
            postmaster.stop()
        self._replication.close()
        self.disk.close()
