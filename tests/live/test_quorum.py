"""People race to answer an ask that needs two of them."""

from contextlib import suppress

import trio

from chips.core.events.asks import ApprovalAgreed, ApprovalResolved
from chips.core.refusals import Refusal


async def test_nothing_is_approved_until_two_people_agree_to_the_same_input(autojump_clock, world):
    people = [world.owner, *(world.join(name) for name in ("First", "Second", "Third"))]
    approval_id = world.ask(expires_in=6, quorum=2, not_requester=True)
    answers = [("approved", None)] * 3 + [("edited", {"n": 1}), ("edited", {"n": 2})] * 3

    async def keep_answering(person):
        for _ in range(3):
            await trio.sleep(world.random.randrange(1, 4))
            await world.dawdle()
            decision, edit = world.random.choice([*answers, ("denied", None)])
            with suppress(Refusal):
                world.decide(approval_id, decision, person, edit)

    async with trio.open_nursery() as nursery:
        for person in people:
            nursery.start_soon(keep_answering, person)
        approval = await world.wait(approval_id)

    said = [
        link.entry
        for link in world.links
        if isinstance(link.entry.event, ApprovalAgreed | ApprovalResolved)
    ]
    assert [said[-1]] == world.logged("approval.resolved")
    yeses = [(each.actor, each.event.updated_input) for each in said[:-1]]
    assert world.owner not in dict(yeses)
    if approval.resolution in ("approved", "edited"):
        earlier, its_input = yeses[-1]
        assert said[-1].actor not in (earlier, world.owner)
        assert its_input == approval.updated_input
