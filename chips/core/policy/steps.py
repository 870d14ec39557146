"""What reading an action finds: the steps that it takes, and what is known of each."""

from attrs import frozen

from chips.core.actions import Action, Risk

SHELL = "shell.exec"
UNSHOWN = "is not known to be a read"


@frozen
class Concern:
    """A risk that a step takes or, with no `risk`, a reason why it cannot be read."""

    risk: Risk | None
    why: str
    at: int | None = None  # a rule's prefix names the concern by reaching this word


@frozen(kw_only=True)
class Invocation:
    """A simple command, as rules see it."""

    words: tuple[str, ...]
    # Each program that it runs, wrappers too, with its arguments: what a deny rule looks at.
    programs: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # The words that an unfamiliar program might run in turn.
    suspects: frozenset[str] = frozenset()
    # An allow rule's prefix starts at one of the `openings` and must get as far as `reach`.
    openings: tuple[int, ...] = (0,)
    reach: int = 0
    # Its program and subcommand, unless only the exact command is narrow enough to remember.
    stem: tuple[str, ...] | None = None
    # Its words alone do not say what it does: it follows a `cd`, or is fed input.
    in_context: bool = False


@frozen(kw_only=True)
class Step:
    """One part of a shell command, or the whole of any other action."""

    text: str
    is_read: bool = False
    does: str = UNSHOWN  # what to say of it when it is no read
    concerns: tuple[Concern, ...] = ()
    guard: str | None = None  # why Chips's guard caught it
    call: Invocation | None = None


@frozen(kw_only=True)
class Reading:
    action: Action
    kind: str  # as rules match it
    risk: tuple[Risk, ...]  # as the ask declared it
    steps: tuple[Step, ...]
    command: str | None = None
    complete: bool = True  # False when a limit stopped the reading, so that no rule may allow it
    fits_a_rule: bool = True  # small enough to be quoted in a standing answer

    @property
    def declared_to_matter(self) -> bool:
        action = self.action
        flagged = action.external or action.irreversible or action.money_usd is not None
        return flagged or bool(self.risk)
