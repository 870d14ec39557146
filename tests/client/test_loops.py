"""The same behaviour under asyncio and Trio. AnyIO runs each test on both."""

import threading
from functools import partial

import anyio
import pytest

from chips.client import AsyncRun, Denied, gate


@pytest.fixture(params=["asyncio", "trio"])
def run_async(request):
    return partial(anyio.run, backend=request.param)


def test_an_async_run_asks_and_reports(desk, run_async):
    @gate
    async def refund(usd: int):
        return usd

    async def main():
        async with AsyncRun("Settle a complaint") as run, run.step("Refund"):
            desk.will_edit(usd=4)
            assert await refund(5) == 4
            desk.will("denied")
            with pytest.raises(Denied):
                await run.ask("refund")
            await run.usage("my-model", usd=1)
        return run.id

    run_id = run_async(main)
    assert [each["outcome"] for each in desk.listed(run_id=run_id)] == [None, "executed"]
    assert [(each["state"], each["cost_usd"]) for each in desk.listed("runs")] == [("done", 1)]


@pytest.mark.parametrize("while_posting", [False, True])
def test_cancelling_withdraws_the_card_and_ends_the_run(desk, run_async, while_posting):
    async def main():
        with anyio.CancelScope() as scope:
            async with AsyncRun("Settle a complaint") as run:
                if while_posting:
                    scope.cancel()
                await run.ask("refund", on_wait=lambda _: scope.cancel())
        assert scope.cancelled_caught

    run_async(main)
    assert [(each["resolution"], each["decided_by"]) for each in desk.listed()] == [
        ("denied", "harness")
    ]
    assert desk.listed("runs")[0]["state"] == "failed"


def test_a_function_that_is_cancelled_is_reported_as_failed(desk, run_async):
    @gate(hide=["scope"])
    async def refund(scope):
        scope.cancel()
        await anyio.sleep_forever()

    async def main():
        with anyio.CancelScope() as scope:
            await refund(scope)

    desk.allow_everything()
    run_async(main)
    assert desk.listed()[0]["outcome"] == "failed"


def test_a_crowd_of_asks_needs_no_threads(desk, run_async):
    crowd, waiting, threads = 100, [], threading.active_count()

    async def main():
        def count(ask_id):
            waiting.append(ask_id)
            if len(waiting) == crowd:
                assert threading.active_count() <= threads + 2  # The server's own are here too.
                tasks.cancel_scope.cancel()

        async with AsyncRun("Many refunds") as run, anyio.create_task_group() as tasks:
            for _ in range(crowd):
                tasks.start_soon(partial(run.ask, "refund", on_wait=count))

    run_async(main)
    assert (len(desk.listed()), desk.pending()) == (crowd, [])
