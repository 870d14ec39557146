"""What every record has."""

from typing import Any, ClassVar

from attrs import frozen

KINDS: dict[str, type["Record"]] = {}


class Record:
    __slots__ = ()
    shows_nulls: ClassVar[bool] = True
    id_field: ClassVar[str] = "id"
    stored_as: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "stored_as" in vars(cls):
            KINDS[cls.stored_as] = cls

    def listed_by(self) -> dict[str, Any]:
        """The columns that lists find it by."""
        return {}

    def searched_by(self) -> list[str | None]:
        """The texts that a search looks in."""
        return []

    @property
    def record_id(self) -> str:
        value: str = getattr(self, self.id_field)
        return value


@frozen(kw_only=True)
class Work(Record):
    """Something that a harness has going in a space."""

    space_id: str
    space_title: str | None
    harness_id: str
    harness_name: str
    seq: int

    def listed_by(self) -> dict[str, Any]:
        return {"position": self.seq, "space_id": self.space_id, "parent_id": self.harness_id}

    def searched_by(self) -> list[str | None]:
        return [self.harness_name, self.space_title]
