"""Runs a job on the database, with its foreseen failures in one line."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from chips.client.errors import Failure

T = TypeVar("T")


def run(job: Callable[[], Awaitable[T]]) -> T:
    """Run `job` under Trio. A failure that was foreseen comes out as one line."""
    import trio

    from chips.core.refusals import Refusal
    from chips.store.archive import BadArchive
    from chips.store.bridge import BadDatabase

    try:
        return trio.run(job)
    except BaseException as error:
        cause = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        if isinstance(cause, BadArchive | BadDatabase | Refusal):
            raise Failure(str(cause)) from None
        if isinstance(cause, Failure | OSError | KeyboardInterrupt):
            raise cause from None
        raise
