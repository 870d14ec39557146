"""Creates, starts and stops one PostgreSQL server. The caller owns its directory."""

import fcntl
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from attrs import define, field

from chips.local.files import inherit_owner
from chips.server.accounts import account_named
from chips.server.binaries import NoCluster, find_binaries

SOCKET_NAME = ".s.PGSQL.5432"

# PostgreSQL refuses to run as root. No account has this id, so no other process shares it.
ID_UNDER_ROOT = 65531

_SETTINGS = """
# Chips. The socket is in the data directory, which only its owner can enter.
listen_addresses = ''
port = 5432
unix_socket_directories = '.'
unix_socket_permissions = 0700
fsync = on
synchronous_commit = on
max_connections = 300
jit = off
logging_collector = off
log_checkpoints = off
"""
# On macOS, a plain fsync leaves a write in the drive's cache, where a power cut loses it.
_FLAGS = ("--wal_sync_method=fsync_writethrough",) if sys.platform == "darwin" else ()
_CHARACTER_CLASSES = "UTF-8" if sys.platform == "darwin" else "C.UTF-8"
_INITDB = (
    *("--username=chips", "--auth-local=trust", "--auth-host=reject", "--data-checksums"),
    *("--encoding=UTF8", "--locale=C", f"--lc-ctype={_CHARACTER_CLASSES}"),
)
_POLL_SECONDS = 0.01
_LEFTOVER_SECONDS = 30
_SHUTDOWN_SECONDS = 2
_LARGEST_LOG = 10 * 1024 * 1024


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@define
class Postmaster:
    directory: Path
    host: Path  # A short path to the data directory, for its socket.
    binaries: Path
    user: int | None  # Whom root runs it as.
    _server: subprocess.Popen[bytes] | None = field(default=None, init=False)
    _watchdog: subprocess.Popen[bytes] | None = field(default=None, init=False)

    @classmethod
    def prepare(cls, directory: Path, host: Path, progress: Callable[[str], None]) -> Self:
        """Ready to start, with the programs of the version that made the data directory."""
        data = directory / "data"
        if data.exists() and os.geteuid() not in (0, data.stat().st_uid):
            raise NoCluster(f"{data} belongs to another user. Run Chips as that user.")
        major = int((data / "PG_VERSION").read_text()) if data.exists() else None
        user = None if os.geteuid() else directory.stat().st_uid or ID_UNDER_ROOT
        postmaster = cls(directory, host, find_binaries(major, user, progress), user)
        if major is None:
            progress(f"Creating the database in {directory}.")
            postmaster._create()
        if user and user != data.stat().st_uid:
            _give(data, user)
        if user:
            os.chown(directory, user, -1)
        return postmaster

    @property
    def running(self) -> bool:
        return self._server is not None and self._server.poll() is None

    def start(self, give_up: Callable[[], bool] = lambda: False) -> None:
        """Return once it takes connections, however long crash recovery lasts."""
        self.stop()
        with self._alone() as held:
            for stale in ("postmaster.pid", f"{SOCKET_NAME}.lock"):
                (self.directory / "data" / stale).unlink(missing_ok=True)
            self._server = self._spawn(held, self.user, "postgres", "data", *_FLAGS)
        # Its input ends when Chips does, even by `kill -9`.
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", f"read _; kill -INT {self._server.pid}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        while "ready" not in self._pid_file() and not give_up():
            if not self.running:
                raise self._failure("start")
            time.sleep(_POLL_SECONDS)

    def stop(self) -> None:
        if self._server:
            self._server.send_signal(signal.SIGINT)
            try:
                self._server.wait(_SHUTDOWN_SECONDS)
            except subprocess.TimeoutExpired:
                # Skips the checkpoint. Every commit is in the write-ahead log, so none is lost.
                self._server.send_signal(signal.SIGQUIT)
                self._server.wait()
        if self._watchdog:
            self._watchdog.kill()
            self._watchdog.communicate()
        self._server = self._watchdog = None

    def _create(self) -> None:
        """Build it under another name, so that an interrupted start leaves no half of one."""
        draft = self.directory / "data.new"
        user = pwd.getpwnam("nobody").pw_uid if self.user == ID_UNDER_ROOT else self.user
        with self._alone() as held, account_named(user or os.geteuid()) as named:
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(mode=0o700)
            if user:
                _give(draft, user)
                self.directory.chmod(0o711)
            try:
                self._finish(self._spawn(held, user, "initdb", draft.name, *_INITDB, env=named))
                with (draft / "postgresql.conf").open("a") as settings:
                    settings.write(_SETTINGS)
                    settings.flush()
                    os.fsync(settings.fileno())
                alone = self._spawn(
                    held, user, "postgres", draft.name, "postgres", single=True, env=named
                )
                self._finish(alone, b"CREATE DATABASE chips\n")
            finally:
                self.directory.chmod(0o700)
            draft.rename(self.directory / "data")
            os.fsync(held)

    def _finish(self, process: subprocess.Popen[bytes], typed: bytes = b"") -> None:
        try:
            process.communicate(typed)
        finally:
            process.terminate()
            process.wait()
        if process.returncode:
            raise self._failure("be created")

    def _spawn(
        self,
        held: int,
        user: int | None,
        program: str,
        data: str,
        *rest: str,
        single: bool = False,
        env: dict[str, str] | None = None,
    ) -> subprocess.Popen[bytes]:
        # Through the descriptor, that user need not be able to enter the directories above.
        reach = f"/proc/self/fd/{held}" if user and sys.platform == "linux" else self.directory
        log = self.directory / "postgres.log"
        with log.open("wb" if log.exists() and log.stat().st_size > _LARGEST_LOG else "ab") as out:
            inherit_owner(log)
            return subprocess.Popen(
                [self.binaries / program, *["--single"] * single, "-D", f"{reach}/{data}", *rest],
                env={"LC_ALL": "C", "TZ": "UTC", "PATH": os.defpath} | (env or {}),
                cwd="/",
                stdin=subprocess.PIPE if single else subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=out,
                pass_fds=[held],
                user=user,
                group=user,
                extra_groups=[] if user else None,
                start_new_session=True,  # Ctrl-C must reach Chips first, which finishes its writes.
            )

    @contextmanager
    def _alone(self) -> Iterator[int]:
        """The directory's descriptor, locked, once what an earlier Chips left running is gone."""
        held = os.open(self.directory, os.O_RDONLY)
        try:
            deadline = time.monotonic() + _LEFTOVER_SECONDS
            while (leftover := self._live_server()) or not try_lock(held):
                if leftover:
                    with suppress(ProcessLookupError):
                        os.kill(leftover, signal.SIGINT)
                if time.monotonic() > deadline:
                    raise NoCluster(f"An earlier PostgreSQL on {self.directory} will not stop.")
                time.sleep(5 * _POLL_SECONDS)
            yield held
        finally:
            os.close(held)

    def _live_server(self) -> int | None:
        """The process in the pid file, but only if its socket shows that it is alive."""
        for line in self._pid_file()[:1]:
            with socket.socket(socket.AF_UNIX) as probe, suppress(OSError, ValueError):
                probe.connect(str(self.host / SOCKET_NAME))
                return int(line)
        return None

    def _pid_file(self) -> list[str]:
        try:
            text = (self.directory / "data" / "postmaster.pid").read_text(errors="replace")
        except FileNotFoundError:
            return []
        return [line.strip() for line in text.splitlines()]

    def _failure(self, verb: str) -> NoCluster:
        log = self.directory / "postgres.log"
        lines = log.read_text(errors="replace").splitlines()[-8:]
        causes = [line for line in lines if any(w in line for w in ("FATAL", "PANIC", "error:"))]
        cause = (causes or lines or ["it gave no reason"])[-1].strip()
        return NoCluster(f"PostgreSQL could not {verb}: {cause} (more in {log})")


def _give(tree: Path, user: int) -> None:
    """The top goes last, so that its owner tells whether the whole tree was given."""
    for path in (*tree.rglob("*"), tree):
        os.lchown(path, user, user)
