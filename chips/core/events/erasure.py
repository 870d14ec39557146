"""Taking text out of the log, on the record."""

from typing import Annotated, Literal

from attrs import frozen

from chips.core.events.base import Event
from chips.core.fields import UpTo

Days = Annotated[int, UpTo(36_500, zero=False)]
Purpose = Literal["redaction", "retention"]


@frozen(kw_only=True)
class LogErased(Event):
    """Text was taken out of `count` earlier events, of which `seqs` names the first thousand.

    `remains` is a digest of every erased event as it now stands, whichever erasure changed it.
    """

    type = "log.erased"
    purpose: Purpose
    count: int
    seqs: tuple[int, ...]
    remains: str


@frozen(kw_only=True)
class RetentionSet(Event):
    """Inputs, previews and messages are dropped after `days`. With none, they are kept for good."""

    type = "retention.set"
    days: Days | None = None
