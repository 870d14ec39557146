"""How far the clock has been set back, so that no jump lengthens a permission."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import ClassVar

from attrs import frozen

from chips.core.records.base import Record


@frozen
class Setback:
    seq: int
    seconds: Decimal


@frozen(kw_only=True)
class Clock(Record):
    stored_as = "clock"
    ID: ClassVar[str] = "clock"
    id: str = ID
    setbacks: tuple[Setback, ...] = ()

    def corrected(self, moment: datetime, seq: int) -> datetime:
        """A moment that was named at `seq`, as the clock would name it today."""
        lost = sum(each.seconds for each in self.setbacks if each.seq > seq)
        return moment - timedelta(seconds=float(lost))
