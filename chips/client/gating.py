"""`gate`: a function that runs only after a yes."""

import inspect
import threading
from collections.abc import Callable, Collection
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, cast, overload

from chips.client.answers import Approval
from chips.client.arguments import Arguments
from chips.client.asker import Asker, Card, require_known
from chips.client.errors import AlreadyRan, Failure, Stopped
from chips.client.flows import block
from chips.client.loops import drive
from chips.client.runs import BaseRun, current_asker

if TYPE_CHECKING:
    from chips.client.flows import Flow

F = TypeVar("F", bound=Callable[..., Any])

_MOST_CLAIMS = 10_000


class Gating(Card, total=False):
    kind: str
    key: Callable[..., str]
    hide: Collection[str]
    otherwise: Callable[[Failure], object]
    run: BaseRun


@overload
def gate(function: F, /, **options: Unpack[Gating]) -> F: ...
@overload
def gate(**options: Unpack[Gating]) -> Callable[[F], F]: ...
def gate(function: Any = None, /, **options: Unpack[Gating]) -> Any:
    """Ask before each call, run it with the arguments that were approved, and report the outcome.

    Without a yes the call raises a `Failure`, or returns what `otherwise` makes of it. `key` is
    given the call's arguments by name. The parameters in `hide` are neither shown nor edited.
    """
    require_known(options, Gating)
    if function is None:
        return partial(gate, **options)
    gated = _Gated(function, options)

    @wraps(function)
    def blocking(*args: Any, **kwargs: Any) -> Any:
        try:
            asker, approval, bound = block(gated.clearing(args, kwargs))
        except Failure as failure:
            return gated.instead(failure)
        try:
            result = function(*bound.args, **bound.kwargs)
        except BaseException as error:
            block(_failing(asker, approval, error))
            raise
        block(asker.reporting_outcome(approval, None))
        return result

    @wraps(function)
    async def awaiting(*args: Any, **kwargs: Any) -> Any:
        try:
            asker, approval, bound = await drive(gated.clearing(args, kwargs))
        except Failure as failure:
            return gated.instead(failure)
        try:
            result = await function(*bound.args, **bound.kwargs)
        except BaseException as error:
            await drive(_failing(asker, approval, error), shielded=True)
            raise
        await drive(asker.reporting_outcome(approval, None), shielded=True)
        return result

    return awaiting if gated.is_async else blocking


class _Claims:
    """The latest keyed yeses that this process has used. Chips hears of one only when it ends."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._taken: dict[str, None] = {}

    def take(self, approval_id: str) -> bool:
        with self._lock:
            if approval_id in self._taken:
                return False
            if len(self._taken) == _MOST_CLAIMS:
                del self._taken[next(iter(self._taken))]
            self._taken[approval_id] = None
            return True

    def give_back(self, approval_id: str) -> None:
        with self._lock:
            self._taken.pop(approval_id, None)


_claims = _Claims()


def _failing(asker: Asker, approval: Approval, error: BaseException) -> "Flow[None]":
    """A call that failed may be tried again, once its report cannot overtake the next one's."""
    try:
        yield from asker.reporting_outcome(approval, error)
    finally:
        _claims.give_back(approval.id)


class _Gated:
    def __init__(self, function: Callable[..., object], options: Gating) -> None:
        if not callable(function):
            raise TypeError("gate takes a function. Give a kind as gate(kind=...).")
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("A generator works after its call returns, so it cannot be gated.")
        self._function = function
        self._signature = inspect.signature(function)
        self._options = options
        self.is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
        if unknown := set(options.get("hide", ())) - self._signature.parameters.keys():
            raise TypeError(f"hide takes a list of parameters, and {min(unknown)!r} is not one.")
        name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
        # The last part keeps a function that is called "search" from passing for a read.
        self._kind = options.get("kind") or f"tool.{name}.call"
        self._card = {name: each for name, each in options.items() if name in Card.__annotations__}

    def clearing(
        self, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> "Flow[tuple[Asker, Approval, inspect.BoundArguments]]":
        options, bound = self._options, self._signature.bind(*args, **kwargs)
        arguments = Arguments(self._function, bound, options.get("hide", ()))
        asker = options["run"].asker if "run" in options else current_asker()
        key = options["key"](**bound.arguments) or "" if "key" in options else None
        card = cast(Card, {"editable": True, "input_schema": arguments.schema} | self._card)
        approval = yield from asker.asking(self._kind, arguments.shown, key, card)
        if approval.outcome == "executed" or (key and not _claims.take(approval.id)):
            raise AlreadyRan("This call has already run or is running, so it did not run again.")
        try:
            arguments.take(approval)
        except Failure as failure:
            _claims.give_back(approval.id)
            skipped = {"approval_id": approval.id, "outcome": "skipped", "detail": failure.message}
            yield from asker.reporting({"type": "approval.executed", "run_id": None} | skipped)
            raise
        return asker, approval, bound

    def instead(self, failure: Failure) -> object:
        """A Stop is always raised, because it is meant for the agent and not just this call."""
        if "otherwise" not in self._options or isinstance(failure, Stopped):
            raise failure
        return self._options["otherwise"](failure)
