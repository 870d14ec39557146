"""Starting, directing and ending runs, and paying for them."""

from attrs import evolve

from chips.core import prices
from chips.core.access import role_in
from chips.core.admission import closing
from chips.core.admission.budgets import warn_of_budget
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events import runs
from chips.core.events.base import RunEvent
from chips.core.log import SYSTEM, Actor, Entry
from chips.core.records.runs import ENDED, TRANSITIONS, Run
from chips.core.records.workspace import Person, Space
from chips.core.refusals import Forbidden, InvalidEvent, NotFound


def start(draft: Draft, sender: Actor, event: runs.RunStarted, _: Prepared) -> Entry:
    if run := draft.find(Run, event.run_id):
        if run.harness_id != sender.id:
            raise Forbidden(f"{run.run_id} belongs to another harness.")
        raise InvalidEvent.at("run_id", "is already used. A retry repeats its idempotency key too")
    return draft.append(sender, event)


def _directed(draft: Draft, sender: Actor, run_id: str) -> Run:
    run = draft.get(Run, run_id)
    if role_in(draft.get(Space, run.space_id), draft.get(Person, sender.id)) == "guest":
        raise Forbidden("A guest may not pause, resume, steer or stop a run.")
    return run


def _moved(draft: Draft, sender: Actor, event: RunEvent, otherwise: str) -> Run:
    run = _directed(draft, sender, event.run_id)
    if event.type not in TRANSITIONS[run.state]:
        raise InvalidEvent(otherwise, run_state=run.state)
    return run


def pause(draft: Draft, sender: Actor, event: runs.RunPause, _: Prepared) -> Entry:
    _moved(draft, sender, event, "The run is already paused.")
    return draft.append(sender, event)


def resume(draft: Draft, sender: Actor, event: runs.RunResume, _: Prepared) -> Entry:
    _moved(draft, sender, event, "The run is not paused, so it cannot resume.")
    return draft.append(sender, event)


def add_steer(draft: Draft, sender: Actor, event: runs.RunSteer, _: Prepared) -> Entry:
    _directed(draft, sender, event.run_id)
    return draft.append(sender, event)


def cancel(draft: Draft, sender: Actor, event: runs.RunCancel, _: Prepared) -> Entry:
    _moved(draft, sender, event, "The run has ended.")
    return closing.cancel(draft, sender, event)


def end(draft: Draft, sender: Actor, event: RunEvent | runs.Usage, _: Prepared) -> Entry:
    entry = draft.append(sender, event)
    warn_of_budget(draft, sender.id)
    return entry


def fail(draft: Draft, sender: Actor, event: runs.RunFailed, prepared: Prepared) -> Entry:
    entry = end(draft, sender, event, prepared)
    if event.agent_gone:
        closing.abandon(draft, draft.get(Run, event.run_id).open_asks)
    return entry


def give_up_on(draft: Draft, run_id: str) -> None:
    """Fail a run whose lease has ended, unless it was renewed meanwhile."""
    run = draft.get(Run, run_id)
    if run.lease_ends_at and run.lease_ends_at <= draft.now:
        error = "The agent stopped reporting: its machine is off, asleep or cut off."
        failed = runs.RunFailed(run_id=run_id, space_id=run.space_id, error=error, agent_gone=True)
        draft.append(SYSTEM, failed)
        closing.abandon(draft, run.open_asks)


def _check_ended_run(draft: Draft, sender: Actor, event: runs.Late) -> None:
    if event.ended_run_id is None:
        return
    if event.run_id:
        raise InvalidEvent.at("ended_run_id", "takes the place of run_id")
    run = draft.find(Run, event.ended_run_id)
    if run is None:
        raise NotFound(f"There is no run {event.ended_run_id}.")
    if sender.kind == "harness" and run.harness_id != sender.id:
        raise Forbidden(f"{run.run_id} belongs to another harness.")
    if run.space_id != event.space_id:
        raise Forbidden(f"{run.run_id} is in another space. Give its space_id.")
    if run.state not in ENDED:
        raise InvalidEvent.at("ended_run_id", "names a run that has not ended. Use run_id")


def report(draft: Draft, sender: Actor, event: runs.Late, _: Prepared) -> Entry:
    _check_ended_run(draft, sender, event)
    if not event.about_run:
        raise InvalidEvent.at("run_id", "is required")
    return draft.append(sender, event)


def lift_stop(draft: Draft, sender: Actor, event: runs.StopLifted, _: Prepared) -> Entry:
    _check_ended_run(draft, sender, event)
    run = _directed(draft, sender, event.ended_run_id)
    if run.state != "cancelled":
        raise InvalidEvent("The run was not stopped.", run_state=run.state)
    return draft.append(sender, event)


def count_usage(draft: Draft, sender: Actor, event: runs.Usage, prepared: Prepared) -> Entry:
    _check_ended_run(draft, sender, event)
    if event.scope == "run" and not event.about_run:
        raise InvalidEvent.at("run_id", "is required with scope run")
    if event.miscounted:
        raise InvalidEvent.at(event.miscounted, "must include the cached tokens")
    if event.cost is None:
        price = prices.workspace_price(draft, event.model)
        usd = prices.cost_at(price, event) if price else prepared.built_in_cost
        if usd is not None:
            event = evolve(event, cost=runs.Cost(usd=usd, estimated=True))
    return end(draft, sender, event, prepared)
