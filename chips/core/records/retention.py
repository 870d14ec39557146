"""How long the log keeps what agents and people wrote."""

from typing import ClassVar

from attrs import frozen

from chips.core.records.base import Record


@frozen(kw_only=True)
class Retention(Record):
    stored_as = "retention"
    ID: ClassVar[str] = "retention"
    id: str = ID
    days: int | None = None
