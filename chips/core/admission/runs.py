"""Starting, directing and ending runs, and paying for them."""

from attrs import evolve

from chips.core import prices
from chips.core.access import role_in
from chips.core.admission import approvals, asking, closing
from chips.core.admission.budgets import warn_of_budget
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events import runs
from chips.core.events.base import RunEvent
from chips.core.log import Actor, Entry
from chips.core.records.asks import Approval
from chips.core.records.runs import Run
from chips.core.records.workspace import Person, Space
from chips.core.refusals import Forbidden, InvalidEvent


def start(draft: Draft, sender: Actor, event: runs.RunStarted, _: Prepared) -> Entry:
    if run := draft.find(Run, event.run_id):
        if run.harness_id != sender.id:
            raise Forbidden(f"{run.run_id} belongs to another harness.")
        raise InvalidEvent.at("run_id", "is already used. A retry repeats its idempotency key too")
    return draft.append(sender, event)


def _directed(draft: Draft, sender: Actor, event: RunEvent) -> Run:
    run = draft.get(Run, event.run_id)
    if role_in(draft.get(Space, run.space_id), draft.get(Person, sender.id)) == "guest":
        raise Forbidden("A guest may not pause, resume, steer or stop a run.")
    return run


def pause(draft: Draft, sender: Actor, event: runs.RunPause, _: Prepared) -> Entry:
    if _directed(draft, sender, event).state == "paused":
        raise InvalidEvent("The run is already paused.", run_state="paused")
    return draft.append(sender, event)


def resume(draft: Draft, sender: Actor, event: runs.RunResume, prepared: Prepared) -> Entry:
    run = _directed(draft, sender, event)
    if run.state != "paused":
        raise InvalidEvent("The run is not paused, so it cannot resume.", run_state=run.state)
    entry = draft.append(sender, event)
    for ask in closing.pending(draft, run.open_asks):
        if isinstance(ask, Approval) and asking.is_open(draft, ask):
            approvals.judge_again(draft, ask, prepared)
    return entry


def add_steer(draft: Draft, sender: Actor, event: runs.RunSteer, _: Prepared) -> Entry:
    _directed(draft, sender, event)
    return draft.append(sender, event)


def cancel(draft: Draft, sender: Actor, event: runs.RunCancel, _: Prepared) -> Entry:
    _directed(draft, sender, event)
    return closing.cancel(draft, sender, event)


def end(draft: Draft, sender: Actor, event: RunEvent | runs.Usage, _: Prepared) -> Entry:
    entry = draft.append(sender, event)
    warn_of_budget(draft, sender.id)
    return entry


def count_usage(draft: Draft, sender: Actor, event: runs.Usage, prepared: Prepared) -> Entry:
    if event.scope == "run" and not event.run_id:
        raise InvalidEvent.at("run_id", "is required with scope run")
    if event.cached_tokens > event.all_input_tokens:
        raise InvalidEvent.at("input_tokens", "must include the cached tokens")
    if event.cost is None:
        price = prices.workspace_price(draft, event.model)
        usd = prices.cost_at(price, event) if price else prepared.built_in_cost
        if usd is not None:
            event = evolve(event, cost=runs.Cost(usd=usd, estimated=True))
    return end(draft, sender, event, prepared)
