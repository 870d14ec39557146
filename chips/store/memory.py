"""What a process last saw of the records. It is only ever a guess, which a query then proves."""

from collections import OrderedDict
from collections.abc import Iterable

from chips.core.state import Key, Stored

# Counted as JSON. The records themselves take several times this.
MOST_BYTES = 16 * 1024 * 1024
_BYTES_PER_KEY = 300


class Memory:
    def __init__(self) -> None:
        self._seen: OrderedDict[Key, tuple[Stored, int, int]] = OrderedDict()
        self._bytes = 0
        self.consulted: set[Key] = set()

    def recall(self, key: Key) -> Stored | None:
        """What has not been seen is supposed not to exist."""
        self.consulted.add(key)
        seen = self._seen.get(key)
        if seen is None:
            return None
        self._seen.move_to_end(key)
        return seen[0]

    def assumed_versions(self, keys: Iterable[Key]) -> tuple[list[str], list[str], list[int]]:
        """Kinds, ids and versions, as the queries take them. Version 0 supposes absence."""
        kinds, ids, versions = [], [], []
        for key in keys:
            seen = self._seen.get(key)
            kinds.append(key[0].stored_as)
            ids.append(key[1])
            versions.append(seen[1] if seen else 0)
        return kinds, ids, versions

    def learn(self, key: Key, stored: Stored, version: int, size: int) -> None:
        self.forget(key)
        self._seen[key] = stored, version, size + _BYTES_PER_KEY
        self._bytes += size + _BYTES_PER_KEY

    def forget(self, key: Key) -> None:
        if seen := self._seen.pop(key, None):
            self._bytes -= seen[2]

    def forget_all(self, kind: type[Stored] | None) -> None:
        for key in [key for key in self._seen if kind in (None, key[0])]:
            self.forget(key)

    def trim(self) -> None:
        """Drop what was used longest ago. Called between groups, so a group can always finish."""
        while self._bytes > MOST_BYTES:
            self.forget(next(iter(self._seen)))
