"""What was worked out about an event before its admission."""

from collections.abc import Mapping
from decimal import Decimal

from attrs import field, frozen

from chips.core.policy import Reading


@frozen
class Prepared:
    """Slow work on an event, done before it joins the appender's queue.

    `reading` is of the action that the event brings; `as_asked`, of open approvals, by their ids.
    """

    reading: Reading | None = None
    as_asked: Mapping[str, Reading] = field(factory=dict)
    built_in_cost: Decimal | None = None
