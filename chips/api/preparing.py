"""The slow work on events and open asks, done outside the appender so that nobody waits for it."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TypeVar

import trio
from attrs import field, frozen

from chips.api.edit_check import misfits
from chips.core import prices
from chips.core.admission import approvals, asking, closing, decisions, judging
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events import asks, workspace
from chips.core.events.base import Event
from chips.core.events.runs import RunResume, Usage
from chips.core.log import Entry
from chips.core.masking.masks import NO_SECRETS, Secrets
from chips.core.masking.withheld import secrets_of
from chips.core.records.asks import Approval, Ask, Question
from chips.core.records.runs import Run
from chips.store.appender import Appender
from chips.store.lists import Lists

A = TypeVar("A", bound=Ask)
Open = tuple[Approval | Question, Secrets]

# Above this, reading an action may take long enough for other requests to notice.
_IN_A_THREAD_OVER_BYTES = 2048
# An ask's record is small whatever its input, so this bounds a batch in bytes too.
BATCH = 50

_OF_ONE_HARNESS = (workspace.PolicyUpdated, workspace.PolicyCleared, workspace.BudgetCleared)


def _open_asks(draft: Draft, ask_ids: Sequence[str]) -> list[Open]:
    return [(ask, secrets_of(draft, ask)) for ask in closing.pending(draft, ask_ids)]


@frozen
class Preparer:
    _appender: Appender
    _clock: Callable[[], datetime]
    _guarded_paths: tuple[str, ...]
    _lists: Lists
    _restoring: trio.Lock = field(factory=trio.Lock)
    _checking: trio.CapacityLimiter = field(factory=lambda: trio.CapacityLimiter(2))

    async def whole(self, ask: A, after_seq: int = 0) -> A:
        """Large asks are read from the log one at a time, so others' requests get in between."""
        if not ask.truncated:
            return ask
        async with self._restoring:
            return await self._lists.whole(ask, after_seq)

    async def of_event(
        self, event: Event, sender: str, size: int, secrets: Secrets = NO_SECRETS
    ) -> Prepared:
        match event:
            case asks.ApprovalRequest():
                reading = event, secrets, self._guarded_paths
                if size > _IN_A_THREAD_OVER_BYTES:
                    return Prepared(await trio.to_thread.run_sync(judging.read, *reading))
                return Prepared(judging.read(*reading))
            case asks.ApprovalResolved() if event.decision == "edited" or decisions.stands(event):
                return await self._of_answer(event, sender, secrets)
            case asks.QuestionAnswered(answers=given) if given:
                return await self._of_answer(event, sender, secrets)
            case Usage(cost=None):
                cost = await trio.to_thread.run_sync(prices.built_in_cost, event, self._clock())
                return Prepared(built_in_cost=cost)
        return Prepared()

    async def _of_answer(self, event: asks.Answering, sender: str, typed: Secrets) -> Prepared:
        found = await self._appender.do(lambda draft: _open_asks(draft, [event.ask_id]), sender)
        if not found:
            return Prepared()
        [(ask, kept)] = found
        edit = event.updated_input if isinstance(event, asks.ApprovalResolved) else None
        if edit is not None and sender not in (*ask.approvers, ask.harness_id):
            return Prepared()
        whole = await self.whole(ask)
        restored = {ask.record_id: (ask, whole)}
        if edit is None or not isinstance(whole, Approval):
            return Prepared(restored=restored)
        secrets, faults = kept | typed, []
        if whole.input_schema:
            async with self._checking:
                faults = await misfits(*secrets.unmask((whole.input_schema, edit)))
            if secrets:  # A fault quotes the value.
                faults = [(path, "does not fit the input schema") for path, _ in faults]
        reading = await trio.to_thread.run_sync(
            judging.read, whole, secrets, self._guarded_paths, edit
        )
        return Prepared(reading, restored=restored, misfits=faults)

    async def _of_open(self, batch: Sequence[Open]) -> Prepared:
        restored = {ask.record_id: (ask, await self.whole(ask)) for ask, _ in batch}

        def read() -> Prepared:
            readings = {
                whole.approval_id: judging.read(whole, secrets, self._guarded_paths)
                for ask, secrets in batch
                if isinstance(whole := restored[ask.record_id][1], Approval)
            }
            return Prepared(as_asked=readings, restored=restored)

        return await trio.to_thread.run_sync(read) if batch else Prepared()

    async def _work_through(
        self,
        ask_ids: Sequence[str],
        needs_reading: Callable[[Ask], bool],
        step: Callable[[Draft, str, Prepared], bool],
    ) -> list[str]:
        """Returns the ids for which `step` is true. A large ask that it reads is a batch alone."""

        async def commit(ids: Sequence[str], to_read: Sequence[Open]) -> list[str]:
            prepared = await self._of_open(to_read)
            return await self._appender.do(lambda d: [i for i in ids if step(d, i, prepared)])

        found = await self._appender.do(lambda draft: _open_asks(draft, ask_ids))
        to_read = [each for each in found if needs_reading(each[0])]
        large = {ask.record_id: (ask, secrets) for ask, secrets in to_read if ask.truncated}
        small = [each for each in to_read if not each[0].truncated]
        done = await commit([each for each in ask_ids if each not in large], small)
        for ask_id, each in large.items():
            done += await commit([ask_id], [each])
        return done

    async def expire(self, ask_ids: Sequence[str]) -> list[str]:
        """Do what is due for these asks. Returns those that are now closed."""

        def goes_on_unanswered(ask: Ask) -> bool:
            if isinstance(ask, Approval):
                return ask.fallback == "allow"
            return isinstance(ask, Question) and ask.on_no_answer == "use_default"

        return await self._work_through(ask_ids, goes_on_unanswered, closing.expire)

    async def after(self, entry: Entry) -> None:
        """Judge the waiting approvals that a committed entry may settle."""
        event = entry.event
        if isinstance(event, asks.ApprovalResolved) and event.rules:
            answered = await self._appender.do(lambda d: d.get(Approval, event.approval_id))
            await self.judge_waiting(answered.harness_id)
        elif isinstance(event, RunResume):
            run = await self._appender.do(lambda draft: draft.get(Run, event.run_id))
            await self._judge(run.open_asks)
        elif isinstance(event, _OF_ONE_HARNESS):
            await self.judge_waiting(event.harness_id)
        elif isinstance(event, workspace.WorkspacePolicySet):
            await self.judge_waiting()

    async def judge_waiting(self, harness_id: str | None = None) -> None:
        """An approval that arrives meanwhile meets the new policy anyway, so none is missed."""
        await self._judge(await self._lists.waiting(harness_id))

    async def _judge(self, ask_ids: Sequence[str]) -> None:
        def judge(draft: Draft, ask_id: str, prepared: Prepared) -> bool:
            for ask in closing.pending(draft, [ask_id]):
                if isinstance(ask, Approval) and asking.is_open(draft, ask):
                    approvals.judge_again(draft, ask, prepared)
            return False

        for start in range(0, len(ask_ids), BATCH):
            batch = ask_ids[start : start + BATCH]
            await self._work_through(batch, lambda ask: isinstance(ask, Approval), judge)
