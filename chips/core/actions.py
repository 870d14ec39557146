"""What an agent asks to do, and the rules that people write about it."""

from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal

from attrs import frozen

from chips.core.fields import Amount, Approver, Name, Path, Seconds, UpTo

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
Width = Literal["exact", "similar", "tool"]
Quorum = Annotated[int, UpTo(100, zero=False)]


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
class Link:
    """A path as the action spells it, made absolute, and where its symbolic links really lead."""

    path: Path
    target: Path


@frozen(kw_only=True)
class Facts:
    """What only the agent's machine can see. Policy goes by the action's text for the rest.

    `files` are the words of a command that name an existing file or folder, as they are spelled.
    `home` and `temp` are the agent's home and temporary folders. `notes` are folders outside the
    project where the harness keeps its own plans and memory.
    """

    files: tuple[Path, ...] | None = None
    links: tuple[Link, ...] | None = None
    home: Path | None = None
    temp: Path | None = None
    notes: tuple[Path, ...] | None = None


@frozen(kw_only=True)
class Argument(Closed):
    """A test of one field of an action's input. `name` may be dotted, and `matches` is a glob."""

    name: Name
    equals: Any = None
    matches: Name | None = None
    over: Decimal | None = None
    under: Decimal | None = None


@frozen(kw_only=True)
class When(Closed):
    """Narrows a rule. Every field that is given must hold.

    `paths` are written as in .gitignore, or start with `/` or `~`. A host may have a `*`. An
    endpoint is a method and an address, such as `POST api.example.com/orders/*`.
    """

    starts_with: tuple[str, ...] | None = None
    command: str | None = None
    input: Any = None
    paths: tuple[Path, ...] | None = None
    hosts: tuple[Name, ...] | None = None
    endpoints: tuple[Path, ...] | None = None
    arguments: tuple[Argument, ...] | None = None
    risk: tuple[Risk, ...] | None = None
    external: bool | None = None
    irreversible: bool | None = None
    money_usd_over: Amount | None = None


@frozen(kw_only=True)
class Rule(Closed):
    """Allows, asks about or denies the actions whose kind fits the glob `match`.

    What it holds needs a yes from `quorum` different `approvers`, and with `not_requester` the
    harness's owner is not one of them. An unanswered ask reminds them after `remind_after` seconds,
    and goes to `escalate_to` as well after `escalate_after`.
    """

    match: Name
    decision: Decision
    when: When | None = None
    approvers: tuple[Approver, ...] | None = None
    quorum: Quorum | None = None
    not_requester: bool = False
    remind_after: Seconds | None = None
    escalate_after: Seconds | None = None
    escalate_to: tuple[Approver, ...] | None = None
    reason: str | None = None


@frozen(kw_only=True)
class Policy(Closed):
    """A level of autonomy, and the rules that come before it."""

    autonomy: Level
    rules: tuple[Rule, ...]
