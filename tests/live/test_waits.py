"""Each test runs under many seeded schedules, and none sleeps in real time."""

from contextlib import suppress

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from chips.core.records.asks import Approval
from chips.core.refusals import InvalidEvent, Unauthorized
from chips.live.fanout import ACCESS, EVERYTHING
from chips.live.tail import HEARTBEAT
from chips.live.waits import HungUp


def start_waiting(nursery, world, approval_id, timeout=900):
    """The list gets the resolution and the time at which the wait returned."""
    seen = []

    async def wait():
        approval = await world.wait(approval_id, timeout)
        seen.append((approval.resolution, trio.current_time()))

    nursery.start_soon(wait)
    return seen


async def test_a_decision_before_during_or_after_the_first_read_wakes_at_once(
    autojump_clock, world
):
    for head_start in range(14):
        approval_id = world.ask()
        async with trio.open_nursery() as nursery:
            seen = start_waiting(nursery, world, approval_id)
            for _ in range(head_start):
                await trio.lowlevel.checkpoint()
            world.decide(approval_id)
        assert seen == [("approved", 0)]


async def test_decision_expiry_and_timeout_at_one_instant_agree_with_the_log(autojump_clock, world):
    for early in (0, 0.001):
        approval_id = world.ask(expires_in=5)
        due = trio.current_time() + 5
        async with trio.open_nursery() as nursery:
            short = start_waiting(nursery, world, approval_id, timeout=5)
            long = start_waiting(nursery, world, approval_id)
            await trio.sleep_until(due - early)
            await world.dawdle()
            with suppress(InvalidEvent):
                world.decide(approval_id)
        logged = [
            link.entry.event.decision
            for link in world.links
            if link.entry.event.type == "approval.resolved"
            and link.entry.event.ask_id == approval_id
        ]
        assert logged == [long[0][0]] == ["approved" if early else "expired"]
        assert short[0][0] in (None, *logged)


async def test_a_900_second_wait_reads_only_as_it_starts_and_ends(autojump_clock, world):
    approval = await world.wait(world.ask(), timeout=900)
    assert (approval.state, trio.current_time(), world.reads) == ("pending", 900, 2)


async def test_a_wake_needs_no_second_read_and_matches_the_stored_approval(
    autojump_clock, world, nursery
):
    approval_id, woken = world.ask(), []

    async def wait():
        woken.append(await world.wait(approval_id))

    nursery.start_soon(wait)
    await wait_all_tasks_blocked()
    world.decide(approval_id, "denied")
    await wait_all_tasks_blocked()
    assert (woken, world.reads) == ([world.records[Approval, approval_id]], 1)


async def test_a_client_that_hangs_up_leaves_no_task_or_channel(autojump_clock, world):
    await wait_all_tasks_blocked()
    tasks = trio.lowlevel.current_statistics().tasks_living
    subscriptions = world.fanout.subscriptions()
    for head_start in range(14):
        async with trio.open_nursery() as nursery:
            start_waiting(nursery, world, world.ask())
            for _ in range(head_start):
                await trio.lowlevel.checkpoint()
            nursery.cancel_scope.cancel()
        assert trio.lowlevel.current_statistics().tasks_living == tasks
        assert world.fanout.subscriptions() == subscriptions


async def test_a_stalled_subscriber_delays_nobody_and_is_told_to_read_again(autojump_clock, world):
    with world.fanout.subscribe(EVERYTHING, capacity=2) as stalled:
        for _ in range(3):
            async with trio.open_nursery() as nursery:
                seen = start_waiting(nursery, world, approval_id := world.ask())
                await wait_all_tasks_blocked()
                world.decide(approval_id)
            assert seen == [("approved", 0)]
        assert await stalled.receive() is None


async def test_a_lost_notification_costs_one_heartbeat_at_most(autojump_clock, world):
    async with trio.open_nursery() as nursery:
        seen = start_waiting(nursery, world, approval_id := world.ask())
        await trio.sleep(decided_at := world.random.uniform(0.1, 5))
        world.loses_notifications = True
        world.decide(approval_id)
    [(resolution, woken_at)] = seen
    assert resolution == "approved"
    assert woken_at <= decided_at + HEARTBEAT


async def test_the_tail_delivers_every_entry_once_and_in_order(autojump_clock, world):
    first = len(world.links) + 1
    with world.fanout.subscribe(EVERYTHING, capacity=100) as subscription:
        for _ in range(40):
            world.loses_notifications = world.random.random() < 0.3
            world.ask()
            await world.dawdle()
        delivered = [(await subscription.receive()).seq for _ in range(40)]
    assert delivered == list(range(first, first + 40))


async def test_revocation_ends_a_wait_even_if_a_decision_follows_at_once(
    autojump_clock, world, nursery
):
    approval_id = world.ask()

    async def revoke_then_decide():
        await wait_all_tasks_blocked()
        world.revoke()
        world.decide(approval_id)

    nursery.start_soon(revoke_then_decide)
    with pytest.raises(Unauthorized):
        await world.wait(approval_id)
    assert trio.current_time() == 0


async def test_a_parked_wait_outlives_the_database_being_away(autojump_clock, world):
    async with trio.open_nursery() as nursery:
        seen = start_waiting(nursery, world, approval_id := world.ask())
        await wait_all_tasks_blocked()
        world.is_away = True
        world.fanout.tell_to_reread()
        await trio.sleep(30)
        assert (seen, world.fanout.subscribers(ACCESS)) == ([], 1)
        world.is_away = False
        world.decide(approval_id)
    assert seen[0][0] == "approved"


async def test_after_a_restore_every_wait_reads_again(autojump_clock, world):
    approval_id = world.ask()
    backup = world.records.copy(), world.links.copy()
    world.ask()
    async with trio.open_nursery() as nursery:
        seen = start_waiting(nursery, world, approval_id)
        await wait_all_tasks_blocked()
        world.records, world.links = backup
        world.decide(approval_id, "denied")  # It takes a seq that the tail has already passed.
    [(resolution, woken_at)] = seen
    assert resolution == "denied"
    assert woken_at <= HEARTBEAT


async def test_shutdown_answers_waits_as_they_stand(autojump_clock, world):
    async with trio.open_nursery() as nursery:
        seen = start_waiting(nursery, world, world.ask())
        await world.dawdle()
        world.fanout.close()
    assert seen == [(None, 0)]


async def test_a_wait_that_read_a_write_that_was_then_lost_still_wakes(autojump_clock, world):
    approval_id = world.ask()
    await trio.sleep(2 * HEARTBEAT + 0.1)
    replica = world.records.copy(), world.links.copy()
    world.loses_notifications = True
    world.ask()  # The wait will read this, and the tail never will.
    async with trio.open_nursery() as nursery:
        seen = start_waiting(nursery, world, approval_id)
        await wait_all_tasks_blocked()
        world.records, world.links = replica
        world.decide(approval_id, "denied")
    [(resolution, woken_at)] = seen
    assert (resolution, woken_at <= 3 * HEARTBEAT) == ("denied", True)


async def test_a_hang_up_ends_the_wait_at_once(autojump_clock, world):
    async def hang_up_soon():
        await trio.sleep(3)
        raise HungUp

    with pytest.raises(HungUp):
        await world.wait(world.ask(), watch_caller=hang_up_soon)
    assert (trio.current_time(), world.fanout.subscribers(ACCESS)) == (3, 0)
