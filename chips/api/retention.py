"""Dropping old text once a day, if the workspace has a retention."""

import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from datetime import datetime, timedelta

import trio

from chips.core.chain import Broken
from chips.core.log import SYSTEM
from chips.core.masking.erasers import Dropping
from chips.core.records.retention import Retention
from chips.core.refusals import Refusal
from chips.store import erasing
from chips.store.appender import Appender
from chips.store.audit import Progress
from chips.store.bridge import BadDatabase, Database

_HOUR_SECONDS = 3600

logger = logging.getLogger("chips")


async def keep_retention(
    database: Database, appender: Appender, clock: Callable[[], datetime]
) -> None:
    last_done: datetime | None = None
    while True:
        # What is dropped cannot come back, so a clock must be wrong for an hour to be believed.
        an_hour_ago = clock()
        await trio.sleep(_HOUR_SECONDS)
        now = min(an_hour_ago, clock())
        if last_done is None or abs(now - last_done) >= timedelta(days=1):
            try:
                await drop_old_text(database, appender, clock, now)
                last_done = now
            except (Broken, BadDatabase, Refusal) as error:
                logger.warning("Old text was not dropped. %s", error)


async def drop_old_text(
    database: Database, appender: Appender, clock: Callable[[], datetime], now: datetime
) -> None:
    retention = await appender.do(lambda draft: draft.find(Retention, Retention.ID))
    if retention and retention.days:
        eraser = Dropping(now - timedelta(days=retention.days), await erasing.open_asks(database))
        if await _count(erasing.survey(database, eraser)):
            await _count(erasing.erase(database, eraser, "retention", SYSTEM, clock))


async def _count(steps: AsyncGenerator[Progress]) -> int:
    async with aclosing(steps):
        return sum([step.count async for step in steps if isinstance(step, erasing.Erased)])
