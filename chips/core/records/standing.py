"""Answers that also cover later asks."""

from datetime import datetime
from typing import Literal

from attrs import frozen

from chips.core.actions import Rule
from chips.core.records.base import Record


@frozen(kw_only=True)
class Standing:
    """An answer that also covers later asks like it."""

    id: str
    seq: int
    rules: tuple[Rule, ...]
    scope: Literal["session", "minutes", "always"]
    space_id: str
    run_id: str | None = None
    until: datetime | None = None
    by: str


@frozen(kw_only=True)
class StandingPage(Record):
    """A few of a harness's standing answers, so that one more rewrites only these.

    The first page says how many `pages` there are.
    """

    stored_as = "standing_page"
    id: str
    answers: tuple[Standing, ...] = ()
    pages: int = 1

    @staticmethod
    def id_for(harness_id: str, number: int) -> str:
        return f"{harness_id}/{number}"
