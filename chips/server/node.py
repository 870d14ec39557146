"""Runs a node: its appender, tail, expiry and courier, together on one database."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

import trio

from chips.api.node import Node, Settings
from chips.api.retention import keep_retention
from chips.core.exception_groups import lone_error
from chips.live.leases import end_lapsed_runs
from chips.store.bridge import open_database
from chips.store.device_uses import keep_saving_uses
from chips.store.migrations import migrate


@asynccontextmanager
async def open_node(settings: Settings) -> AsyncIterator[Node]:
    async with open_database(settings.database_url) as database:
        await migrate(database)
        node = Node(settings, database)
        with closing(node.feed), lone_error():
            async with trio.open_nursery() as nursery:
                await nursery.start(node.tail.run)
                nursery.start_soon(node.appender.run)
                await nursery.start(node.vault.run)
                nursery.start_soon(node.expiry.run)
                nursery.start_soon(node.courier.run)
                nursery.start_soon(end_lapsed_runs, node.lapsed_runs, node.give_up_on)
                nursery.start_soon(keep_saving_uses, database, node.credentials.unsaved_uses)
                nursery.start_soon(keep_retention, database, node.appender, settings.clock)
                yield node
                nursery.cancel_scope.cancel()
