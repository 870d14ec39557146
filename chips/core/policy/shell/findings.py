"""Everything found out about one simple command, gathered as its words are looked at."""

from attrs import define, field

from chips.core.actions import Risk
from chips.core.policy.steps import UNFAMILIAR, Concern, Request
from chips.core.policy.words import UNKNOWN

TOP_LEVEL = "<the project>"  # as what a command prints
GO_MODULES = "~/go/pkg/mod"
DELETES = "deletes files"


@define
class Findings:
    is_read: bool = False
    is_routine: bool = False
    works_here: bool = False  # it is routine only in the project, and on the project's files
    discards_here: bool = False  # whatever it destroys is in the folder that it runs in
    in_container: bool = False
    does: str = UNFAMILIAR
    may_do_more: bool = False  # a variable that it leans on could make it more than a read
    concerns: list[Concern] = field(factory=list)
    excused: tuple[Risk, ...] = ()
    implied: tuple[str, ...] = ()  # options that it has in effect, for deny and ask rules to see
    guard: str | None = None
    # How many words, counted from the program, a standing answer keeps. None keeps them all.
    stem: int | None = None

    listed: list[str] = field(factory=list)  # paths whose names, sizes or sums it shows
    shown: list[str] = field(factory=list)  # paths whose contents it shows
    searched: list[str] = field(factory=list)  # folders that it descends into
    handled: list[str] = field(factory=list)  # words that may be paths, used in some unknown way
    written: list[str] = field(factory=list)
    deleted: list[str] = field(factory=list)
    only_writes: bool = False  # beyond reading, it changes those paths and does nothing else
    copies: bool = False  # it takes whole folders among the `handled`
    moves: bool = False  # the other paths that it writes end up at the last one
    guesses: dict[str, list[str]] = field(factory=dict)  # what its unknown words may be
    guesses_may_miss: bool = False  # a variable may have been set somewhere else

    requests: tuple[Request, ...] | None = None  # empty when it sends some that are not known

    scripts: list[str] = field(factory=list)  # shell text that it runs
    commands: list[list[str]] = field(factory=list)  # commands that it runs
    code: list[str] = field(factory=list)  # programs in other languages
    input_text: list[str] = field(factory=list)  # here-documents, and what is piped to it
    has_unseen_input: bool = False  # from a file or a pipe
    suspects: list[str] = field(factory=list)  # words that it might run
    runs_input: bool = False  # it is a shell that takes its script from its input
    runs_file: str | None = None
    assigned: list[tuple[str, str]] = field(factory=list)
    moves_to: str | None = None

    prints: str = UNKNOWN  # a word that stands for each line of its output

    @property
    def is_noteworthy(self) -> bool:
        touches = self.shown or self.handled or self.written
        return bool(self.concerns or self.guard or touches or self.may_do_more)

    def risk(self, risk: Risk, why: str, at: int | None = None) -> None:
        self.concerns.append(Concern(risk, why, at))

    def doubt(self, why: str, at: int | None = None) -> None:
        self.concerns.append(Concern(None, why, at))

    def caught(self, why: str | None) -> None:
        self.guard = self.guard or why

    def unusual(self, does: str) -> None:
        """It would be routine, but for this."""
        self.is_routine, self.does = False, does

    def spellings(self, word: str) -> list[str]:
        return self.guesses.get(word) or [word]
