"""A node's part in keeping secrets out: it masks them, and deletes those that were withheld."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

import trio

from chips.core.masking.masker import Masker
from chips.core.masking.masks import Tagger
from chips.core.masking.withheld import KEPT_AFTER_ANSWER
from chips.core.records.secrets import Withheld
from chips.core.refusals import Unavailable
from chips.core.wire import loads
from chips.live.fanout import ERASURES, Fanout
from chips.store.appender import Appender
from chips.store.bridge import Database
from chips.store.sql import named_queries

SWEEP_SECONDS = 60

_QUERIES = named_queries("masking.sql")


class Vault:
    masker: Masker

    def __init__(
        self, database: Database, appender: Appender, fanout: Fanout, clock: Callable[[], datetime]
    ) -> None:
        self._database = database
        self._appender = appender
        self._fanout = fanout
        self._clock = clock

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        [(stored,)] = await self._database.fetch(_QUERIES["masking_key"])
        self.masker = Masker(Tagger(loads(stored)["key"].encode()))
        with self._fanout.subscribe(ERASURES) as erasures, suppress(trio.EndOfChannel):
            task_status.started()
            while True:
                with suppress(Unavailable):
                    await self.sweep()
                with trio.move_on_after(SWEEP_SECONDS):
                    await erasures.receive()
                    self._appender.forget(None)

    async def sweep(self) -> None:
        now = self._clock()
        await self._database.execute(_QUERIES["sweep"], now, now - KEPT_AFTER_ANSWER)
        self._appender.forget(Withheld)  # Another node may have deleted them.
