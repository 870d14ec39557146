"""Runs, and every way in which one changes state."""

from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from attrs import frozen

from chips.core.events.runs import PlannedStep, SteerMode
from chips.core.records.base import Work

RunState = Literal["running", "waiting", "paused", "done", "failed", "cancelled"]

# Besides events, two things move a run: it comes to have open asks, and it has none left.
ASKING, ANSWERED = "asking", "answered"
_ENDINGS: dict[str, RunState] = {
    "run.completed": "done",
    "run.failed": "failed",
    "run.cancel": "cancelled",
}
# From each state, where each thing leads. A person's event that is not listed is refused.
TRANSITIONS: dict[RunState, dict[str, RunState]] = {
    "running": {ASKING: "waiting", "run.pause": "paused", **_ENDINGS},
    "waiting": {ANSWERED: "running", "run.pause": "paused", **_ENDINGS},
    "paused": {"run.resume": "running", **_ENDINGS},
    "done": {},
    "failed": {},
    "cancelled": {},
}
ENDED = tuple(state for state, ways_out in TRANSITIONS.items() if not ways_out)


@frozen(kw_only=True)
class Steer:
    seq: int
    text: str
    mode: SteerMode
    by: str
    delivered_at: datetime | None = None


@frozen(kw_only=True)
class Run(Work):
    stored_as = "run"
    id_field = "run_id"
    run_id: str
    state: RunState = "running"
    goal: str
    repository: str | None = None
    branch: str | None = None
    session_ref: str | None = None
    plan: tuple[PlannedStep, ...] | None = None
    phase: str | None = None
    verb_phrase: str | None = None
    progress: Decimal | None = None
    started_at: datetime
    ended_at: datetime | None = None
    summary: str | None = None
    error: str | None = None
    lease_ends_at: datetime | None = None
    agent_gone: bool = False
    stop_lifted: bool = False
    unapproved: int = 0
    cost_usd: Decimal | None = None
    unpriced: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    open_asks: tuple[str, ...] = ()
    steers: tuple[Steer, ...] = ()

    def listed_by(self) -> dict[str, Any]:
        return super().listed_by() | {"state": self.state, "due": self.lease_ends_at}

    def searched_by(self) -> list[str | None]:
        own = self.goal, self.repository, self.branch, self.summary, self.error
        return [*super().searched_by(), *own]
