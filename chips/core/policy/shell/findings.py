"""Everything found out about one simple command, gathered as its words are looked at."""

from attrs import define, field

from chips.core.actions import Risk
from chips.core.policy.steps import UNSHOWN, Concern
from chips.core.policy.words import UNKNOWN

TOP_LEVEL = "<the project>"  # as what a command prints


@define
class Findings:
    is_read: bool = False
    does: str = UNSHOWN
    counts_blindly: bool = False  # its arithmetic uses a variable that may be set elsewhere
    concerns: list[Concern] = field(factory=list)
    guard: str | None = None
    # How many words, counted from the program, a standing answer keeps. None keeps them all.
    stem: int | None = None

    listed: list[str] = field(factory=list)  # paths whose names, sizes or sums it shows
    shown: list[str] = field(factory=list)  # paths whose contents it shows
    searched: list[str] = field(factory=list)  # folders that it descends into
    handled: list[str] = field(factory=list)  # words that may be paths, used in some unknown way
    copies: bool = False  # it takes whole folders among the `handled`
    guesses: dict[str, list[str]] = field(factory=dict)  # what its unknown words may be

    scripts: list[str] = field(factory=list)  # shell text that it runs
    commands: list[list[str]] = field(factory=list)  # commands that it runs
    code: list[str] = field(factory=list)  # programs in other languages
    input_text: list[str] = field(factory=list)  # here-documents, and what is piped to it
    suspects: list[str] = field(factory=list)  # words that it might run
    runs_input: bool = False  # it is a shell that takes its script from its input
    runs_file: str | None = None
    assigned: list[tuple[str, str]] = field(factory=list)
    moves_to: str | None = None

    prints: str = UNKNOWN  # a word that stands for each line of its output

    @property
    def is_noteworthy(self) -> bool:
        return bool(
            self.concerns or self.guard or self.shown or self.handled or self.counts_blindly
        )

    def risk(self, risk: Risk, why: str, at: int | None = None) -> None:
        self.concerns.append(Concern(risk, why, at))

    def doubt(self, why: str, at: int | None = None) -> None:
        self.concerns.append(Concern(None, why, at))

    def caught(self, why: str | None) -> None:
        self.guard = self.guard or why
