"""Telling Chips that this process's runs are alive, so that it ends them if the process is killed.

One thread does it for all, because a run's own thread or loop may be busy for hours.
"""

import os
import threading
import time
from contextlib import suppress

from chips.client.connection import LEASE_SECONDS, Connection
from chips.client.errors import Refused, Unreachable
from chips.client.ids import new_id

_SECONDS_BETWEEN_LOOKS = 20  # After a restart or a laptop's sleep, Chips waits a minute.


class _Leases:
    def __init__(self) -> None:
        self._begin()
        os.register_at_fork(after_in_child=self._begin)

    def _begin(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[str, Connection] = {}
        self._thread: threading.Thread | None = None

    def hold(self, run_id: str, chips: Connection) -> None:
        with self._lock:
            self._held[run_id] = chips
            if not self._thread:
                self._thread = threading.Thread(target=self._keep, name="chips-leases", daemon=True)
                self._thread.start()

    def release(self, run_id: str) -> None:
        with self._lock:
            self._held.pop(run_id, None)

    def _keep(self) -> None:
        renewed: dict[str, float] = {}
        while True:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            with self._lock:
                if not (held := self._held.copy()):
                    self._thread = None
                    return
            renewed = {run_id: renewed.get(run_id, 0) for run_id in held}
            for run_id, chips in held.items():
                if abs(time.time() - renewed[run_id]) > LEASE_SECONDS / 3:
                    with suppress(Unreachable):
                        _renew(run_id, chips)
                        renewed[run_id] = time.time()


def _renew(run_id: str, chips: Connection) -> None:
    event = {"type": "run.alive", "run_id": run_id, "lease_seconds": LEASE_SECONDS}
    with suppress(Refused):  # The run has ended, which its next ask will find.
        chips.request("POST", "/events", event | {"idempotency_key": new_id("key")})


leases = _Leases()
