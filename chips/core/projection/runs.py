"""Runs."""

from datetime import datetime, timedelta
from typing import Any

from chips.core.events import runs
from chips.core.events.base import RunEvent
from chips.core.log import Entry
from chips.core.projection.cost import charge
from chips.core.projection.standing import end_with_run
from chips.core.records.cost import Used
from chips.core.records.runs import ANSWERED, ASKING, TRANSITIONS, Run, Steer
from chips.core.records.workspace import Harness, Space
from chips.core.state import State
from chips.core.thawing import evolve

STEERS_KEPT = 20


def origin(entry: Entry, state: State) -> dict[str, Any]:
    """The fields that say whose work this is, and where."""
    space_id = entry.event.space_id
    assert space_id
    state.foresee([(Space, space_id), (Harness, entry.actor.id)])
    return {
        "space_id": space_id,
        "space_title": state.get(Space, space_id).title,
        "harness_id": entry.actor.id,
        "harness_name": state.get(Harness, entry.actor.id).name,
        "seq": entry.seq,
    }


def with_open_asks(run: Run, open_asks: tuple[str, ...]) -> Run:
    state = TRANSITIONS[run.state].get(ASKING if open_asks else ANSWERED, run.state)
    return evolve(run, open_asks=open_asks, state=state)


def move(event: RunEvent, entry: Entry, state: State) -> None:
    run = state.get(Run, event.run_id)
    state.put(with_open_asks(evolve(run, state=TRANSITIONS[run.state][event.type]), run.open_asks))


def start(event: runs.RunStarted, entry: Entry, state: State) -> None:
    state.put(
        Run(
            **origin(entry, state),
            run_id=event.run_id,
            goal=event.goal,
            repository=event.repository,
            branch=event.branch,
            session_ref=event.session_ref,
            plan=event.plan,
            started_at=entry.ts,
            lease_ends_at=_lease_end(event, entry),
        )
    )


def report(event: runs.RunStatus, entry: Entry, state: State) -> None:
    state.update(
        Run, event.run_id, phase=event.phase, verb_phrase=event.verb_phrase, progress=event.progress
    )


def plan(event: runs.RunPlan, entry: Entry, state: State) -> None:
    state.update(Run, event.run_id, plan=event.plan)


def _lease_end(event: runs.RunStarted | runs.RunAlive, entry: Entry) -> datetime | None:
    seconds = event.lease_seconds
    return entry.ts + timedelta(milliseconds=int(seconds * 1000)) if seconds else None


def renew_lease(event: runs.RunAlive, entry: Entry, state: State) -> None:
    state.update(Run, event.run_id, lease_ends_at=_lease_end(event, entry))


def count_unapproved(event: runs.StepUnapproved, entry: Entry, state: State) -> None:
    if run_id := event.about_run:
        state.update(Run, run_id, unapproved=state.get(Run, run_id).unapproved + 1)


def lift_stop(event: runs.StopLifted, entry: Entry, state: State) -> None:
    state.update(Run, event.ended_run_id, stop_lifted=True)


def mark_delivered(event: runs.SteerDelivered, entry: Entry, state: State) -> None:
    if run_id := event.about_run:
        steers = tuple(
            evolve(steer, delivered_at=steer.delivered_at or entry.ts)
            if steer.seq in event.steers
            else steer
            for steer in state.get(Run, run_id).steers
        )
        state.update(Run, run_id, steers=steers)


def add_steer(event: runs.RunSteer, entry: Entry, state: State) -> None:
    steer = Steer(seq=entry.seq, text=event.text, mode=event.mode, by=entry.actor.id)
    steers = (*state.get(Run, event.run_id).steers, steer)
    state.update(Run, event.run_id, steers=steers[-STEERS_KEPT:])


def end(
    event: runs.RunCompleted | runs.RunFailed | runs.RunCancel, entry: Entry, state: State
) -> None:
    move(event, entry, state)
    state.update(Run, event.run_id, ended_at=entry.ts, lease_ends_at=None)
    if isinstance(event, runs.RunCompleted):
        state.update(Run, event.run_id, summary=event.summary)
    elif isinstance(event, runs.RunFailed):
        state.update(Run, event.run_id, error=event.error, agent_gone=bool(event.agent_gone))
    if not isinstance(event, runs.RunCancel) and event.cost:
        charge(entry, state, event.run_id, Used.costing(event.cost), is_total=True)
    end_with_run(state, state.get(Run, event.run_id).harness_id, event.run_id)
