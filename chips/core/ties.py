"""What a person or a harness is part of.

Rules look records up by id and cannot list them. `Ties` is a list that the database serves as if it
were a record, so it is proven with everything else that a job read: nothing can slip in between
listing someone's asks and closing them.
"""

from collections.abc import Iterator

from attrs import frozen

from chips.core.records.asks import Ask
from chips.core.records.base import Record
from chips.core.records.runs import Run
from chips.core.records.workspace import Space
from chips.core.state import State


@frozen(kw_only=True)
class Ties(Record):
    """It may hold more than it should, so check each space, ask and run that it names."""

    stored_as = "ties"
    id: str
    spaces: tuple[str, ...] = ()
    asks: tuple[str, ...] = ()
    runs: tuple[str, ...] = ()


def ties_of(state: State, participant_id: str) -> Ties:
    """What is stored, and what the jobs before this one in its group have added."""
    stored = state.find(Ties, participant_id) or Ties(id=participant_id)

    def with_new(ids: tuple[str, ...], kind: type[Record]) -> tuple[str, ...]:
        new = (each.record_id for each in state.changes.values() if isinstance(each, kind))
        return tuple(dict.fromkeys([*ids, *new]))

    return Ties(
        id=participant_id,
        spaces=with_new(stored.spaces, Space),
        asks=with_new(stored.asks, Ask),
        runs=with_new(stored.runs, Run),
    )


def spaces_of(state: State, participant_id: str) -> Iterator[Space]:
    for space in [state.find(Space, each) for each in ties_of(state, participant_id).spaces]:
        if space and participant_id in space.members:
            yield space
