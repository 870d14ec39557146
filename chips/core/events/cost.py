"""The workspace's own prices."""

from attrs import frozen

from chips.core.events.base import Event
from chips.core.fields import Amount, Name


@frozen(kw_only=True)
class PriceSet(Event):
    """The workspace's own price for a model, in USD per million tokens."""

    type = "price.set"
    model: Name
    input: Amount
    output: Amount
    cache_read: Amount | None = None
    cache_write: Amount | None = None
    cache_write_1h: Amount | None = None


@frozen(kw_only=True)
class PriceRemoved(Event):
    """A model goes back to its built-in price, if it has one."""

    type = "price.removed"
    model: Name
