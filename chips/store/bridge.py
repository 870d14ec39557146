"""asyncpg under Trio. No caller needs to know that an asyncio loop is involved.

Every call has a deadline, and any sign that the database is away becomes `Unavailable`.
"""

import asyncio
import math
import secrets
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlsplit

import asyncpg
import trio
from attrs import field, frozen

from chips.core.refusals import Unavailable
from chips.store.guest_loop import GuestLoop, open_guest_loop

T = TypeVar("T")
Row = asyncpg.Record
Raw = Any  # An asyncpg connection, or a pool's proxy for one.

PATIENCE = 4.0
POOL_SIZE = 6
_WAL_SEGMENT_BYTES = 16 * 2**20

_AWAY = (
    OSError,
    asyncpg.exceptions.PostgresConnectionError,
    asyncpg.exceptions.OperatorInterventionError,
    asyncpg.exceptions.InsufficientResourcesError,
    asyncpg.exceptions.ReadOnlySQLTransactionError,
    asyncpg.exceptions.IdleInTransactionSessionTimeoutError,
    asyncpg.exceptions.LockNotAvailableError,
    asyncpg.exceptions.InternalClientError,
)
_SETTINGS = {
    "application_name": "chips",
    # A write is acknowledged only once it is on disk, whatever the server's default.
    "synchronous_commit": "on",
    "default_transaction_isolation": "read committed",
    "jit": "off",
}


class BadDatabase(Exception):
    """This database cannot be used. The message is one line for the operator."""


@frozen
class _Bridge:
    guest: GuestLoop
    url: str = field(repr=False)

    async def cross(self, work: Coroutine[Any, Any, T], patience: float) -> T:
        try:
            with trio.move_on_after(patience):
                return await self.guest.run(work)
        except _AWAY as error:
            raise Unavailable(f"{self._cause(error)} Send the same request again.") from error
        raise Unavailable("The database did not answer in time. Send the same request again.")

    def _cause(self, error: Exception) -> str:
        if isinstance(error, asyncpg.DiskFullError) or self._has_no_room_here():
            return "The database's disk is full, so nothing can be recorded. Free some space."
        if isinstance(error, asyncpg.ReadOnlySQLTransactionError):
            return "The database is read-only, as a replica is until it is promoted."
        return "The database is not reachable."

    def _has_no_room_here(self) -> bool:
        """With no room for its write-ahead log, PostgreSQL stops without telling its clients why.
        The private one keeps its socket beside its data."""
        for host in parse_qs(urlsplit(self.url).query).get("host", ()):
            with suppress(OSError):
                return host.startswith("/") and shutil.disk_usage(host).free < _WAL_SEGMENT_BYTES
        return False


async def _connect(*args: Any, **options: Any) -> Raw:
    """A server that turns a connection down, for whatever reason, is as good as away."""
    try:
        return await asyncpg.connect(*args, **options)
    except asyncpg.PostgresError as error:
        raise ConnectionError(str(error)) from error


async def _use(raw: Raw, work: Callable[[Raw], Awaitable[T]]) -> T:
    try:
        return await work(raw)
    except asyncio.CancelledError:
        # asyncpg would wait for the server to confirm, which a stalled link never does.
        raw.terminate()
        raise
    except asyncpg.InterfaceError as error:
        if raw.is_closed():
            raise ConnectionError from error
        raise


async def _result_of(task: Awaitable[T]) -> T:
    return await task


async def _after(
    earlier: Awaitable[Any] | None, raw: Raw, work: Callable[[Raw], Awaitable[T]]
) -> T:
    if earlier:
        await earlier
        earlier = None  # Or each query would keep the rows of all before it.
    return await _use(raw, work)


class Connection:
    """One session. Once it has raised `Unavailable` it is of no more use."""

    def __init__(self, bridge: _Bridge, raw: Raw, patience: float) -> None:
        self._bridge = bridge
        self._raw = raw
        self._patience = patience
        self._sent: asyncio.Task[list[Row]] | None = None

    def send(self, sql: str, *args: Any) -> Callable[[], Awaitable[list[Row]]]:
        """Start a query, which PostgreSQL runs meanwhile. Returns what to call for its rows.

        Queries keep their order, and once this one has failed, so does each after it.
        """
        work = _after(self._sent, self._raw, lambda raw: raw.fetch(sql, *args))
        sent = self._sent = self._bridge.guest.start(work)
        return lambda: self._bridge.cross(_result_of(sent), self._patience)

    async def call(self, work: Callable[[Raw], Awaitable[T]]) -> T:
        """Do anything else that asyncpg offers: `call(lambda raw: raw.copy_from_table(…))`."""
        sent, self._sent = self._sent, None
        return await self._bridge.cross(_after(sent, self._raw, work), self._patience)

    async def fetch(self, sql: str, *args: Any) -> list[Row]:
        rows: list[Row] = await self.call(lambda raw: raw.fetch(sql, *args))
        return rows

    async def execute(self, sql: str, *args: Any) -> None:
        await self.call(lambda raw: raw.execute(sql, *args))

    async def listen(self, channel: str, heard: Callable[[str], None]) -> None:
        """Call `heard` with the payload of each notification."""
        await self.call(lambda raw: raw.add_listener(channel, lambda *args: heard(args[-1])))

    @property
    def is_closed(self) -> bool:
        return bool(self._raw.is_closed())

    def close(self) -> None:
        """Hang up, which rolls back an open transaction."""
        self._raw.terminate()
        self._bridge.guest.turn()


class Database:
    """A pool for short queries, and sessions of their own for whoever needs one."""

    def __init__(self, bridge: _Bridge, pool: Any) -> None:
        self._bridge = bridge
        self._pool = pool
        # Signs this process's notifications, so that it can ignore its own.
        self.origin = secrets.token_hex(4)

    async def _pooled(self, work: Callable[[Raw], Awaitable[T]]) -> T:
        async def borrow() -> T:
            async with self._pool.acquire() as raw:
                return await _use(raw, work)

        return await self._bridge.cross(borrow(), PATIENCE)

    async def fetch(self, sql: str, *args: Any) -> list[Row]:
        rows: list[Row] = await self._pooled(lambda raw: raw.fetch(sql, *args))
        return rows

    async def execute(self, sql: str, *args: Any) -> None:
        await self._pooled(lambda raw: raw.execute(sql, *args))

    async def connect(self, settings: dict[str, str], patience: float = PATIENCE) -> Connection:
        """`patience` is the deadline for each call on the connection, in seconds."""
        connecting = _connect(self._bridge.url, server_settings=_SETTINGS | settings)
        return Connection(self._bridge, await self._bridge.cross(connecting, PATIENCE), patience)

    @asynccontextmanager
    async def connection(self, patience: float = math.inf) -> AsyncIterator[Connection]:
        connection = await self.connect({}, patience)
        try:
            yield connection
        finally:
            connection.close()


async def _make_pool(url: str) -> Any:
    async def leave_as_is(_: Raw) -> None:
        """Pooled queries leave nothing behind, so asyncpg's reset would be a wasted round trip."""

    settings = _SETTINGS | {"plan_cache_mode": "force_custom_plan", "statement_timeout": "10s"}
    # With a minimum size, asyncpg would log a traceback for each try while the database is away.
    pool = await asyncpg.create_pool(
        url,
        connect=_connect,
        min_size=0,
        max_size=POOL_SIZE,
        reset=leave_as_is,
        server_settings=settings,
    )
    await pool.execute("SELECT")
    return pool


@asynccontextmanager
async def open_database(url: str) -> AsyncIterator[Database]:
    async with open_guest_loop() as guest:
        bridge = _Bridge(guest, url)
        try:
            pool = await bridge.cross(_make_pool(url), 2 * PATIENCE)
        except (Unavailable, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            cause = error.__cause__ if isinstance(error, Unavailable) else error
            reason = " ".join(str(cause or "it did not answer").split())
            raise BadDatabase(f"Cannot use the database: {reason}") from error
        try:
            yield Database(bridge, pool)
        finally:
            pool.terminate()
