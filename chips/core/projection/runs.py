"""Runs, and what they cost."""

from typing import Any

from attrs import evolve

from chips.core.events import runs
from chips.core.log import Entry
from chips.core.projection.cost import charge
from chips.core.records.runs import ENDED, Run, Steer
from chips.core.records.workspace import Harness, Space
from chips.core.state import State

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
    if run.state == "paused" or run.state in ENDED:
        return evolve(run, open_asks=open_asks)
    return evolve(run, open_asks=open_asks, state="waiting" if open_asks else "running")


def start(event: runs.RunStarted, entry: Entry, state: State) -> None:
    state.put(
        Run(
            **origin(entry, state),
            run_id=event.run_id,
            goal=event.goal,
            branch=event.branch,
            session_ref=event.session_ref,
            plan=event.plan,
            started_at=entry.ts,
        )
    )


def report(event: runs.RunStatus, entry: Entry, state: State) -> None:
    state.update(
        Run, event.run_id, phase=event.phase, verb_phrase=event.verb_phrase, progress=event.progress
    )


def plan(event: runs.RunPlan, entry: Entry, state: State) -> None:
    state.update(Run, event.run_id, plan=event.plan)


def pause(event: runs.RunPause, entry: Entry, state: State) -> None:
    state.update(Run, event.run_id, state="paused")


def resume(event: runs.RunResume, entry: Entry, state: State) -> None:
    run = state.get(Run, event.run_id)
    state.put(with_open_asks(evolve(run, state="running"), run.open_asks))


def add_steer(event: runs.RunSteer, entry: Entry, state: State) -> None:
    steer = Steer(seq=entry.seq, text=event.text, mode=event.mode, by=entry.actor.id)
    steers = (*state.get(Run, event.run_id).steers, steer)
    state.update(Run, event.run_id, steers=steers[-STEERS_KEPT:])


def end(
    event: runs.RunCompleted | runs.RunFailed | runs.RunCancel, entry: Entry, state: State
) -> None:
    match event:
        case runs.RunCompleted():
            ending = {"state": "done", "summary": event.summary}
        case runs.RunFailed():
            ending = {"state": "failed", "error": event.error}
        case runs.RunCancel():
            ending = {"state": "cancelled"}
    state.update(Run, event.run_id, ended_at=entry.ts, **ending)
    if not isinstance(event, runs.RunCancel) and event.cost:
        charge(entry, state, event.cost, 0, 0, is_total=True)

    harness = state.get(Harness, state.get(Run, event.run_id).harness_id)
    standing = tuple(answer for answer in harness.standing if answer.run_id != event.run_id)
    if standing != harness.standing:
        state.put(evolve(harness, standing=standing))
