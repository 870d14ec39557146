"""What every event has."""

from typing import ClassVar

from attrs import frozen

from chips.core.fields import Name, RunId, SpaceId


@frozen(kw_only=True)
class Event:
    type: ClassVar[str]
    # The fields that the answer to posting this event repeats.
    reports: ClassVar[tuple[str, ...]] = ()

    idempotency_key: Name | None = None
    run_id: RunId | None = None
    space_id: SpaceId | None = None


@frozen(kw_only=True)
class RunEvent(Event):
    """An event that means nothing outside a run."""

    run_id: RunId
