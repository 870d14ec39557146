"""What a policy file holds. It gives people, spaces and harnesses by name."""

from collections.abc import Iterator
from typing import Any

from attrs import frozen

from chips.core.actions import Closed, Decision, Level, Quorum, Risk, Rule
from chips.core.fields import Amount, Approver, GroupName, Name, Path, PersonIdOrName
from chips.core.refusals import InvalidEvent, Refusal

SHELL = "shell.exec"


class Mistake(Exception):
    """Something is wrong at a path in the file, such as `rules[0].quorum`."""

    def __init__(self, path: str, message: str, kind: type[Refusal] = InvalidEvent) -> None:
        super().__init__(message)
        self.path, self.message, self.kind = path, message, kind


@frozen(kw_only=True)
class GroupTable(Closed):
    name: GroupName
    members: tuple[PersonIdOrName, ...]


@frozen(kw_only=True)
class SpaceTable(Closed):
    title: Path
    highest_level: Level = 3
    rules: tuple[Rule, ...] = ()


@frozen(kw_only=True)
class HarnessSpaceTable(Closed):
    title: Path
    level: Level | None = None
    rules: tuple[Rule, ...] = ()


@frozen(kw_only=True)
class HarnessTable(Closed):
    name: Path
    level: Level | None = None
    budget_usd: Amount | None = None
    rules: tuple[Rule, ...] = ()
    spaces: tuple[HarnessSpaceTable, ...] = ()


@frozen(kw_only=True)
class Example(Closed):
    """An action, where it is asked, and what policy must make of it."""

    command: str | None = None
    kind: Name = SHELL
    input: Any = None
    risk: tuple[Risk, ...] = ()
    money_usd: Amount | None = None
    project: Path = "/work/project"
    harness: Path | None = None
    space: Path | None = None
    level: Level | None = None
    expect: Decision
    approvers: tuple[Approver, ...] | None = None
    quorum: Quorum | None = None
    not_requester: bool | None = None


@frozen(kw_only=True)
class PolicyFile(Closed):
    highest_level: Level = 3
    budget_usd: Amount | None = None
    groups: tuple[GroupTable, ...] = ()
    rules: tuple[Rule, ...] = ()
    spaces: tuple[SpaceTable, ...] = ()
    harnesses: tuple[HarnessTable, ...] = ()
    examples: tuple[Example, ...] = ()


def rules_in(
    table: PolicyFile | SpaceTable | HarnessTable | HarnessSpaceTable, path: str = ""
) -> Iterator[tuple[str, Rule]]:
    """Every rule in a table and in those inside it, with its path."""
    for index, rule in enumerate(table.rules):
        yield f"{path}rules[{index}]", rule
    for name in ("spaces", "harnesses"):
        for index, inner in enumerate(getattr(table, name, ())):
            yield from rules_in(inner, f"{path}{name}[{index}].")
