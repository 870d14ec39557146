"""What a harness reports about its work, and how a person directs it."""

from typing import Annotated, Any, Literal

from attrs import frozen

from chips.core.actions import Action
from chips.core.events.base import Event, RunEvent
from chips.core.fields import (
    Amount,
    ApprovalId,
    Count,
    Length,
    Name,
    RunId,
    Seconds,
    SpaceId,
    UpTo,
)

SteerMode = Literal["steer", "followup", "interrupt"]
Tokens = Annotated[int, UpTo(10**12)]


@frozen(kw_only=True)
class PlannedStep:
    step_id: str
    title: str


@frozen(kw_only=True)
class Cost:
    usd: Amount
    estimated: bool = False


@frozen(kw_only=True)
class Late(Event):
    """What may come to light once its run has ended and takes no more events.

    It then lands in the run's space, and names the run as `ended_run_id` in place of `run_id`.
    """

    ended_run_id: RunId | None = None

    @property
    def about_run(self) -> str | None:
        return self.run_id or self.ended_run_id


@frozen(kw_only=True)
class RunStarted(RunEvent):
    """Begins a run in a space. `lease_seconds` is as in `run.alive`."""

    type = "run.started"
    reports = ("run_id",)
    space_id: SpaceId
    goal: str
    plan: tuple[PlannedStep, ...] | None = None
    session_ref: str | None = None
    goal_from: Any = None
    repository: str | None = None
    branch: str | None = None
    lease_seconds: Seconds | None = None


@frozen(kw_only=True)
class RunAlive(RunEvent):
    """Promises another such event within `lease_seconds`. Without one, Chips fails the run."""

    type = "run.alive"
    lease_seconds: Seconds


@frozen(kw_only=True)
class RunStatus(RunEvent):
    """What the run is doing now."""

    type = "run.status"
    phase: str
    verb_phrase: str
    progress: Amount | None = None
    estimate_seconds: Amount | None = None
    pausable: bool | None = None


@frozen(kw_only=True)
class RunPlan(RunEvent):
    """Replaces the run's plan."""

    type = "run.plan"
    plan: tuple[PlannedStep, ...]
    reason: str | None = None


@frozen(kw_only=True)
class RunCompleted(RunEvent):
    """Ends the run as `done`. `cost` states its total."""

    type = "run.completed"
    summary: str
    changed: Any = None
    follow_ups: Any = None
    cost: Cost | None = None


@frozen(kw_only=True)
class RunFailed(RunEvent):
    """Ends the run as `failed`. `cost` states its total. `agent_gone` closes its open asks too."""

    type = "run.failed"
    error: str
    left_undone: Any = None
    retryable: bool | None = None
    agent_gone: bool | None = None
    cost: Cost | None = None


@frozen(kw_only=True)
class StepLog(RunEvent):
    """A step of the run started or ended."""

    type = "step.log"
    step_id: str
    status: Literal["started", "done", "failed"]
    title: str | None = None
    tool: str | None = None
    kind: str | None = None
    summary: str | None = None
    duration_ms: Amount | None = None
    error: str | None = None


@frozen(kw_only=True)
class StepUnapproved(Late):
    """A call ran without a yes. `action` is what ran, and `approval_id` what was asked.

    It was `unasked`, or ran although `refused` or still `unanswered`, or was `changed` after a yes.
    """

    type = "step.unapproved"
    step_id: str
    why: Literal["unasked", "unanswered", "refused", "changed"]
    title: str
    action: Action
    tool: str | None = None
    approval_id: ApprovalId | None = None


@frozen(kw_only=True)
class RunPause(RunEvent):
    """Until the run resumes, policy allows nothing on the spot."""

    type = "run.pause"
    reason: str | None = None


@frozen(kw_only=True)
class RunResume(RunEvent):
    """Resumes a paused run and judges its open asks again."""

    type = "run.resume"
    reason: str | None = None


@frozen(kw_only=True)
class RunCancel(RunEvent):
    """Ends the run as `cancelled` and denies its open asks."""

    type = "run.cancel"
    reason: str | None = None


@frozen(kw_only=True)
class StopLifted(Late):
    """The agent whose run was stopped may work again, in a new run."""

    type = "stop.lifted"
    ended_run_id: RunId


@frozen(kw_only=True)
class RunSteer(RunEvent):
    """An instruction for the agent, which its harness picks up at the next ask."""

    type = "run.steer"
    text: Annotated[str, Length(20_000)]
    mode: SteerMode = "steer"


@frozen(kw_only=True)
class SteerDelivered(Late):
    """The agent was given these steers, named by their `seq`."""

    type = "steer.delivered"
    steers: tuple[Count, ...]


@frozen(kw_only=True)
class Usage(Late):
    """Tokens used. Scope `step` adds to the run's total and `run` states it.

    `input_tokens` includes the cached ones, and `cache_write_tokens` those cached for an hour.
    With no `cost`, Chips prices it on arrival.
    """

    type = "usage"
    reports = ("cost",)
    scope: Literal["step", "run"]
    model: Name
    input_tokens: Tokens | None = None
    cache_read_tokens: Tokens = 0
    cache_write_tokens: Tokens = 0
    cache_write_1h_tokens: Tokens | None = None
    output_tokens: Tokens = 0
    cost: Cost | None = None

    @property
    def cached_tokens(self) -> int:
        return self.cache_read_tokens + self.cache_write_tokens

    @property
    def all_input_tokens(self) -> int:
        return self.cached_tokens if self.input_tokens is None else self.input_tokens

    @property
    def miscounted(self) -> str | None:
        """The count that is smaller than its own parts, if one is."""
        if (self.cache_write_1h_tokens or 0) > self.cache_write_tokens:
            return "cache_write_tokens"
        return "input_tokens" if self.cached_tokens > self.all_input_tokens else None


@frozen(kw_only=True)
class ContextUsage(Event):
    """How full the model's context is."""

    type = "context.usage"
    used_tokens: Count
    limit_tokens: Count
    model: str
    compacted: bool | None = None


@frozen(kw_only=True)
class Checkpoint(Event):
    """A point that the work could resume from."""

    type = "checkpoint"
    label: str
    next: Any = None
    compacted: bool | None = None


@frozen(kw_only=True)
class ArtifactCreate(Event):
    """Something that the agent made."""

    type = "artifact.create"
    artifact_id: str
    kind: str
    title: str
    body: str | None = None
    language: str | None = None


@frozen(kw_only=True)
class Handoff(Event):
    """The agent passes its work to someone else."""

    type = "handoff"
    to: str
    context_summary: str
    open_items: Any = None
    reason: str | None = None


@frozen(kw_only=True)
class SessionEvent(Event):
    session_ref: str
    title: str | None = None


@frozen(kw_only=True)
class SessionStarted(SessionEvent):
    """A conversation in the harness began."""

    type = "session.started"


@frozen(kw_only=True)
class SessionEnded(SessionEvent):
    """A conversation in the harness ended."""

    type = "session.ended"


@frozen(kw_only=True)
class SessionRenamed(SessionEvent):
    """A conversation in the harness has a new title."""

    type = "session.renamed"


@frozen(kw_only=True)
class MessagePost(Event):
    """A message in a space or a run."""

    type = "message.post"
    text: str
    reply_to: str | None = None
