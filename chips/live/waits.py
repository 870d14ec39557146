"""A wait: subscribe, then read, then follow the log until the thing is settled or time is up.

Subscribing first leaves no gap: whatever the read does not include is still to arrive. A parked
wait holds no connection and polls nothing.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol, Self, TypeVar

import trio
from attrs import evolve, frozen

from chips.core.access import Caller
from chips.core.events import asks, workspace
from chips.core.log import Entry
from chips.core.projection.asks import after
from chips.core.records.asks import Ask
from chips.core.refusals import RateLimited, Unavailable
from chips.live.fanout import ACCESS, Fanout, Wants

RETRY_SECONDS = 1.0


class HungUp(Exception):
    """The caller has gone."""


class View(Protocol):
    """How something stood when the log ended at `seq`."""

    @property
    def seq(self) -> int: ...

    @property
    def is_settled(self) -> bool: ...

    def after(self, entry: Entry) -> Self | None:
        """How it stands after a later entry, or None if only another read can tell."""


V = TypeVar("V", bound=View)


async def wait(
    fanout: Fanout,
    topics: tuple[str, ...],
    read: Callable[[], Awaitable[V]],
    timeout: float,
    watch_caller: Callable[[], Awaitable[None]] = trio.sleep_forever,
    wants: Wants | None = None,
) -> V:
    """Ends when the view is settled, at the timeout, at shutdown, or when `read` refuses.

    `watch_caller` raises HungUp once nobody is left to answer.
    """
    deadline = trio.current_time() + timeout
    with fanout.subscribe(*topics, wants=wants) as subscription:
        view = await read()
        if view.is_settled or timeout == 0:
            return view
        try:
            async with trio.open_nursery() as nursery:
                nursery.cancel_scope.deadline = deadline
                nursery.start_soon(watch_caller)
                while not view.is_settled:
                    view = _after(view, await subscription.receive()) or await _read_patiently(read)
                nursery.cancel_scope.cancel()
        except ExceptionGroup as group:
            if not isinstance(error := group.exceptions[0], trio.EndOfChannel):
                raise error from None

    if not view.is_settled:
        # The tail may be a heartbeat behind. With the database away, what was last seen will do.
        with trio.move_on_after(RETRY_SECONDS), suppress(Unavailable, RateLimited):
            view = await read()
    return view


def _after(view: V, entry: Entry | None) -> V | None:
    """None if only another read can tell.

    The read usually covered an entry at or before its `seq`. But after a failover that lost writes,
    the same `seq` names another entry, so one that matters is never skipped.
    """
    if entry is None:
        return None
    later = view.after(entry)
    return None if entry.seq <= view.seq and later is not view else later


async def _read_patiently(read: Callable[[], Awaitable[V]]) -> V:
    """A parked wait outlives the database being away."""
    while True:
        with suppress(Unavailable, RateLimited):
            return await read()
        await trio.sleep(RETRY_SECONDS)


def takes_access_from(caller: Caller, entry: Entry) -> bool:
    match entry.event:
        case workspace.TokenRevoked(token_id=lost) | workspace.DeviceRevoked(device_id=lost):
            return lost == caller.credential_id
        case workspace.MembershipRemoved(participant_id=lost):
            return lost == caller.actor.id
    return False


@frozen
class AskView:
    """An approval or a question, as one caller sees it."""

    caller: Caller
    ask: Ask
    seq: int

    @staticmethod
    def topics(ask_id: str) -> tuple[str, ...]:
        return ask_id, ACCESS

    @property
    def is_settled(self) -> bool:
        return self.ask.state != "pending"

    def after(self, entry: Entry) -> Self | None:
        if isinstance(entry.event, asks.AskEvent) and not isinstance(entry.event, asks.Asking):
            return evolve(self, ask=after(self.ask, entry), seq=entry.seq)
        return None if takes_access_from(self.caller, entry) else self
