"""The workspace's policy, as the policy commands see a harness's."""

from collections.abc import Callable
from typing import Any, Self

from attrs import define

from chips.cli.device import Client
from chips.client.errors import Refused
from chips.client.values import Record

COMMANDS = ()

_PATH = "/workspace/policy"
_MOST_TRIES = 50


@define
class WorkspaceScope:
    """What holds for every harness or, with `space`, for every harness there."""

    client: Client
    shown: Record
    space: Record | None = None

    @classmethod
    def load(cls, space: str | None = None) -> Self:
        client = Client.load()
        return cls(client, client.get(_PATH), client.space(space) if space else None)

    def __str__(self) -> str:
        return f"Every harness in {self.space['label']}" if self.space else "Every harness"

    @property
    def policy(self) -> Record:
        """`autonomy` is the highest level."""
        whole = self.shown["policy"]
        if self.space:
            own = (s for s in whole.get("spaces", ()) if s["space_id"] == self.space["space_id"])
            whole = next(own, {"highest_level": 3, "rules": []})
        return {"autonomy": whole["highest_level"], "rules": whole["rules"]}

    @property
    def words(self) -> list[str]:
        if self.space:
            return list(self.shown["space_rule_words"].get(self.space["space_id"], ()))
        return list(self.shown["rule_words"])

    def change(self, changes: Callable[[Record], Record], **fields: Any) -> None:
        """Apply `changes` to the policy as it stands, though others are changing it too."""
        for tries_left in reversed(range(_MOST_TRIES)):
            changed = changes(self.policy)
            if not (changed or fields):
                return
            new = self._whole_with(self.policy | changed) | fields
            try:
                self.client.post(_PATH, {"policy": new, "replaces": self.shown["policy"]})
                return
            except Refused as refusal:
                if not (refusal.error.get("stale") and tries_left):
                    raise
            finally:
                self.shown = self.client.get(_PATH)

    def clear_budget(self) -> None:
        self.change(lambda _: {}, budget_usd=None)

    def proposal(self, policy: Record) -> Record:
        """What to replay, to see how history would have gone under `policy`."""
        return {"workspace_policy": self._whole_with(policy)}

    def _whole_with(self, policy: Record) -> Record:
        whole: Record = self.shown["policy"]
        part = {"highest_level": policy["autonomy"], "rules": policy["rules"]}
        if not self.space:
            return whole | part
        space_id = self.space["space_id"]
        others = [each for each in whole.get("spaces", ()) if each["space_id"] != space_id]
        says_something = part != {"highest_level": 3, "rules": []}
        return whole | {"spaces": others + [part | {"space_id": space_id}] * says_something}
