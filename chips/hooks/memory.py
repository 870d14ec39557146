"""What the hooks of one conversation remember between them. Each is a process of its own."""

import fcntl
import os
import time

from chips.client.values import Record, decode, encode

_FORGOTTEN_AFTER_SECONDS = 30 * 86400


class Memory:
    """`with memory as state:` changes it under a lock. Nothing slow may happen inside."""

    def __init__(self, folder: str, name: str) -> None:
        self._folder = folder
        self._path = os.path.join(folder, f"{name}.json")

    def read(self) -> Record:
        try:
            with open(self._path, "rb") as file:
                kept = decode(file.read())
        except (FileNotFoundError, ValueError):  # All of it can be rebuilt or done without.
            kept = {}
        return {"run": None, "calls": [], "outbox": [], "told": {}, "unsaid": [], **kept}

    def __enter__(self) -> Record:
        if not os.path.isdir(self._folder):
            os.makedirs(os.path.dirname(self._folder), mode=0o700, exist_ok=True)
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
        self._lock = os.open(self._folder, os.O_RDONLY)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX)
            self._state = self.read()
            self._before = encode(self._state)
        except BaseException:
            os.close(self._lock)
            raise
        return self._state

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None and (after := encode(self._state)) != self._before:
                with open(f"{self._path}.new", "wb") as file:
                    file.write(after)
                os.replace(file.name, self._path)
        finally:
            os.close(self._lock)

    def forget_old_conversations(self) -> None:
        with self:
            for entry in os.scandir(self._folder):
                if entry.stat().st_mtime < time.time() - _FORGOTTEN_AFTER_SECONDS:
                    os.unlink(entry)
