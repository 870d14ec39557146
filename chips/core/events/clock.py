"""The server's clock."""

from decimal import Decimal

from attrs import frozen

from chips.core.events.base import Event


@frozen(kw_only=True)
class ClockSetBack(Event):
    """The server's clock went back. Every deadline set before this comes that much sooner."""

    type = "clock.set_back"
    seconds: Decimal
