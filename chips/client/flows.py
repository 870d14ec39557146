"""Logic that is written once, for blocking code, asyncio and Trio.

A *flow* is a generator that never blocks: it yields what it must wait for, and returns its result.
One flow calls another with `yield from`. `block` runs a flow in this thread, and `loops.drive` on
an event loop. Both throw an interruption or a cancellation into the flow, which may then go on
yielding in order to clean up. Functions that return flows have names that end in -ing.
"""

import select

TYPE_CHECKING = False  # Importing typing would cost each tool call several milliseconds.
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any, TypeAlias, TypeVar

    T = TypeVar("T")
    Need: TypeAlias = "Wait | Callable[[], object]"
    # A function that is yielded may block, so a loop runs it in a thread. Its result is sent back.
    Flow: TypeAlias = Generator[Need, Any, T]


class Wait:
    """For `seconds`, or until the socket `fd` is ready. The flow is sent whether it is."""

    def __init__(self, seconds: float, fd: int | None = None, writing: bool = False) -> None:
        self.seconds = max(seconds, 0)
        self.fd = fd
        self.writing = writing


def block(flow: "Flow[T]") -> "T":
    try:
        need = next(flow)
        while True:
            try:
                result = _wait(need) if isinstance(need, Wait) else need()
            except BaseException as error:
                need = flow.throw(error)
            else:
                need = flow.send(result)
    except StopIteration as end:
        value: T = end.value
        return value


def _wait(wait: Wait) -> bool:
    poll = select.poll()
    if wait.fd is not None:
        poll.register(wait.fd, select.POLLOUT if wait.writing else select.POLLIN)
    return bool(poll.poll(wait.seconds * 1000))
