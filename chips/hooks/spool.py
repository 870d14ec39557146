"""After-tool hooks' input, left in files by a shell so that the agent need not wait for Python.

Every later hook takes in what is there before it does anything else, so nothing is lost or
overtaken. Usually the reporter, woken by the bell, has got there first. Where the harness does not
even wait for the shell, that still opens its file long before a later hook's Python has started.
"""

import os
import time

from chips.client.values import Record, decode
from chips.hooks.processes import is_running

FOLDER = "spool"
BELL = "bell"
WORDS_WAIT = ".words"  # While a file ends so, after-tool hooks run in full, and can speak.
_ABANDONED_AFTER_SECONDS = 86400
_SECONDS_TO_WRITE = 0.5


class Spool:
    def __init__(self, state_folder: str) -> None:
        self._folder = os.path.join(state_folder, FOLDER)
        self._bell = os.path.join(self._folder, BELL)

    def open_bell(self) -> int:
        """The end to listen at. From now on, shells use the spool."""
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        try:
            os.mkfifo(self._bell, 0o600)
        except FileExistsError:
            pass
        return os.open(self._bell, os.O_RDWR | os.O_NONBLOCK)

    def files(self) -> list[str]:
        try:
            return [f"{self._folder}/{name}" for name in os.listdir(self._folder) if name.isdigit()]
        except (FileNotFoundError, NotADirectoryError):
            return []

    def wait_for_writers(self) -> None:
        """Each file is named after the shell that writes it."""
        for path in self.files():
            try:
                given_up = min(os.path.getmtime(path), time.time()) + _SECONDS_TO_WRITE
            except FileNotFoundError:
                continue
            while time.time() < given_up and is_running(int(os.path.basename(path))):
                time.sleep(0.001)

    def inputs(self, mentioning: str) -> list[tuple[str, float, Record]]:
        """Each whole file with that text, and its time, oldest first. Conversations share these."""
        found = []
        for path in self.files():
            try:
                with open(path, "rb") as file:
                    written, data = os.fstat(file.fileno()).st_mtime, file.read()
                if written < time.time() - _ABANDONED_AFTER_SECONDS:
                    os.unlink(path)
                elif mentioning.encode() in data:
                    found.append((written, len(path), path, decode(data)))
            except (FileNotFoundError, ValueError):  # Just taken, or still being written.
                continue
        return [(path, written, raw) for written, _, path, raw in sorted(found)]

    def say_that_words_wait(self, conversation_name: str, they_do: bool) -> None:
        path = os.path.join(self._folder, conversation_name + WORDS_WAIT)
        try:
            if they_do:
                os.makedirs(self._folder, mode=0o700, exist_ok=True)
                open(path, "wb").close()
            else:
                os.unlink(path)
        except FileNotFoundError:
            pass
