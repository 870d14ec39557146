"""The private PostgreSQL, which listens only on a socket inside its own 0700 directory.

Two locks tell the truth after any `kill -9`, which a process id cannot, since ids are reused.
The Chips process that runs the cluster holds `owner.lock`. Every PostgreSQL process inherits a
lock on the directory itself, so whoever takes that knows that none of them is left.
"""

import fcntl
import logging
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from chips.local.files import inherit_owner
from chips.server.binaries import NoCluster
from chips.server.postmaster import SOCKET_NAME, Postmaster, try_lock

__all__ = ["ClusterInUse", "NoCluster", "has_cluster", "private_cluster", "shared_cluster"]

logger = logging.getLogger("chips")

_LONGEST_SOCKET_PATH = 100
_RESTART_PAUSE_SECONDS = 1


class ClusterInUse(NoCluster):
    """Another Chips process runs this cluster."""


def has_cluster(directory: Path) -> bool:
    return (directory / "data").is_dir()


@contextmanager
def private_cluster(
    directory: Path, progress: Callable[[str], None] = logger.info
) -> Iterator[str]:
    """Run the cluster in `directory`, creating it if need be, and give its URL."""
    directory = directory.absolute()
    if not directory.exists():
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        inherit_owner(directory)
    with _owned(directory), _socket_host(directory) as host:
        postmaster = Postmaster.prepare(directory, host, progress)
        try:
            postmaster.start()
            with _kept_running(postmaster):
                yield _url(host)
        finally:
            postmaster.stop()


@contextmanager
def shared_cluster(directory: Path, progress: Callable[[str], None] = logger.info) -> Iterator[str]:
    """Like `private_cluster`, but if a server already runs the cluster, use it as it is."""
    with ExitStack() as stack:
        try:
            url = stack.enter_context(private_cluster(directory, progress))
        except ClusterInUse:
            url = _url(stack.enter_context(_socket_host(directory.absolute())))
        yield url


@contextmanager
def _owned(directory: Path) -> Iterator[None]:
    with (directory / "owner.lock").open("a+") as lock:
        inherit_owner(directory / "owner.lock")
        lock.seek(0)
        if not try_lock(lock.fileno()):
            raise ClusterInUse(
                f"Chips is already running on {directory} (process {lock.read() or 'starting'})."
                " Stop it first, or set another CHIPS_HOME."
            )
        lock.truncate()
        lock.write(str(os.getpid()))
        lock.flush()
        yield


@contextmanager
def _socket_host(directory: Path) -> Iterator[Path]:
    host = directory / "data"
    with ExitStack() as stack:
        # A socket's path must be short, and in a URL a comma separates hosts.
        if len(bytes(host / SOCKET_NAME)) > _LONGEST_SOCKET_PATH or "," in str(host):
            short = stack.enter_context(tempfile.TemporaryDirectory(prefix="chips-", dir="/tmp"))
            held = os.open(short, os.O_RDONLY)
            stack.callback(os.close, held)
            fcntl.flock(held, fcntl.LOCK_SH)  # systemd-tmpfiles leaves a locked directory alone.
            (Path(short) / "data").symlink_to(host)
            host = Path(short) / "data"
        yield host


def _url(host: Path) -> str:
    return f"postgresql://chips@/chips?host={quote(bytes(host))}&port=5432"


@contextmanager
def _kept_running(postmaster: Postmaster) -> Iterator[None]:
    done = threading.Event()

    def restart_when_dead() -> None:
        while not done.wait(_RESTART_PAUSE_SECONDS):
            if not postmaster.running:
                logger.warning("PostgreSQL has stopped. Starting it again.")
                try:
                    postmaster.start(give_up=done.is_set)
                except (NoCluster, OSError) as error:
                    logger.error("%s", error)

    keeper = threading.Thread(target=restart_when_dead, name="postgresql", daemon=True)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()
