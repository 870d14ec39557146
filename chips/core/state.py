"""Records as the rules see them: whatever is stored, under the changes made so far."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from chips.core.log import Entry
from chips.core.records.base import Record
from chips.core.thawing import changed

Stored = Record | Entry
Key = tuple[type[Stored], str]
Source = Callable[[Key], Stored | None]
S = TypeVar("S", bound=Stored)
R = TypeVar("R", bound=Record)


class Missing(LookupError):
    """A record that others refer to is not in the source."""


class State:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.changes: dict[Key, Stored] = {}

    def find(self, kind: type[S], record_id: str) -> S | None:
        key: Any = kind, record_id
        return self.changes.get(key) or self._source(key)  # type: ignore[return-value]

    def get(self, kind: type[S], record_id: str) -> S:
        key: Any = kind, record_id
        if found := self.changes.get(key) or self._source(key):
            return found  # type: ignore[return-value]
        raise Missing(kind.__name__, record_id)

    def foresee(self, keys: Iterable[Key]) -> None:
        """Name records that are about to be read, so that the source can fetch them together."""
        for kind, record_id in keys:
            self.find(kind, record_id)

    def put(self, record: Record) -> None:
        self.changes[type(record), record.record_id] = record

    def update(self, cls: type[R], record_id: str, /, **changes: Any) -> None:
        self.changes[cls, record_id] = changed(self.get(cls, record_id), changes)
