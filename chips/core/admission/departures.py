"""What becomes of open asks and runs when a harness or a person goes."""

from chips.core.admission import closing
from chips.core.draft import Draft
from chips.core.records.asks import Approval
from chips.core.records.runs import Run
from chips.core.ties import ties_of


def close_work(draft: Draft, harness_id: str, reason: str, space_id: str | None = None) -> None:
    """Withdraw a harness's asks and stop its runs, in one space or in all."""
    ties = ties_of(draft, harness_id)
    asks = closing.pending(draft, ties.asks)
    runs = [run for run in [draft.find(Run, each) for each in ties.runs] if run]
    own = {
        work.record_id
        for work in (*asks, *runs)
        if work.harness_id == harness_id and space_id in (None, work.space_id)
    }
    closing.withdraw(draft, [ask.record_id for ask in asks if ask.record_id in own], reason)
    for run in runs:
        if run.run_id in own:
            closing.stop(draft, draft.get(Run, run.run_id), reason)


def is_awaited_by_admins(draft: Draft, person_id: str, space_id: str) -> bool:
    """Whether an admin's rule has put an open approval there to this person."""
    return any(
        person_id in panel.people and (panel.brings_in or panel.signoff.by_admin)
        for ask in closing.pending(draft, ties_of(draft, person_id).asks)
        if isinstance(ask, Approval) and ask.space_id == space_id
        for panel in ask.panels
    )


def review_asks(draft: Draft, *person_ids: str, space_id: str | None = None) -> None:
    """Find who may now answer the asks that these people had a part in, in one space or in all."""
    ids = dict.fromkeys(ask_id for each in person_ids for ask_id in ties_of(draft, each).asks)
    asks = closing.pending(draft, list(ids))
    closing.review(draft, [ask.record_id for ask in asks if space_id in (None, ask.space_id)])
