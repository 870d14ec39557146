"""Asking and reporting, as flows. `runs` and `gating` put a blocking and an async face on these."""

import logging
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from chips.client import answers, asks
from chips.client.answers import Approval, Reply
from chips.client.ci import job_context
from chips.client.connection import EIGHT_HOURS, Connection
from chips.client.endpoint import retrying
from chips.client.errors import Failure, Refused, Unreachable
from chips.client.ids import id_for, new_id
from chips.client.values import Record, cut_between_words, decode, encode

if TYPE_CHECKING:
    from chips.client.flows import Flow

logger = logging.getLogger("chips.client")

_LONGEST_OUTBOX = 10_000
_WITHDRAWING_SECONDS = 5  # Enough for a thousand asks that are cancelled together.


class Waiting(TypedDict, total=False):
    """`on_wait` is called with the ask's id if it has to wait for a person."""

    expires_in: float
    approvers: Sequence[str]
    on_wait: Callable[[str], object]


class Card(Waiting, total=False):
    """What an approval's card shows, and who may answer it."""

    question: str
    effect: str
    details: str
    details_format: Literal["plain", "markdown", "diff", "json", "table"]
    context: Mapping[str, str]
    editable: bool
    input_schema: Mapping[str, Any]
    risk: Sequence[str]
    money_usd: float
    needs_person: bool
    person_only: bool
    quorum: int | None
    not_requester: bool
    cwd: str
    project: str


def require_known(options: Mapping[str, object], known: type) -> None:
    """A misspelt `person_only` must not be dropped."""
    for name, value in options.items():
        if name not in known.__annotations__:
            raise TypeError(f"There is no option {name!r}.")
        if name in ("approvers", "risk") and isinstance(value, str):
            raise TypeError(f"{name} takes a list, such as [{value!r}].")


def in_words(error: BaseException) -> str:
    return cut_between_words(f"{type(error).__name__}: {error}".removesuffix(": "), 2000)


class Asker:
    """A harness in one run, or outside any. Threads and tasks may share one."""

    def __init__(self, chips: Connection, run_id: str | None = None) -> None:
        self.chips = chips
        self.run_id = run_id
        self._place = {"run_id": run_id} if run_id else {"space_id": chips.space_id or None}
        self._outbox: deque[Record] = deque(maxlen=_LONGEST_OUTBOX)
        self._open: set[str] = set()

    def asking(self, kind: str, input: Any, key: str | None, card: Card) -> "Flow[Approval]":
        require_known(card, Card)
        fields: Record = dict(card)
        details, form = fields.pop("details", None), fields.pop("details_format", "plain")
        fields.pop("on_wait", None)
        action = {"kind": kind, "input": input, "money_usd": fields.pop("money_usd", None)}
        request = fields | {
            "type": "approval.request",
            # A copy, so that what was approved is what comes back, whatever the caller does.
            "action": decode(encode(action)),
            "preview": {"format": form, "body": details} if details else None,
            "context": job_context() | dict(card.get("context") or {}) or None,
            "approvers": card.get("approvers") or None,
            "editable": bool(card.get("editable")),
            "expires_in": self._lifetime(card),
        }
        ask = yield from self._putting(request, "approval_id", "apr", key, card)
        return answers.approval_from(ask, request | {"approval_id": ask["approval_id"]})

    def questioning(self, prompt: Record, key: str | None, waiting: Waiting) -> "Flow[Reply]":
        require_known(waiting, Waiting)
        request = {
            "type": "question.ask",
            "questions": [prompt | {"question_id": "question"}],
            "timeout_seconds": self._lifetime(waiting),
            "on_no_answer": "continue",
            "approvers": waiting.get("approvers") or None,
        }
        # One key can never be given the answer to another question.
        key = key and encode([key, prompt]).decode()
        return answers.reply_from(
            (yield from self._putting(request, "ask_id", "qst", key, waiting))
        )

    def looking(self) -> "Flow[Record]":
        """The run as it stands, unless it was stopped."""
        run = yield from self.insisting("GET", f"/runs/{self.run_id}")
        if run.get("state") == "cancelled":
            raise answers.stopped()
        return run

    def insisting(self, method: str, path: str, body: Record | None = None) -> "Flow[Record]":
        deadline = self.chips.deadline()
        return retrying(lambda: self.chips.requesting(method, path, body, deadline), deadline)

    def reporting_outcome(self, approval: Approval, error: BaseException | None) -> "Flow[None]":
        event = {"type": "approval.executed", "approval_id": approval.id, "run_id": None}
        if error is None:
            event |= {"outcome": "executed"}
        else:
            event |= {"outcome": "failed", "detail": in_words(error)}
        return self.reporting(event, is_last=not self.run_id and _can_wait(error))

    def reporting(self, event: Record, is_last: bool = False) -> "Flow[None]":
        """Work is not held up or undone for a report: what Chips misses goes with the next one.

        Only the last waits for Chips to come back.
        """
        self._queue(event)
        if not is_last:
            with suppress(Unreachable):
                yield from self._emptying(self.chips.report_deadline())
            return
        deadline = self.chips.deadline()
        try:
            yield from retrying(lambda: self._emptying(deadline), deadline)
        except Unreachable as failure:
            logger.warning("%d reports were not delivered. %s", len(self._outbox), failure)

    def ending(self, event: Record, error: BaseException | None) -> "Flow[None]":
        """Nothing cancels a thread, so its ask is withdrawn here, or a late yes would still run."""
        for ask_id in self._open.copy():
            self._queue_withdrawal(ask_id)
        return self.reporting(event, is_last=_can_wait(error))

    def _lifetime(self, waiting: Waiting) -> float:
        given = waiting.get("expires_in")
        return self.chips.expires_in(EIGHT_HOURS) if given is None else given

    def _putting(
        self, request: Record, id_field: str, prefix: str, key: str | None, waiting: Waiting
    ) -> "Flow[Record]":
        """The settled ask. If one was withdrawn or its agent died, a replay is the key's next."""
        if key is not None and not (key and isinstance(key, str)):
            raise TypeError(f"A key must be text, and not empty: {key!r}.")
        for number in count():
            seed = key and encode([self.chips.harness_id, key, number])
            ask_id = id_for(prefix, seed) if seed else new_id(prefix)
            event = request | self._place | {id_field: ask_id, "idempotency_key": ask_id}
            ask = yield from self._seeing_through(ask_id, event, waiting)
            was_withdrawn = ask.get("duplicate") and ask.get("decided_by") == "harness"
            if not (key and (was_withdrawn or ask.get("cause") == "abandoned")):
                break
        return ask

    def _seeing_through(self, ask_id: str, event: Record, waiting: Waiting) -> "Flow[Record]":
        ask = None
        self._open.add(ask_id)
        try:
            ask = yield from self._posting(ask_id, event)
            if asks.is_settled(ask):
                return ask
            if on_wait := waiting.get("on_wait"):
                on_wait(ask_id)
            return (yield from asks.waiting_for(self.chips, ask_id, float(self._lifetime(waiting))))
        except GeneratorExit:  # Nothing is left to run the flow.
            raise
        except BaseException as error:
            if ask or isinstance(error, Unreachable) or not isinstance(error, Exception):
                in_flight = not ask and not isinstance(error, Exception)
                yield from self._withdrawing(ask_id, event if in_flight else None)
            raise
        finally:
            self._open.discard(ask_id)

    def _posting(self, ask_id: str, event: Record) -> "Flow[Record]":
        try:
            answer = yield from self.insisting("POST", "/events", event)
        except Refused as refusal:
            if refusal.error.get("run_state") == "cancelled":
                raise answers.stopped() from None
            if refusal.status != 409 or "run_state" in refusal.error:
                raise
            # A replay in another run. Chips takes it as a repeat only if its action is the same.
            if self.run_id:
                yield from self.looking()
            first = yield from self.insisting("GET", asks.path_of(ask_id))
            place = {"run_id": first.get("run_id"), "space_id": None}
            answer = yield from self.insisting("POST", "/events", event | place)
        return asks.checked(self.chips, ask_id, answer)

    def _withdrawing(self, ask_id: str, in_flight: Record | None) -> "Flow[None]":
        deadline = min(time.time() + _WITHDRAWING_SECONDS, self.chips.deadline())
        if in_flight:  # It must land first, or it could open its card after the withdrawal.
            with suppress(Failure):
                yield from self.chips.requesting("POST", "/events", in_flight, deadline)
        self._queue_withdrawal(ask_id)
        with suppress(Unreachable):
            yield from self._emptying(deadline)

    def _queue_withdrawal(self, ask_id: str) -> None:
        self._queue(asks.withdrawal(ask_id, "The asker stopped waiting.") | {"run_id": None})

    def _queue(self, event: Record) -> None:
        # Bad input raises here, and not when another report sends this one.
        report = decode(encode({"run_id": self.run_id, "idempotency_key": new_id("key")} | event))
        self._outbox.append(report)

    def _emptying(self, deadline: float) -> "Flow[None]":
        while True:
            try:
                event = self._outbox.popleft()
            except IndexError:
                return
            try:
                yield from self._delivering(event, deadline)
            except BaseException:
                self._outbox.appendleft(event)
                raise

    def _delivering(self, event: Record, deadline: float) -> "Flow[None]":
        try:
            yield from self.chips.requesting("POST", "/events", event, deadline)
        except Refused as refusal:
            has_ended = "run_state" in refusal.error
            if has_ended and event["type"] == "usage":  # The money was spent all the same.
                late = event | {"run_id": None, "ended_run_id": self.run_id}
                yield from self._delivering(late, deadline)
            elif not (has_ended or event["type"] in ("approval.resolved", "question.answered")):
                logger.warning("%s was not recorded. %s", event["type"], refusal)


def _can_wait(error: BaseException | None) -> bool:
    """Whether work that ended so may wait for Chips: not if it was cancelled or lost Chips."""
    return error is None or (isinstance(error, Exception) and not isinstance(error, Unreachable))
