"""Hands entries to the memory channels that subscribed to their topics. It never blocks."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Self

import trio

from chips.core.events import asks, workspace
from chips.core.events.clock import ClockSetBack
from chips.core.log import Entry

# Besides these, each ask's id is a topic.
EVERYTHING = "everything"
ASKS = "asks"  # Any ask opens, closes or is judged again.
ACCESS = "access"  # Anyone loses a credential or a space.
ERASURES = "log.erased"

LOSSES = (workspace.TokenRevoked, workspace.DeviceRevoked, workspace.MembershipRemoved)

Wants = Callable[[Entry], bool]


def topics_of(entry: Entry) -> tuple[str, ...]:
    event = entry.event
    if isinstance(event, asks.Asking | asks.Answering | asks.ApprovalJudged):
        return EVERYTHING, ASKS, event.ask_id
    if isinstance(event, asks.AskEvent):
        return EVERYTHING, event.ask_id
    if event.type == ERASURES:
        return EVERYTHING, ERASURES
    return (EVERYTHING, ACCESS) if isinstance(event, LOSSES) else (EVERYTHING,)


class Subscription:
    """Entries in order, for as long as its `with` block lasts. Thousands may be parked at once."""

    __slots__ = ("_by_topic", "_missed", "_receive", "_send", "_topics", "wants")

    def __init__(
        self,
        by_topic: dict[str, set["Subscription"]],
        topics: tuple[str, ...],
        capacity: int,
        wants: Wants | None,
    ) -> None:
        self._by_topic, self._topics, self.wants = by_topic, topics, wants
        self._send, self._receive = trio.open_memory_channel[Entry | None](capacity)
        self._missed = False

    def __enter__(self) -> Self:
        for topic in self._topics:
            self._by_topic.setdefault(topic, set()).add(self)
        return self

    def __exit__(self, *_: object) -> None:
        for topic in self._topics:
            self._by_topic[topic].remove(self)
            if not self._by_topic[topic]:
                del self._by_topic[topic]

    def offer(self, entry: Entry | None) -> None:
        try:
            self._send.send_nowait(entry)
        except trio.WouldBlock:
            self._missed = True
        except trio.ClosedResourceError:
            pass

    def close(self) -> None:
        self._send.close()

    def receive(self) -> Awaitable[Entry | None]:
        """The next entry, or None if some were missed: read again. At shutdown, EndOfChannel."""
        if self._missed:
            # The read that follows covers all that is queued, too.
            self._missed = False
            with suppress(trio.WouldBlock, trio.EndOfChannel):
                while True:
                    self._receive.receive_nowait()
            self.offer(None)
        return self._receive.receive()


class Fanout:
    def __init__(self) -> None:
        self._by_topic: dict[str, set[Subscription]] = {}
        self._closed = False

    def subscribe(
        self, *topics: str, capacity: int = 64, wants: Wants | None = None
    ) -> Subscription:
        """No entry may belong to two of `topics`, or it would arrive twice.

        An entry that `wants` turns down wakes no task.
        """
        subscription = Subscription(self._by_topic, topics, capacity, wants)
        if self._closed:
            subscription.close()
        return subscription

    def deliver(self, entry: Entry) -> None:
        if isinstance(entry.event, ClockSetBack):  # Every deadline has moved.
            for subscription in self._by_topic.get(ASKS, ()):
                subscription.offer(None)
        for topic in topics_of(entry):
            for subscription in self._by_topic.get(topic, ()):
                if subscription.wants is None or subscription.wants(entry):
                    subscription.offer(entry)
        if entry.event.type == ERASURES:  # What a wait holds may be what was erased.
            self.tell_to_reread()

    def tell_to_reread(self) -> None:
        """Tell every subscriber to read again."""
        for subscription in self.subscriptions():
            subscription.offer(None)

    def close(self) -> None:
        """End every subscription, now and to come."""
        self._closed = True
        for subscription in self.subscriptions():
            subscription.close()

    def subscriptions(self) -> set[Subscription]:
        return set().union(*self._by_topic.values())

    def subscribers(self, topic: str) -> int:
        return len(self._by_topic.get(topic, ()))
