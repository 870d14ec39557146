"""What the hooks of one conversation remember between them. Each is a process of its own.

The file holds one state to a line, and the last whole line counts. Adding a line is as safe
against a crash or a full disk as replacing the file, and spares the agent a wait for the disk.
"""

import fcntl
import os
import time
from _blake2 import blake2b  # What hashlib gives, without its loading OpenSSL.

from chips.client.connection import Connection
from chips.client.errors import Failure
from chips.client.home import chips_home
from chips.client.values import Record, decode, encode, text_in

_FORGOTTEN_AFTER_SECONDS = 30 * 86400
_LOCK_SECONDS = 5
_REPLACED_OVER_BYTES = 1 << 16


def digest(*values: object) -> str:
    return blake2b(encode(values), digest_size=16).hexdigest()


def state_folder(chips: Connection) -> str:
    if chosen := text_in(chips.fields, "state"):
        return os.path.expanduser(chosen)
    beside = os.path.dirname(chips.path) if chips.path else f"{chips_home()}/harnesses"
    return os.path.join(beside, "conversations")


def trouble_with(chips: Connection) -> str:
    """Why hooks cannot keep their state, if they cannot. They then refuse every call."""
    try:
        with Memory(state_folder(chips), "trial") as state:
            state["written"] = time.time()
    except Failure as failure:
        return failure.message
    return ""


def last_heard(chips: Connection, session_ref: str) -> float:
    """When a conversation's before-tool hook last ran, or 0."""
    return float(Memory.of(chips, session_ref).read().get("gated_at", 0))


class Memory:
    """`with memory as state:` changes it under a lock. Nothing slow may happen inside."""

    def __init__(self, folder: str, name: str) -> None:
        self.folder, self.name = folder, name
        self._path = os.path.join(folder, f"{name}.json")

    @classmethod
    def of(cls, chips: Connection, session_ref: str) -> "Memory":
        return cls(state_folder(chips), digest(chips.harness_id, session_ref))

    def exists(self) -> bool:
        return os.path.exists(self._path)

    def read(self) -> Record:
        return self._read()[0]

    def _read(self) -> tuple[Record, bytes, int]:
        """The state, the line that holds it, and the size of the file."""
        empty: Record = {"run": None, "calls": [], "outbox": [], "told": {}, "unsaid": []}
        try:
            with open(self._path, "rb", buffering=0) as file:
                rest = whole = file.read()
        except FileNotFoundError:
            rest = whole = b""
        except OSError as error:
            raise self._unusable(error.strerror) from None
        while rest:
            rest, _, line = rest.rpartition(b"\n")
            try:
                return empty | decode(line), line, len(whole)
            except ValueError:
                continue
        return empty, b"", len(whole)

    def try_lock(self, purpose: str) -> int | None:
        """A descriptor that holds the lock until it is closed, unless another process has it."""
        path = os.path.join(self.folder, f"{self.name}.{purpose}")
        try:
            if not os.path.isdir(self.folder):
                os.makedirs(os.path.dirname(self.folder), mode=0o700, exist_ok=True)
                os.makedirs(self.folder, mode=0o700, exist_ok=True)
            lock = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise self._unusable(error.strerror) from None
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
            return None
        return lock

    def __enter__(self) -> Record:
        given_up, pause = time.monotonic() + _LOCK_SECONDS, 0.0002
        while (lock := self.try_lock("lock")) is None:
            if time.monotonic() > given_up:
                raise self._unusable("another hook, perhaps a suspended one, keeps it locked")
            time.sleep(pause)
            pause = min(pause * 2, 0.02)
        try:
            self._state, self._before, self._size = self._read()
        except BaseException:
            os.close(lock)
            raise
        self._lock = lock
        return self._state

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None and (after := encode(self._state)) != self._before:
                self._write(after)
        except OSError as error:
            raise self._unusable(error.strerror) from None
        finally:
            os.close(self._lock)

    def _write(self, line: bytes) -> None:
        if self._size < _REPLACED_OVER_BYTES:
            with open(self._path, "ab") as file:
                file.write(b"\n" + line)
        else:
            with open(f"{self._path}.new", "wb") as file:
                file.write(line)
            os.replace(file.name, self._path)

    def forget_old_conversations(self) -> None:
        files: dict[str, list[os.DirEntry[str]]] = {}
        for entry in os.scandir(self.folder):
            if entry.is_file():
                files.setdefault(entry.name.partition(".")[0], []).append(entry)
        long_ago = time.time() - _FORGOTTEN_AFTER_SECONDS
        for of_one in files.values():
            try:
                if all(entry.stat().st_mtime < long_ago for entry in of_one):
                    for entry in of_one:
                        os.unlink(entry)
            except FileNotFoundError:
                continue  # Another hook is at them.

    def _unusable(self, cause: str | None) -> Failure:
        return Failure(f"The Chips hook cannot keep its state in {self.folder} ({cause}).")
