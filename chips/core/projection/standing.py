"""Standing answers."""

from datetime import timedelta

from attrs import evolve

from chips.core.events import asks, workspace
from chips.core.log import Entry
from chips.core.records.asks import Ask
from chips.core.records.standing import Standing
from chips.core.records.workspace import Harness
from chips.core.state import State


def stop_standing(event: workspace.StandingStopped, entry: Entry, state: State) -> None:
    standing = state.get(Harness, event.harness_id).standing
    kept = tuple(answer for answer in standing if answer.id != event.standing_id)
    state.update(Harness, event.harness_id, standing=kept)


def end_with_run(state: State, harness_id: str, run_id: str) -> None:
    harness = state.get(Harness, harness_id)
    standing = tuple(answer for answer in harness.standing if answer.run_id != run_id)
    if standing != harness.standing:
        state.put(evolve(harness, standing=standing))


def leave_standing(event: asks.ApprovalResolved, entry: Entry, state: State, ask: Ask) -> None:
    assert event.rules
    minutes = event.for_minutes
    answer = Standing(
        id=entry.id,
        rules=event.rules,
        scope="session" if event.scope == "session" else "minutes" if minutes else "always",
        space_id=ask.space_id,
        run_id=ask.run_id if event.scope == "session" else None,
        until=entry.ts + timedelta(milliseconds=int(minutes * 60_000)) if minutes else None,
        by=entry.actor.id,
    )
    harness = state.get(Harness, ask.harness_id)
    kept = (each for each in harness.standing if not each.has_lapsed(entry.ts))
    state.put(evolve(harness, standing=(*kept, answer)))
