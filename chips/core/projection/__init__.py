"""How each event changes the records. The appender and a replay both call `project`."""

from chips.core.log import Entry
from chips.core.projection import asks, runs, workspace
from chips.core.projection.table import PROJECTIONS
from chips.core.state import State

__all__ = ["asks", "project", "runs", "workspace"]


def project(entry: Entry, state: State) -> None:
    if projection := PROJECTIONS.get(type(entry.event)):
        projection(entry.event, entry, state)
