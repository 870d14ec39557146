"""Hands entries to the memory channels that subscribed to their topics. It never blocks."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import trio

from chips.core.events import asks, workspace
from chips.core.log import Entry

# Besides these, each ask's id is a topic.
EVERYTHING = "everything"
ASKS = "asks"  # Any ask opens or closes.
ACCESS = "access"  # Anyone loses a credential or a space.

LOSSES = (workspace.TokenRevoked, workspace.DeviceRevoked, workspace.MembershipRemoved)


def topics_of(entry: Entry) -> tuple[str, ...]:
    event = entry.event
    if isinstance(event, asks.Asking | asks.Answering):
        return EVERYTHING, ASKS, event.ask_id
    if isinstance(event, asks.AskEvent):
        return EVERYTHING, event.ask_id
    return (EVERYTHING, ACCESS) if isinstance(event, LOSSES) else (EVERYTHING,)


class Subscription:
    """Entries in order. `None` means that some were missed, so the subscriber must read again."""

    __slots__ = ("_missed", "_receive", "_send")

    def __init__(self, capacity: int) -> None:
        self._send, self._receive = trio.open_memory_channel[Entry | None](capacity)
        self._missed = False

    def offer(self, entry: Entry | None) -> None:
        try:
            self._send.send_nowait(entry)
        except trio.WouldBlock:
            self._missed = True
        except trio.ClosedResourceError:
            pass

    def close(self) -> None:
        self._send.close()

    def __aiter__(self) -> "Subscription":
        return self

    async def __anext__(self) -> Entry | None:
        if not self._missed:
            return await anext(self._receive)
        # The read that follows covers all that is queued, too.
        self._missed = False
        with suppress(trio.WouldBlock, trio.EndOfChannel):
            while True:
                self._receive.receive_nowait()
        return None


class Fanout:
    def __init__(self) -> None:
        self._by_topic: dict[str, set[Subscription]] = {}
        self._closed = False

    @contextmanager
    def subscribe(self, *topics: str, capacity: int = 64) -> Iterator[Subscription]:
        """No entry may belong to two of `topics`, or it would arrive twice."""
        subscription = Subscription(capacity)
        if self._closed:
            subscription.close()
        for topic in topics:
            self._by_topic.setdefault(topic, set()).add(subscription)
        try:
            yield subscription
        finally:
            for topic in topics:
                self._by_topic[topic].remove(subscription)
                if not self._by_topic[topic]:
                    del self._by_topic[topic]

    def deliver(self, entry: Entry) -> None:
        for topic in topics_of(entry):
            for subscription in self._by_topic.get(topic, ()):
                subscription.offer(entry)

    def unsettle(self) -> None:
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
