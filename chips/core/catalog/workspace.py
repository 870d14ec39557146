"""Event types about the workspace: who may send each, what admits it, what it changes."""

from chips.core.admission import harnesses as admit_harnesses
from chips.core.admission import spaces as admit_spaces
from chips.core.catalog.row import EventType, as_sent, never
from chips.core.events import workspace
from chips.core.events.senders import CHIPS, PERSON
from chips.core.projection import workspace as change_workspace

ROWS = (
    EventType(
        workspace.PolicyUpdated, PERSON, admit_harnesses.set_policy, change_workspace.set_policy
    ),
    EventType(
        workspace.PolicyCleared, PERSON, admit_harnesses.clear, change_workspace.clear_policy
    ),
    EventType(
        workspace.BudgetCleared, PERSON, admit_harnesses.clear, change_workspace.clear_budget
    ),
    EventType(workspace.SpaceCreated, PERSON, admit_spaces.open_space, change_workspace.open_space),
    EventType(workspace.MembershipAdded, PERSON, admit_spaces.add, change_workspace.join),
    EventType(workspace.MembershipRemoved, PERSON, admit_spaces.remove, change_workspace.leave),
    EventType(workspace.PresenceUpdated, PERSON, as_sent, change_workspace.set_presence),
    EventType(workspace.BudgetWarning, CHIPS, never, change_workspace.warn),
    EventType(workspace.HarnessRegistered, CHIPS, never, change_workspace.register),
    EventType(workspace.HarnessRemoved, CHIPS, never, change_workspace.retire),
    EventType(workspace.TokenIssued, CHIPS, never, change_workspace.issue_token),
    EventType(workspace.TokenRevoked, CHIPS, never, change_workspace.revoke_token),
    EventType(workspace.PersonAdded, CHIPS, never, change_workspace.add_person),
    EventType(workspace.RoleChanged, CHIPS, never, change_workspace.change_role),
    EventType(workspace.PersonRemoved, CHIPS, never, change_workspace.remove_person),
    EventType(workspace.CodeIssued, CHIPS, never, change_workspace.issue_code),
    EventType(workspace.DevicePaired, CHIPS, never, change_workspace.pair),
    EventType(workspace.DeviceRevoked, CHIPS, never, change_workspace.revoke_device),
)
