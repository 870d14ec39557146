import trio

from chips.core.refusals import Unavailable
from chips.live.leases import SECONDS_BETWEEN_LOOKS, end_lapsed_runs


async def test_a_lease_must_be_seen_to_have_ended_twice_running(autojump_clock):
    looks = [{"woke", "dead"}, {"dead", "cut off"}, Unavailable("Down"), {"cut off"}, set()]
    given_up = []

    async def lapsed():
        if isinstance(found := looks.pop(0), Exception):
            raise found
        return found

    async def give_up_on(run_id):
        given_up.append(run_id)

    with trio.move_on_after(5.5 * SECONDS_BETWEEN_LOOKS):
        await end_lapsed_runs(lapsed, give_up_on)
    assert (looks, given_up) == ([], ["dead"])
