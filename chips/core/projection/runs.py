"""Runs, and what they cost."""

from decimal import Decimal
from typing import Any

from attrs import evolve

from chips.core.events import runs
from chips.core.log import Entry
from chips.core.projection.table import projects
from chips.core.records import ENDED, Harness, Run, Space, Spend, Steer, Tally, month_of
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


@projects(runs.RunStarted)
def _start(event: runs.RunStarted, entry: Entry, state: State) -> None:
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


@projects(runs.RunStatus)
def _report(event: runs.RunStatus, entry: Entry, state: State) -> None:
    state.update(
        Run, event.run_id, phase=event.phase, verb_phrase=event.verb_phrase, progress=event.progress
    )


@projects(runs.RunPlan)
def _plan(event: runs.RunPlan, entry: Entry, state: State) -> None:
    state.update(Run, event.run_id, plan=event.plan)


@projects(runs.RunPause)
def _pause(event: runs.RunPause, entry: Entry, state: State) -> None:
    state.update(Run, event.run_id, state="paused")


@projects(runs.RunResume)
def _resume(event: runs.RunResume, entry: Entry, state: State) -> None:
    run = state.get(Run, event.run_id)
    state.put(with_open_asks(evolve(run, state="running"), run.open_asks))


@projects(runs.RunSteer)
def _steer(event: runs.RunSteer, entry: Entry, state: State) -> None:
    steer = Steer(seq=entry.seq, text=event.text, mode=event.mode, by=entry.actor.id)
    steers = (*state.get(Run, event.run_id).steers, steer)
    state.update(Run, event.run_id, steers=steers[-STEERS_KEPT:])


@projects(runs.RunCompleted, runs.RunFailed, runs.RunCancel)
def _end(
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
        _charge(entry, state, event.cost, 0, 0, is_total=True)

    harness = state.get(Harness, state.get(Run, event.run_id).harness_id)
    standing = tuple(answer for answer in harness.standing if answer.run_id != event.run_id)
    if standing != harness.standing:
        state.put(evolve(harness, standing=standing))


@projects(runs.Usage)
def _use(event: runs.Usage, entry: Entry, state: State) -> None:
    tokens = event.all_input_tokens, event.output_tokens
    _charge(entry, state, event.cost, *tokens, is_total=event.scope == "run")


def _charge(
    entry: Entry, state: State, cost: runs.Cost | None, read: int, written: int, *, is_total: bool
) -> None:
    """Add to the run, the day and the month. A total adds only what it says beyond the run's."""
    usd, unpriced = (cost.usd, 0) if cost else (Decimal(0), 1)
    if entry.event.run_id:
        run = state.get(Run, entry.event.run_id)
        so_far = run.cost_usd or Decimal(0)
        if is_total:
            usd = max(usd - so_far, Decimal(0))
            read, written = max(read - run.input_tokens, 0), max(written - run.output_tokens, 0)
        state.update(
            Run,
            run.run_id,
            cost_usd=so_far + usd if cost else run.cost_usd,
            unpriced=run.unpriced + unpriced,
            input_tokens=run.input_tokens + read,
            output_tokens=run.output_tokens + written,
        )

    harness = state.get(Harness, entry.actor.id)
    day, space_id = entry.ts.date().isoformat(), entry.event.space_id
    assert space_id
    spend_id = f"{day}/{harness.harness_id}/{space_id}"
    spend = state.find(Spend, spend_id) or Spend(
        id=spend_id,
        day=day,
        harness_id=harness.harness_id,
        harness_name=harness.name,
        space_id=space_id,
    )
    state.put(
        evolve(
            spend,
            usd=spend.usd + usd,
            unpriced=spend.unpriced + unpriced,
            input_tokens=spend.input_tokens + read,
            output_tokens=spend.output_tokens + written,
        )
    )

    tally, month = state.get(Tally, harness.harness_id), month_of(entry.ts)
    warned = tally.warned_percent if tally.month == month else 0
    month_usd = tally.spent(entry.ts) + usd
    state.put(evolve(tally, month=month, month_usd=month_usd, warned_percent=warned))
