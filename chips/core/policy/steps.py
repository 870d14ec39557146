"""What reading an action finds: the steps that it takes, and what is known of each."""

from typing import NamedTuple

from attrs import define, frozen

from chips.core.actions import Action, Risk

SHELL = "shell.exec"
FILE_READ = "file.read"
FILE_WRITE = "file.write"
UNFAMILIAR = "is not known to be a read or routine work"
ROUTINE = "is routine work"


class Concern(NamedTuple):
    """A risk that a step takes or, with no `risk`, a reason why it cannot be read.

    An allow rule covers the step only if it names the concern.
    """

    risk: Risk | None
    why: str
    at: int | None = None  # a prefix names it by reaching this word
    place: str | None = None  # `paths` name it by covering this place


class Request(NamedTuple):
    method: str
    host: str  # in lower case, without the port
    path: str


class Invocation(NamedTuple):
    """A simple command, as rules see it."""

    words: tuple[str, ...]
    # Each program that it runs, wrappers too, with its arguments: what a deny rule looks at.
    programs: tuple[tuple[str, tuple[str, ...]], ...] = ()
    # The words that an unfamiliar program might run in turn.
    suspects: frozenset[str] = frozenset()
    # An allow rule's prefix starts at one of the `openings` and must get as far as `reach`.
    openings: tuple[int, ...] = (0,)
    reach: int = 0
    # Where the innermost program stands, and where its subcommand ends. With no `stem_end`, only
    # the exact command is narrow enough to remember.
    program_at: int = 0
    stem_end: int | None = None
    # Its words alone do not say what it does: it follows a `cd`, or is fed input.
    in_context: bool = False


@define(kw_only=True, unsafe_hash=True)  # Never changed. A frozen one is slow to make.
class Step:
    """One part of a shell command, or the whole of any other action."""

    text: str
    is_read: bool = False
    is_routine: bool = False
    does: str = UNFAMILIAR  # what to say of it when it is no read
    concerns: tuple[Concern, ...] = ()
    # Risks that it takes in a harmless form, such as `git fetch`. Rules on risks still see them.
    excused: tuple[Risk, ...] = ()
    guard: str | None = None  # why Chips's guard caught it
    call: Invocation | None = None

    reads: tuple[str, ...] = ()  # places that it names, and may only read
    writes: tuple[str, ...] = ()  # places that it changes or deletes
    only_writes: bool = False  # beyond reading, `writes` are all that it does
    hosts: tuple[str, ...] = ()  # every host that it names
    requests: tuple[Request, ...] = ()  # given only when they are all that it sends
    goes_anywhere: bool = False  # it sends a request, and Chips cannot tell which


@frozen(kw_only=True)
class Reading:
    action: Action
    kind: str  # as rules match it
    risk: tuple[Risk, ...]  # as the ask declared it
    steps: tuple[Step, ...]
    project: str = "."  # the place that a rule's relative `paths` start from
    command: str | None = None
    complete: bool = True  # False when a limit stopped the reading, so that no rule may allow it
    fits_a_rule: bool = True  # small enough to be quoted in a standing answer

    @property
    def declared_to_matter(self) -> bool:
        action = self.action
        flagged = action.external or action.irreversible or action.money_usd is not None
        return flagged or bool(self.risk)


def common_kind(kind: str) -> str:
    """A hook in curl sends the tool's own name, and `Bash` is the shell."""
    return SHELL if kind == "Bash" else kind
