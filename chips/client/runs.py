"""A run as a context manager: `Run` blocks, and `AsyncRun` is for asyncio and Trio."""

import os
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack

from chips.client.answers import Approval, Reply
from chips.client.asker import Asker, Card, Waiting, in_words, require_known
from chips.client.connection import LEASE_SECONDS, VARIABLES, Connection
from chips.client.errors import Failure
from chips.client.flows import block
from chips.client.ids import new_id
from chips.client.leases import leases
from chips.client.loops import drive
from chips.client.values import Record

if TYPE_CHECKING:
    from chips.client.flows import Flow

_current: ContextVar[Asker | None] = ContextVar("chips_run", default=None)


class Question(Waiting, total=False):
    several: bool
    free_text: bool


class Usage(TypedDict, total=False):
    """`input_tokens` includes the cached ones. With no `usd`, Chips prices the tokens."""

    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    usd: float


def current_asker() -> Asker:
    """The run that the caller is in, else the harness outside any run."""
    return _current.get() or _outside_runs()


def _outside_runs() -> Asker:
    return _asker_for(*map(os.environ.get, (*VARIABLES.values(), "CHIPS_PATIENCE")))


@lru_cache(maxsize=1)  # While the variables stay the same, so do the open connections.
def _asker_for(*_: str | None) -> Asker:
    if chips := Connection.from_environment():
        return Asker(chips)
    raise Failure(
        "CHIPS_URL, CHIPS_HARNESS_ID and CHIPS_HARNESS_TOKEN are not set, so Chips cannot be asked."
        " `chips connect custom --name NAME` prints them."
    )


class BaseRun:
    """`summary` may be set, and is what the run ends with unless an exception ends it."""

    def __init__(
        self, goal: str, *, branch: str | None = None, connection: Connection | None = None
    ) -> None:
        self.id = new_id("run")
        self.summary = "Done."
        self.asker = Asker(connection or _outside_runs().chips, self.id)
        self._start = {"type": "run.started", "goal": goal, "branch": branch}
        self._heard: set[int] = set()

    def _starting(self) -> "Flow[None]":
        chips = self.asker.chips
        if not (space_id := chips.space_id):
            harness = yield from self.asker.insisting("GET", f"/harnesses/{chips.harness_id}")
            space_id = harness.get("home_space_id", "")
        place = {"run_id": self.id, "space_id": space_id, "idempotency_key": self.id}
        lease = {"lease_seconds": LEASE_SECONDS}
        yield from self.asker.insisting("POST", "/events", self._start | place | lease)
        leases.hold(self.id, chips)
        self._outer = _current.get()
        _current.set(self.asker)

    def _ending(self, error: BaseException | None) -> "Flow[None]":
        _current.set(self._outer)
        leases.release(self.id)
        if error is None or (isinstance(error, SystemExit) and not error.code):
            event = {"type": "run.completed", "summary": self.summary}
        else:
            event = {"type": "run.failed", "error": in_words(error)}
        return self.asker.ending(event, error)

    def _questioning(
        self, prompt: str, options: Sequence[str], key: str | None, settings: Question
    ) -> "Flow[Reply]":
        if isinstance(options, str):
            raise TypeError(f"options takes a list, such as [{options!r}].")
        question = {
            "prompt": prompt,
            "options": [{"value": option} for option in options],
            "multi_select": settings.pop("several", False),
            "allow_free_text": settings.pop("free_text", not options),
        }
        return self.asker.questioning(question, key, settings)

    def _counting(self, model: str, usage: Usage) -> "Flow[None]":
        require_known(usage, Usage)
        usd = usage.pop("usd", None)
        event = {"type": "usage", "scope": "step", "model": model, **usage}
        return self.asker.reporting(event | {"cost": None if usd is None else {"usd": usd}})

    def _hearing(self) -> "Flow[list[str]]":
        run = yield from self.asker.looking()
        new = {
            each["seq"]: each["text"] for each in run["steers"] if each["seq"] not in self._heard
        }
        self._heard |= new.keys()
        if new:
            yield from self.asker.reporting({"type": "steer.delivered", "steers": list(new)})
        return list(new.values())


class _Step:
    def __init__(self, asker: Asker, title: str) -> None:
        self._asker = asker
        self._event: Record = {"type": "step.log", "step_id": new_id("stp"), "title": title}
        self._began = time.monotonic()

    def starting(self) -> "Flow[None]":
        return self._asker.reporting(self._event | {"status": "started"})

    def ending(self, error: BaseException | None) -> "Flow[None]":
        took = {"duration_ms": round(1000 * (time.monotonic() - self._began))}
        how = (
            {"status": "done"} if error is None else {"status": "failed", "error": in_words(error)}
        )
        return self._asker.reporting(self._event | took | how)


class Run(BaseRun):
    """One piece of work, from `with` to its end. A gated function that it calls asks in it."""

    def __enter__(self) -> Self:
        block(self._starting())
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        block(self._ending(error))

    def ask(
        self, kind: str, input: Any = None, *, key: str | None = None, **card: Unpack[Card]
    ) -> Approval:
        """Return only on a yes. Anything else raises a `Failure`."""
        return block(self.asker.asking(kind, input, key, card))

    def report(self, approval: Approval, error: BaseException | None = None) -> None:
        """Say that what was approved was done, or failed with `error`."""
        block(self.asker.reporting_outcome(approval, error))

    def question(
        self,
        prompt: str,
        options: Sequence[str] = (),
        *,
        key: str | None = None,
        **settings: Unpack[Question],
    ) -> Reply:
        """Return only a person's answer. Anything else raises a `Failure`."""
        return block(self._questioning(prompt, options, key, settings))

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        """Show the block on the run's timeline."""
        step = _Step(self.asker, title)
        block(step.starting())
        try:
            yield
        except BaseException as error:
            block(step.ending(error))
            raise
        block(step.ending(None))

    def usage(self, model: str, **usage: Unpack[Usage]) -> None:
        """Add a model call to what the run has cost."""
        block(self._counting(model, usage))

    def steers(self) -> list[str]:
        """The instructions that people have sent since the last call. Raises `Stopped`."""
        return block(self._hearing())


class AsyncRun(BaseRun):
    """`Run`, for `async with`. Cancelling an ask withdraws its card."""

    async def __aenter__(self) -> Self:
        await drive(self._starting())
        return self

    async def __aexit__(self, _: object, error: BaseException | None, __: object) -> None:
        await drive(self._ending(error), shielded=True)

    async def ask(
        self, kind: str, input: Any = None, *, key: str | None = None, **card: Unpack[Card]
    ) -> Approval:
        return await drive(self.asker.asking(kind, input, key, card))

    async def report(self, approval: Approval, error: BaseException | None = None) -> None:
        await drive(self.asker.reporting_outcome(approval, error), shielded=True)

    async def question(
        self,
        prompt: str,
        options: Sequence[str] = (),
        *,
        key: str | None = None,
        **settings: Unpack[Question],
    ) -> Reply:
        return await drive(self._questioning(prompt, options, key, settings))

    @asynccontextmanager
    async def step(self, title: str) -> AsyncIterator[None]:
        step = _Step(self.asker, title)
        try:
            await drive(step.starting())
            yield
        except BaseException as error:
            await drive(step.ending(error), shielded=True)
            raise
        await drive(step.ending(None), shielded=True)

    async def usage(self, model: str, **usage: Unpack[Usage]) -> None:
        await drive(self._counting(model, usage))

    async def steers(self) -> list[str]:
        return await drive(self._hearing())
