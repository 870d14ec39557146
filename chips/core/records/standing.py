"""Answers that also cover later asks."""

from datetime import datetime
from typing import Literal

from attrs import frozen

from chips.core.actions import Rule


@frozen(kw_only=True)
class Standing:
    """An answer that also covers later asks like it."""

    id: str
    rules: tuple[Rule, ...]
    scope: Literal["session", "minutes", "always"]
    space_id: str
    run_id: str | None = None
    until: datetime | None = None
    by: str

    def has_lapsed(self, now: datetime) -> bool:
        return self.until is not None and now >= self.until
