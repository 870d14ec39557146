"""Runs."""

from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from attrs import frozen

from chips.core.events.runs import PlannedStep, SteerMode
from chips.core.records.base import Work

RunState = Literal["running", "waiting", "paused", "done", "failed", "cancelled"]
ENDED = ("done", "failed", "cancelled")


@frozen(kw_only=True)
class Steer:
    seq: int
    text: str
    mode: SteerMode
    by: str


@frozen(kw_only=True)
class Run(Work):
    stored_as = "run"
    id_field = "run_id"
    run_id: str
    state: RunState = "running"
    goal: str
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
    cost_usd: Decimal | None = None
    unpriced: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    open_asks: tuple[str, ...] = ()
    steers: tuple[Steer, ...] = ()

    def listed_by(self) -> dict[str, Any]:
        return super().listed_by() | {"state": self.state}

    def searched_by(self) -> list[str | None]:
        return [*super().searched_by(), self.goal, self.branch, self.summary, self.error]
