"""What masking keeps beside the log. No event gives these, so a replay leaves them alone."""

from typing import Any, ClassVar

from attrs import field, frozen

from chips.core.records.base import Record


@frozen(kw_only=True)
class MaskingKey(Record):
    """What masks' tags are made with. The database makes it, once."""

    stored_as = "masking_key"
    ID: ClassVar[str] = "masking_key"
    id: str = ID
    key: str = field(repr=False)


@frozen(kw_only=True)
class Withheld(Record):
    """The true values of an ask's masks, or of a steer's. They are in no backup.

    An ask's are kept until shortly after its answer, and a steer's `until` a Unix time.
    """

    stored_as = "withheld"
    id: str
    values: dict[str, str] = field(repr=False)
    until: int = 0

    def listed_by(self) -> dict[str, Any]:
        return {"position": self.until}


UNPROJECTED = (MaskingKey.stored_as, Withheld.stored_as)
