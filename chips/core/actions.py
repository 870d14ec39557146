"""What an agent asks to do, and the rules that people write about it."""

from typing import Any, ClassVar, Literal

from attrs import frozen

from chips.core.fields import Amount, Approver, Name

Risk = Literal[
    "external",
    "external_communication",
    "irreversible",
    "destructive",
    "financial",
    "credential",
    "privacy",
    "legal",
]
Level = Literal[0, 1, 2, 3]
Decision = Literal["allow", "ask", "deny"]


class Closed:
    """Refuses unknown fields, because a typo here would widen a rule."""

    __slots__ = ()
    closed: ClassVar[bool] = True


@frozen(kw_only=True)
class Action(Closed):
    """One thing that an agent wants to do. `input` is any JSON, and comes back as it was sent."""

    kind: Name
    input: Any = None
    external: bool = False
    irreversible: bool = False
    money_usd: Amount | None = None


@frozen(kw_only=True)
class When(Closed):
    """Narrows a rule. Every field that is given must hold."""

    starts_with: tuple[str, ...] | None = None
    command: str | None = None
    input: Any = None
    risk: tuple[Risk, ...] | None = None
    external: bool | None = None
    irreversible: bool | None = None
    money_usd_over: Amount | None = None


@frozen(kw_only=True)
class Rule(Closed):
    """Allows, asks about or denies the actions whose kind fits the glob `match`."""

    match: Name
    decision: Decision
    when: When | None = None
    approvers: tuple[Approver, ...] | None = None
    reason: str | None = None


@frozen(kw_only=True)
class Policy(Closed):
    """A level of autonomy, and the rules that come before it."""

    autonomy: Level
    rules: tuple[Rule, ...]
