"""Gives up on runs whose agents promised to report and did not.

A lease must be seen to have ended in two looks running. So an agent has one whole interval to
report after whatever kept it from doing so: a restart of Chips, or their shared laptop's sleep,
which Trio's clock does not count.
"""

from collections.abc import Awaitable, Callable

import trio

from chips.core.refusals import Unavailable

SECONDS_BETWEEN_LOOKS = 60


async def end_lapsed_runs(
    lapsed: Callable[[], Awaitable[set[str]]], give_up_on: Callable[[str], Awaitable[None]]
) -> None:
    suspects: set[str] = set()
    while True:
        await trio.sleep(SECONDS_BETWEEN_LOOKS)
        try:
            now = await lapsed()
            for run_id in now & suspects:
                await give_up_on(run_id)
            suspects = now
        except Unavailable:
            suspects = set()
