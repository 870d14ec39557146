"""When a person wants to be notified."""

from decimal import Decimal

from attrs import frozen

from chips.core.records.base import Record


@frozen(kw_only=True)
class PushSettings(Record):
    stored_as = "push_settings"
    id: str  # The person's.
    # Whoever gave a short task is still at the desk when it ends.
    finish_after_seconds: Decimal | None = Decimal(120)
