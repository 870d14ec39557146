"""The parts of one Chips process, as routes see them."""

from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from math import inf
from pathlib import Path

import trio
from attrs import field, frozen

from chips.api.credentials import Credentials
from chips.api.metrics import Metrics
from chips.api.preparing import Preparer
from chips.api.vault import Vault
from chips.core.admission import people, runs
from chips.core.draft import Draft
from chips.core.ids import new_code
from chips.core.log import SYSTEM
from chips.core.records.workspace import Device, Workspace
from chips.core.refusals import NotFound
from chips.live.expiry import Expiry
from chips.live.fanout import Fanout
from chips.live.tail import HEARTBEAT, Tail
from chips.push.courier import Courier
from chips.store.appender import Appender
from chips.store.bridge import Database
from chips.store.feed import PostgresFeed
from chips.store.lists import Lists
from chips.store.push import Outbox
from chips.store.sql import QUERIES, named_queries

_LEASES = named_queries("leases.sql")


def wall_clock() -> datetime:
    return datetime.now(UTC)


@frozen
class Settings:
    database_url: str = field(repr=False)
    public_url: str
    home: Path
    metrics_token: str | None = field(default=None, repr=False)
    push_hosts: tuple[str, ...] = ()
    clock: Callable[[], datetime] = wall_clock


class Node:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.settings = settings
        self.guarded_paths = tuple({str(settings.home), str(settings.home.resolve())})
        self.database = database
        self.lists = Lists(database)
        self.feed = PostgresFeed(database)
        self.fanout = Fanout()
        self.tail = Tail(self.feed, self.fanout)
        self.appender = Appender(database, settings.clock, self.tail.hand_over, self.guarded_paths)
        self.vault = Vault(database, self.appender, self.fanout, settings.clock)
        self.preparer = Preparer(self.appender, settings.clock, self.guarded_paths, self.lists)
        self.expiry = Expiry(self.fanout, settings.clock, self.feed.deadlines, self.preparer.expire)
        self.courier = Courier(
            Outbox(database),
            settings.clock,
            lambda: self.tail.seq,
            settings.public_url,
            settings.push_hosts,
        )
        self._had_room_at = -inf
        self.turns = defaultdict[str, trio.Lock](trio.Lock)
        self.credentials = Credentials(self.appender, settings.clock)
        self.metrics = Metrics(self.appender, self.tail, self.fanout, self.expiry)

    async def lapsed_runs(self) -> set[str]:
        rows = await self.database.fetch(_LEASES["lapsed"], self.settings.clock())
        return {row["id"] for row in rows}

    async def give_up_on(self, run_id: str) -> None:
        await self.appender.do(lambda draft: runs.give_up_on(draft, run_id))

    async def require_room(self) -> None:
        """Anyone may ask for this, so a good answer holds for a heartbeat."""
        if trio.current_time() >= self._had_room_at + HEARTBEAT:
            await self.database.execute(QUERIES["could_write"])
            self._had_room_at = trio.current_time()

    async def found_workspace(self, owner_name: str) -> bool:
        """Create the workspace and its owner. Returns False if they exist."""
        return await self.appender.do(lambda draft: people.found(draft, owner_name))

    async def owner_code(self) -> str:
        """A pairing code for the owner. Whoever can reach the database may have one."""
        code = new_code()

        def issue(draft: Draft) -> None:
            workspace = draft.find(Workspace, Workspace.ID)
            if workspace is None:
                raise NotFound("This database has no workspace yet. Run `chips up` on it.")
            people.issue_code(draft, SYSTEM, None, workspace.owner_id, code)

        await self.appender.do(issue)
        return code

    async def pair(self, code: str, device_name: str, public_key: str) -> dict[str, str]:
        paired = await self.appender.do(
            lambda draft: people.pair(draft, code, device_name, public_key), "anyone"
        )
        return {"device_id": paired.device_id, "participant_id": paired.participant_id}

    async def knows_device(self, device_id: str) -> bool:
        device = await self.appender.do(lambda draft: draft.find(Device, device_id))
        return device is not None and not device.revoked
