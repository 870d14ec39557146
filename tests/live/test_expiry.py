from datetime import timedelta

import trio
from trio.testing import wait_all_tasks_blocked

from chips.live.expiry import Expiry
from chips.live.tail import HEARTBEAT


async def test_each_ask_expires_at_its_own_deadline(autojump_clock, world):
    lifetimes = world.random.sample(range(1, 30), 6)
    asks = {seconds: world.ask(expires_in=seconds) for seconds in lifetimes}
    for seconds, approval_id in sorted(asks.items()):
        approval = await world.wait(approval_id)
        assert (approval.resolution, approval.resolved_at) == ("expired", approval.expires_at)
        assert trio.current_time() == seconds
    await wait_all_tasks_blocked()
    assert world.expiry.open_asks == 0


async def test_a_deadline_that_passes_while_the_laptop_sleeps_is_met_on_waking(
    autojump_clock, world
):
    approval_id = world.ask(expires_in=3600)
    await wait_all_tasks_blocked()
    world.slept = timedelta(hours=2)
    assert (await world.wait(approval_id)).resolution == "expired"
    assert trio.current_time() <= HEARTBEAT


async def test_two_processes_expire_an_ask_once(autojump_clock, world, nursery):
    nursery.start_soon(Expiry(world.fanout, world.now, world.deadlines, world.expire).run)
    await world.wait(world.ask(expires_in=2))
    await trio.sleep(2)
    assert [link.entry.event.type for link in world.links].count("approval.resolved") == 1


async def test_an_expiry_is_tried_again_once_the_database_is_back(autojump_clock, world):
    approval_id = world.ask(expires_in=2)
    await wait_all_tasks_blocked()
    world.is_away = True
    await trio.sleep(10)
    world.is_away = False
    assert (await world.wait(approval_id)).resolution == "expired"


async def test_two_processes_remind_once_and_escalate_once_each_on_time(
    autojump_clock, world, nursery
):
    nursery.start_soon(Expiry(world.fanout, world.now, world.deadlines, world.expire).run)
    further = world.join("On call")
    asked = world.ask(9, remind_after=2, escalate_after=5, escalate_to=(further.id,))
    approval = await world.wait(asked)
    assert approval.approvers == (world.owner.id, further.id)
    steps = ("approval.reminded", "approval.escalated", "approval.resolved")
    moments = [[(e.ts - approval.asked_at).seconds for e in world.logged(each)] for each in steps]
    assert moments == [[2], [5], [9]]


async def test_an_ask_that_cannot_be_closed_holds_up_no_other(autojump_clock, world):
    stuck, *others = [world.ask(expires_in=2) for _ in range(7)]

    async def expire(ids):
        if stuck in ids and trio.current_time() < 4:
            raise ValueError("It fails")
        return await world.expire(ids)

    world.expiry._expire = expire
    for approval_id in others:
        await world.wait(approval_id)
    assert trio.current_time() == 2
    assert (await world.wait(stuck)).resolution == "expired"
