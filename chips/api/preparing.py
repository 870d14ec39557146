"""The slow work on an event. It is done first, so that the appender keeps nobody waiting."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

import trio
from attrs import evolve, frozen

from chips.core import prices
from chips.core.admission.closing import expire, pending
from chips.core.admission.judging import read_again
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events.asks import ApprovalRequest, ApprovalResolved
from chips.core.events.base import Event
from chips.core.events.runs import RunResume, Usage
from chips.core.log import Entry
from chips.core.masking.masks import NO_SECRETS, Secrets
from chips.core.policy import read_action
from chips.core.records.asks import Approval
from chips.core.records.runs import Run
from chips.store.appender import Appender
from chips.store.lists import Lists

# Above this, reading an action may take long enough for other requests to notice.
_IN_A_THREAD_OVER_BYTES = 2048


def _open_approvals(draft: Draft, ask_ids: Sequence[str]) -> list[Approval]:
    return [ask for ask in pending(draft, ask_ids) if isinstance(ask, Approval)]


@frozen
class Preparer:
    _appender: Appender
    _clock: Callable[[], datetime]
    _guarded_paths: tuple[str, ...]
    _lists: Lists | None = None

    async def after(self, entry: Entry) -> None:
        """Judge the waiting asks that this entry may settle."""

    async def judge_waiting(self) -> None:
        """Judge every waiting ask again."""

    async def expire(self, ask_ids: Sequence[str]) -> list[str]:
        prepared = await self.of_expiry(ask_ids)
        return await self._appender.do(lambda d: [a for a in ask_ids if expire(d, a, prepared)])

    async def of_event(
        self, event: Event, sender: str, size: int, secrets: Secrets = NO_SECRETS
    ) -> Prepared:
        match event:
            case ApprovalRequest():
                read = partial(
                    read_action,
                    event.action,
                    event.risk,
                    guarded_paths=self._guarded_paths,
                    cwd=event.cwd,
                    project=event.project,
                )
                is_large = size > _IN_A_THREAD_OVER_BYTES
                return Prepared(reading=await trio.to_thread.run_sync(read) if is_large else read())
            case ApprovalResolved(decision="edited"):
                return await self._of_edit(event, sender)
            case RunResume():
                return await self._of_resume(event, sender)
            case Usage(cost=None):
                cost = await trio.to_thread.run_sync(prices.built_in_cost, event, self._clock())
                return Prepared(built_in_cost=cost)
        return Prepared()

    async def of_expiry(self, ask_ids: Sequence[str]) -> Prepared:
        due = await self._appender.do(lambda draft: _open_approvals(draft, ask_ids))
        return await self._of_approvals([each for each in due if each.fallback == "allow"])

    async def _of_resume(self, event: RunResume, sender: str) -> Prepared:
        def held(draft: Draft) -> list[Approval]:
            run = draft.find(Run, event.run_id)
            return _open_approvals(draft, run.open_asks if run and run.state == "paused" else ())

        return await self._of_approvals(await self._appender.do(held, sender))

    async def _of_edit(self, event: ApprovalResolved, sender: str) -> Prepared:
        found = await self._appender.do(lambda d: _open_approvals(d, [event.approval_id]), sender)
        prepared = await self._of_approvals(found)
        for approval in found:
            edited = evolve(approval.action, input=event.updated_input)
            read = partial(read_again, approval, edited, self._guarded_paths)
            prepared = evolve(prepared, reading=await trio.to_thread.run_sync(read))
        return prepared

    async def _of_approvals(self, approvals: list[Approval]) -> Prepared:
        def read() -> Prepared:
            paths = self._guarded_paths
            readings = {a.approval_id: read_again(a, a.action, paths) for a in approvals}
            return Prepared(as_asked=readings)

        return await trio.to_thread.run_sync(read) if approvals else Prepared()
