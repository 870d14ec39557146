"""The live inbox, without its terminal: what is on screen, and what a key may do to it.

A key decides only the card that was drawn. That card never gives way to a newer ask, one that
closes lingers to say so, and a card that has just appeared takes no decision until the keyboard
has been still for a moment. A yes also needs the card's last line to have been on screen.
"""

from collections.abc import Callable, Collection

from attrs import define, evolve, field

from chips.cli.device import Record
from chips.cli.terminal.cards import Line, ask_id, card
from chips.cli.terminal.output import counted, seconds_until, span
from chips.core.text import one_line

SETTLE_SECONDS = 0.75  # Longer than a held key's delay before it repeats.
LINGER_SECONDS = 3

_FRAME_ROWS = 4
_APPROVAL_KEYS = {"a": "approve", "r": "approve for run", "d": "deny", "m": "deny, say why"}


@define
class Desk:
    fetch: Callable[[str], Record]
    clock: Callable[[], float]
    status: str = ""
    trouble: str = ""
    ask: Record | None = None  # Whole, never a list's abridged record.
    _waiting: list[str] = field(factory=list)
    _answered: set[str] = field(factory=set)
    _rows: list[str] = field(factory=list)
    _width: int = 0
    _page: int = 1
    _top: int = 0
    _seen_the_end: bool = False
    _settles_at: float | None = None  # None until the card is drawn.
    _leaves_at: float | None = None

    def update(self, waiting: list[str]) -> None:
        """Take the ids of the asks that are open now, oldest first."""
        self._answered &= set(waiting)
        self._waiting = [each for each in waiting if each not in self._answered]

    def advance(self) -> None:
        """Bring the card up to date."""
        if self.ask and self._leaves_at is None and ask_id(self.ask) not in self._waiting:
            self._leaves_at = self.clock() + LINGER_SECONDS
            self.status = "It is no longer yours to answer."
            if (closed := self.fetch(ask_id(self.ask)))["state"] != "pending":
                self.status = closed["ending"]["words"]
        if self._leaves_at is not None and self.clock() >= self._leaves_at:
            self._show(None)
        if self.ask is None and self._waiting:
            self._show(self._waiting[0])

    def redraw(self, changed: Collection[str]) -> None:
        """A card whose ask was edited or agreed to counts as a new one, to be read again."""
        if self.ask and self._leaves_at is None and ask_id(self.ask) in changed:
            self._show(ask_id(self.ask))
            self.status = "This ask has changed."

    def done(self, status: str) -> None:
        """The card on screen was answered here."""
        assert self.ask
        self._answered.add(ask_id(self.ask))
        self.update([*self._waiting, *self._answered])
        self._show(None)
        self.status = status

    def press(self, keys: list[str]) -> str | None:
        """Take the keys that arrived together. Give back the one that decides, if one may."""
        if self.ask is None:
            return None
        for key in keys:
            if self._move(key):
                continue
            settled = self._settles_at is not None and self.clock() >= self._settles_at
            # Several keys at once are a paste, and a stray one is typing meant for elsewhere.
            self._settles_at = self.clock() + SETTLE_SECONDS
            if key not in self._choices() or len(keys) > 1:
                continue
            if not settled:
                self.status = "Too soon to be sure that you meant this card. Press it again."
            elif key not in ("d", "m", "enter") and not self._seen_the_end:
                self.status = "There is more below. Read it first: space scrolls."
            else:
                return key
        return None

    def draw(self, width: int, height: int) -> list[str]:
        """Exactly `height` rows, or a plea for more room."""
        self._page = height - _FRAME_ROWS
        if self._page < 3 or width < 40:
            self._settles_at = None
            return ["Too small."]
        if self.ask and width != self._width:
            self._rows = [row for line in card(self.ask) for row in line.rows(width)]
            self._width, self._top = width, 0
        self._top = max(0, min(self._top, len(self._rows) - self._page))
        below = max(0, len(self._rows) - self._top - self._page)
        self._seen_the_end |= self.ask is not None and not below
        if self._settles_at is None:
            self._settles_at = self.clock() + SETTLE_SECONDS
        body = self._rows[self._top : self._top + self._page]
        hidden = [
            f"↑ {counted(self._top, 'line')} above" if self._top else "",
            f"↓ {counted(below, 'more line')} below (space scrolls)" if below else "",
        ]
        frame = (
            Line(self._title(), "cyan", bold=True),
            Line("  ".join(filter(None, hidden)), "yellow", bold=True),
            Line(self.trouble, "red") if self.trouble else Line(self.status),
            Line(self._help(), dim=True),
        )
        title, *foot = (_one_row(line, width) for line in frame)
        return [title, *body, *[""] * (self._page - len(body)), *foot]

    def _show(self, identifier: str | None) -> None:
        self.ask = self.fetch(identifier) if identifier else None
        self._rows, self._width, self._seen_the_end = [], 0, False
        self._settles_at = self._leaves_at = None

    def _move(self, key: str) -> bool:
        page, far = self._page - 1, len(self._rows)
        scrolls = {"j": 1, "down": 1, "k": -1, "up": -1, " ": page, "pgdn": page, "pgup": -page}
        scrolls |= {"end": far, "home": -far}
        turns = {"tab": 1, "right": 1, "left": -1}
        if key in scrolls:
            self._top += scrolls[key]
        elif key in turns and self._waiting:
            self._show(self._waiting[(self._place() + turns[key]) % len(self._waiting)])
        else:
            return False
        self.status = ""
        return True

    def _place(self) -> int:
        shown = ask_id(self.ask) if self.ask else None
        return self._waiting.index(shown) if shown in self._waiting else -1

    def _choices(self) -> dict[str, str]:
        if self.ask is None or self._leaves_at is not None:
            return {}
        if "approval_id" in self.ask:
            for_run = "session" in self.ask["spans"]
            return {key: words for key, words in _APPROVAL_KEYS.items() if key != "r" or for_run}
        first, *others = self.ask["questions"]
        options = () if others or first.get("multi_select") else first.get("options") or ()
        return {str(number): "" for number in range(1, min(len(options), 9) + 1)} | {
            "enter": "answer"
        }

    def _title(self) -> str:
        if self.ask is None:
            return "Chips · Nothing is waiting. New asks appear here."
        if self._leaves_at is not None:
            return "Chips · This ask has closed"
        left = span(seconds_until(self.ask["expires_at"]))
        return f"Chips · {self._place() + 1} of {len(self._waiting)} waiting · {left} left"

    def _help(self) -> str:
        choices = self._choices()
        numbers = ["number choose"] * ("1" in choices)
        named = [f"{key} {meaning}" for key, meaning in choices.items() if meaning]
        return " · ".join([*numbers, *named, *["→ next"] * (len(self._waiting) > 1), "q quit"])


def _one_row(line: Line, width: int) -> str:
    return next(evolve(line, text=one_line(line.text, width - 2)).rows(width))
