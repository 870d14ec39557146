"""Changes to where and when a person is notified. A route's address is a secret, and not here."""

from decimal import Decimal

from attrs import frozen

from chips.core.events.workspace import PersonEvent


@frozen(kw_only=True)
class PushRouteSet(PersonEvent):
    """A notification route to `host` is being added or changed. This is logged first."""

    type = "push.route_set"
    route_id: str
    kind: str
    label: str
    host: str


@frozen(kw_only=True)
class PushRouteRemoved(PersonEvent):
    """A notification route is being removed."""

    type = "push.route_removed"
    route_id: str
    label: str


@frozen(kw_only=True)
class PushSettingsChanged(PersonEvent):
    """A run that took this long is news when it finishes. Without the field, none is."""

    type = "push.settings_changed"
    finish_after_seconds: Decimal | None = None
