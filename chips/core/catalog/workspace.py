"""Event types about the workspace: who may send each, what admits it, what it changes."""

from chips.core.admission import policies as admit_policies
from chips.core.admission import spaces as admit_spaces
from chips.core.catalog.row import EventType, as_sent, never, nothing
from chips.core.events import workspace as events
from chips.core.events.senders import CHIPS, PERSON
from chips.core.projection import policies, workspace

ROWS = (
    EventType(events.PolicyUpdated, PERSON, admit_policies.set_policy, policies.set_policy),
    EventType(events.PolicyCleared, PERSON, admit_policies.clear_policy, policies.clear_policy),
    EventType(events.BudgetCleared, PERSON, admit_policies.clear_budget, policies.clear_budget),
    EventType(events.SpaceCreated, PERSON, admit_spaces.open_space, workspace.open_space),
    EventType(events.MembershipAdded, PERSON, admit_spaces.add, workspace.join),
    EventType(events.MembershipRemoved, PERSON, admit_spaces.remove, workspace.leave),
    EventType(events.PresenceUpdated, PERSON, as_sent, workspace.set_presence),
    EventType(events.WorkspacePolicySet, CHIPS, never, policies.set_workspace_policy),
    EventType(events.PolicyFileApplied, CHIPS, never, nothing),
    EventType(events.BudgetWarning, CHIPS, never, workspace.warn),
    EventType(events.HarnessRegistered, CHIPS, never, workspace.register),
    EventType(events.HarnessRemoved, CHIPS, never, workspace.retire),
    EventType(events.TokenIssued, CHIPS, never, workspace.issue_token),
    EventType(events.TokenRevoked, CHIPS, never, workspace.revoke_token),
    EventType(events.PersonAdded, CHIPS, never, workspace.add_person),
    EventType(events.RoleChanged, CHIPS, never, workspace.change_role),
    EventType(events.PersonRemoved, CHIPS, never, workspace.remove_person),
    EventType(events.GroupSet, CHIPS, never, workspace.set_group),
    EventType(events.GroupRemoved, CHIPS, never, workspace.remove_group),
    EventType(events.CodeIssued, CHIPS, never, workspace.issue_code),
    EventType(events.DevicePaired, CHIPS, never, workspace.pair),
    EventType(events.DeviceRenamed, CHIPS, never, workspace.rename_device),
    EventType(events.DeviceRevoked, CHIPS, never, workspace.revoke_device),
    EventType(events.AuditorAdded, CHIPS, never, workspace.add_auditor),
    EventType(events.AuditorRevoked, CHIPS, never, workspace.revoke_auditor),
)
