"""Standing answers."""

from collections.abc import Callable
from datetime import timedelta

from attrs import evolve

from chips.core.events import asks, workspace
from chips.core.log import Entry
from chips.core.records.asks import Ask
from chips.core.records.standing import Standing, StandingPage
from chips.core.state import State

ANSWERS_TO_A_PAGE = 16


def pages_of(state: State, harness_id: str) -> list[StandingPage]:
    first = state.find(StandingPage, StandingPage.id_for(harness_id, 0))
    if first is None:
        return []
    ids = [StandingPage.id_for(harness_id, number) for number in range(1, first.pages)]
    state.foresee((StandingPage, each) for each in ids)
    return [first, *(state.get(StandingPage, each) for each in ids)]


def _drop(state: State, harness_id: str, has_ended: Callable[[Standing], bool]) -> None:
    for page in pages_of(state, harness_id):
        kept = tuple(answer for answer in page.answers if not has_ended(answer))
        if len(kept) < len(page.answers):
            state.put(evolve(page, answers=kept))


def stop_standing(event: workspace.StandingStopped, entry: Entry, state: State) -> None:
    _drop(state, event.harness_id, lambda answer: answer.id == event.standing_id)


def end_with_run(state: State, harness_id: str, run_id: str) -> None:
    _drop(state, harness_id, lambda answer: answer.run_id == run_id)


def leave_standing(event: asks.ApprovalResolved, entry: Entry, state: State, ask: Ask) -> None:
    assert event.rules
    minutes = event.for_minutes
    answer = Standing(
        id=entry.id,
        seq=entry.seq,
        rules=event.rules,
        scope="session" if event.scope == "session" else "minutes" if minutes else "always",
        space_id=ask.space_id,
        run_id=ask.run_id if event.scope == "session" else None,
        until=entry.ts + timedelta(milliseconds=int(minutes * 60_000)) if minutes else None,
        by=entry.actor.id,
    )
    _drop(state, ask.harness_id, lambda each: each.until is not None and each.until <= entry.ts)
    pages = pages_of(state, ask.harness_id)
    page = next((each for each in pages if len(each.answers) < ANSWERS_TO_A_PAGE), None)
    if page is None:
        page = StandingPage(id=StandingPage.id_for(ask.harness_id, len(pages)))
        if pages:
            state.put(evolve(pages[0], pages=len(pages) + 1))
    state.put(evolve(page, answers=(*page.answers, answer)))
