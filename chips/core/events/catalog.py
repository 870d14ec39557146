"""Every event type, and who may send it."""

from typing import Any

from chips.core.events import asks, runs, workspace
from chips.core.events.base import Event
from chips.core.refusals import Forbidden, InvalidEvent
from chips.core.text import one_line

HARNESS = frozenset({"harness"})
PERSON = frozenset({"person"})
EITHER = HARNESS | PERSON
CHIPS = frozenset[str]()

SENDERS: dict[type[Event], frozenset[str]] = {
    runs.RunStarted: HARNESS,
    runs.RunStatus: HARNESS,
    runs.RunPlan: HARNESS,
    runs.RunCompleted: HARNESS,
    runs.RunFailed: HARNESS,
    runs.StepLog: HARNESS,
    runs.Usage: HARNESS,
    runs.ContextUsage: HARNESS,
    runs.Checkpoint: HARNESS,
    runs.ArtifactCreate: HARNESS,
    runs.Handoff: HARNESS,
    runs.SessionStarted: HARNESS,
    runs.SessionEnded: HARNESS,
    runs.SessionRenamed: HARNESS,
    asks.ApprovalRequest: HARNESS,
    asks.ApprovalExecuted: HARNESS,
    asks.QuestionAsk: HARNESS,
    runs.MessagePost: EITHER,
    asks.ApprovalResolved: EITHER,
    asks.QuestionAnswered: EITHER,
    asks.ApprovalRouted: PERSON,
    runs.RunPause: PERSON,
    runs.RunResume: PERSON,
    runs.RunCancel: PERSON,
    runs.RunSteer: PERSON,
    workspace.PolicyUpdated: PERSON,
    workspace.PolicyCleared: PERSON,
    workspace.StandingStopped: PERSON,
    workspace.BudgetCleared: PERSON,
    workspace.SpaceCreated: PERSON,
    workspace.MembershipAdded: PERSON,
    workspace.MembershipRemoved: PERSON,
    workspace.PresenceUpdated: PERSON,
    asks.ApprovalJudged: CHIPS,
    workspace.BudgetWarning: CHIPS,
    workspace.HarnessRegistered: CHIPS,
    workspace.HarnessRemoved: CHIPS,
    workspace.TokenIssued: CHIPS,
    workspace.TokenRevoked: CHIPS,
    workspace.PersonAdded: CHIPS,
    workspace.RoleChanged: CHIPS,
    workspace.PersonRemoved: CHIPS,
    workspace.CodeIssued: CHIPS,
    workspace.DevicePaired: CHIPS,
    workspace.DeviceRevoked: CHIPS,
    workspace.PriceSet: CHIPS,
    workspace.PriceRemoved: CHIPS,
}
BY_TYPE = {cls.type: cls for cls in SENDERS}

# The protocol keeps these names for what Chips delivers. They are never logged.
RESERVED = ("hello", "message.new", "lane.updated")


def event_class(name: Any, sender_kind: str) -> type[Event]:
    """The class for a `type` that this kind of sender may send."""
    if not isinstance(name, str):
        raise InvalidEvent.at("type", "is required, and must be a string")
    cls = BY_TYPE.get(name)
    if cls is None and name not in RESERVED:
        raise InvalidEvent.at("type", f"names no known event: {one_line(name, 60)}")
    if cls is None or not SENDERS[cls]:
        raise Forbidden(f"Only Chips writes {name}.")
    if sender_kind not in SENDERS[cls]:
        needed = "a person's device key" if sender_kind == "harness" else "a harness's token"
        raise Forbidden(f"A {sender_kind} cannot send {name}: that takes {needed}.")
    return cls
