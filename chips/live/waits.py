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
from chips.live.fanout import ACCESS, Fanout

RETRY_SECONDS = 1.0


class View(Protocol):
    """How something stood when the log ended at `seq`."""

    @property
    def seq(self) -> int: ...

    @property
    def is_settled(self) -> bool: ...

    def after(self, entry: Entry) -> Self | None:
        """How it stands after a later entry, or None if only another read can tell."""


S = TypeVar("S", bound=View)


async def wait(
    fanout: Fanout, topics: tuple[str, ...], read: Callable[[], Awaitable[S]], timeout: float
) -> S:
    """Ends when the view is settled, at the timeout, at shutdown, or when `read` refuses."""
    deadline = trio.current_time() + timeout
    with fanout.subscribe(*topics) as subscription:
        view = await read()
        if view.is_settled or timeout == 0:
            return view

        # The wait is the nursery's only task: a child would cost 3 KB, and delay the wake.
        try:
            async with trio.open_nursery() as nursery:
                nursery.cancel_scope.deadline = deadline
                while not view.is_settled:
                    entry = await subscription.receive()
                    if entry is None or entry.seq > view.seq:
                        view = (entry and view.after(entry)) or await _read_patiently(read)
        except ExceptionGroup as group:
            if not isinstance(error := group.exceptions[0], trio.EndOfChannel):
                raise error from None

    if not view.is_settled:
        # The tail may be a heartbeat behind. With the database away, what was last seen will do.
        with trio.move_on_after(RETRY_SECONDS), suppress(Unavailable, RateLimited):
            view = await read()
    return view


async def _read_patiently(read: Callable[[], Awaitable[S]]) -> S:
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
        if isinstance(entry.event, asks.AskEvent):
            return evolve(self, ask=after(self.ask, entry), seq=entry.seq)
        return None if takes_access_from(self.caller, entry) else self
