"""The one task in each process that sends notifications.

Why none is lost or in the way: the courier subscribes to nothing and adds nothing to an append. A
few times a second at most, it has the database turn what was committed since a stored mark into
notices. A notice stays due until a service accepts it or it is no longer wanted, so a crash at any
point only delays it. A crash just after a service accepts repeats it, under the same tag.

A node leases a route for one message, in a task of its own. So of all nodes one sends, and a slow
service holds up only its own route.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

import trio
from attrs import evolve

from chips.core.refusals import Forbidden, RateLimited, Unavailable
from chips.live.tail import HEARTBEAT
from chips.push import links, messages, pace, webpush
from chips.push.addresses import Address, read_address, require_allowed
from chips.push.audience import is_to_clear, is_wanted
from chips.push.messages import Message
from chips.push.posting import PATIENCE, Outcome, Post, deliver
from chips.store.push import Delivery, Outbox, Route

TICK = 0.1
SWEEP_EVERY = 60
LEASE = timedelta(seconds=PATIENCE + 10)
MOST_TOLD_SINGLY = 3

logger = logging.getLogger("chips")


@contextmanager
def _contained() -> Iterator[None]:
    """No fault in notifying may stop the node. What was not done is still stored, to be retried."""
    try:
        yield
    except Unavailable:
        pass  # The tail reports that.
    except Exception as error:
        # Its text could quote a route's address.
        logger.error("Sending notifications failed with %s.", type(error).__name__)


class Courier:
    def __init__(
        self,
        outbox: Outbox,
        clock: Callable[[], datetime],
        log_length: Callable[[], int],
        public_url: str,
        push_hosts: Sequence[str],
    ) -> None:
        self.outbox = outbox
        self._clock = clock
        self._log_length = log_length
        self._public_url = public_url.rstrip("/")
        self._push_hosts = push_hosts
        self._vapid: webpush.Vapid | None = None
        self._has_routes = False
        self._is_roused = False

    def rouse(self) -> None:
        """Look for work at the next tick, rather than the next heartbeat."""
        self._is_roused = True

    async def vapid(self) -> webpush.Vapid:
        if self._vapid is None:
            key = await self.outbox.vapid_key(webpush.new_vapid_key())
            self._vapid = webpush.Vapid(key, self._public_url)
        return self._vapid

    async def run(self) -> None:
        next_sweep = trio.current_time() + SWEEP_EVERY
        async with trio.open_nursery() as errands:
            while True:
                seen, self._is_roused = self._log_length(), False
                with _contained():
                    await self._dispatch(errands)
                    if trio.current_time() >= next_sweep:
                        next_sweep = trio.current_time() + SWEEP_EVERY
                        await self.outbox.sweep(self._clock() - timedelta(days=1))
                with trio.move_on_after(HEARTBEAT):
                    await trio.sleep(TICK)
                    while not (
                        self._is_roused or (self._has_routes and self._log_length() != seen)
                    ):
                        await trio.sleep(TICK)

    async def _dispatch(self, errands: trio.Nursery) -> None:
        self._has_routes = await self.outbox.collect()
        if self._has_routes:
            now = self._clock()
            for route_id in await self.outbox.claim(now, now + LEASE, now + pace.LONGEST_WAIT):
                errands.start_soon(self._errand, route_id, now + LEASE)

    async def _errand(self, route_id: str, lease: datetime) -> None:
        # Giving up as the lease ends keeps this node from sending beside the next to claim it.
        with _contained(), trio.move_on_after(LEASE.total_seconds()):
            for route in await self.outbox.routes(route_id):
                if route.is_void:
                    await self.outbox.remove(route.id)
                else:
                    await self._tell(route)
            await self.outbox.release(route_id, lease)
            self.rouse()

    async def _tell(self, route: Route) -> None:
        """Send the route's oldest news, or all of it as one message if there is much."""
        news, told, dropped = [], [], []
        for notice in await self.outbox.due(route):
            if not is_wanted(notice, route, self._clock()):
                dropped.append(notice)
            elif notice.told and notice.is_ask:
                told.append(notice)
            else:
                news.append(notice)
        if len(news) > MOST_TOLD_SINGLY:
            if (await self._send(route, messages.for_several(news))).ok:
                told += news
        elif news and (await self._send(route, messages.for_one(news[0]))).ok:
            told.append(evolve(news[0], alone=True))
        await self.outbox.settle(route, told, dropped)
        # Once each, and never as a failure: an ntfy before 2.16 cannot take a message back.
        for notice in dropped:
            if is_to_clear(notice, route) and not self.obstacle(route):
                address = read_address(route.kind, route.url)
                await deliver(links.taken_from_ntfy(notice.subject_id, address, route.token))

    async def test(self, route: Route) -> Delivery:
        """Send a test now, whatever the back-off, and only once."""
        now = self._clock()
        if now < pace.allowed_from(pace.busy_as_of(route.pace, now)):
            seconds = pace.SPACING.seconds
            raise RateLimited("This route was just sent many. Wait a little.", retry_after=seconds)
        return await self._send(route, messages.for_test(now))

    def obstacle(self, route: Route) -> str | None:
        """Why a route that was once allowed is not posted to now."""
        if route.device.revoked:
            return "The device that added this route was unpaired. Add the route again."
        try:
            address = read_address(route.kind, route.url)
            require_allowed(route.kind, address, route.person.role, self._push_hosts)
        except Forbidden as refusal:
            return refusal.message
        return None

    async def _send(self, route: Route, message: Message) -> Delivery:
        if obstacle := self.obstacle(route):
            outcome = Outcome(fault=obstacle)
        else:
            address = read_address(route.kind, route.url)
            outcome = await deliver(await self._post_for(message, route, address))
        now, ok, detail = self._clock(), outcome.fault is None, outcome.fault
        is_gone = route.kind == "webpush" and outcome.status in (404, 410)
        if is_gone:
            detail = f"{detail} Turn notifications off and on again on the device."
        if not ok and not route.pace.failures:
            logger.warning("A notification to %s failed. %s", route.id, detail)
        delivery = Delivery(at=now, ok=ok, status=outcome.status, detail=detail)
        next_pace = pace.after_attempt(route.pace, now, ok, outcome.retry_after)
        await self.outbox.record(route, delivery, next_pace, is_gone)
        return delivery

    async def _post_for(self, message: Message, route: Route, address: Address) -> Post:
        if route.kind == "webpush":
            return webpush.to_browser(message, route, address, await self.vapid(), self._clock())
        write = links.to_ntfy if route.kind == "ntfy" else links.to_webhook
        return write(message, address, route.token, self._public_url)
