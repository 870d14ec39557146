"""Every event type: who may send it, what admits it, and what it changes."""

from chips.core.admission import approvals as admit_approvals
from chips.core.admission import approvers as admit_approvers
from chips.core.admission import decisions as admit_decisions
from chips.core.admission import policies as admit_policies
from chips.core.admission import questions as admit_questions
from chips.core.admission import retention as admit_retention
from chips.core.admission import runs as admit_runs
from chips.core.admission import spaces as admit_spaces
from chips.core.admission import standing as admit_standing
from chips.core.catalog.row import EventType, as_sent, never, nothing
from chips.core.events import asks, clock, cost, erasure, notifying, runs, workspace
from chips.core.events.senders import CHIPS, EITHER, HARNESS, PERSON
from chips.core.projection import asks as change_asks
from chips.core.projection import clock as change_clock
from chips.core.projection import cost as change_cost
from chips.core.projection import notifying as change_notifying
from chips.core.projection import policies as change_policies
from chips.core.projection import retention as change_retention
from chips.core.projection import runs as change_runs
from chips.core.projection import standing as change_standing
from chips.core.projection import workspace as change_workspace

ROWS = (
    # Runs, and what they cost
    EventType(runs.RunStarted, HARNESS, admit_runs.start, change_runs.start),
    EventType(runs.RunStatus, HARNESS, as_sent, change_runs.report),
    EventType(runs.RunAlive, HARNESS, as_sent, change_runs.renew_lease),
    EventType(runs.RunPlan, HARNESS, as_sent, change_runs.plan),
    EventType(runs.RunCompleted, HARNESS, admit_runs.end, change_runs.end),
    EventType(runs.RunFailed, HARNESS, admit_runs.fail, change_runs.end),
    EventType(runs.StepLog, HARNESS, as_sent, nothing),
    EventType(runs.StepUnapproved, HARNESS, admit_runs.report, change_runs.count_unapproved),
    EventType(runs.SteerDelivered, HARNESS, admit_runs.report, change_runs.mark_delivered),
    EventType(runs.Usage, HARNESS, admit_runs.count_usage, change_cost.count_usage),
    EventType(runs.ContextUsage, HARNESS, as_sent, nothing),
    EventType(runs.Checkpoint, HARNESS, as_sent, nothing),
    EventType(runs.ArtifactCreate, HARNESS, as_sent, nothing),
    EventType(runs.Handoff, HARNESS, as_sent, nothing),
    EventType(runs.SessionStarted, HARNESS, as_sent, nothing),
    EventType(runs.SessionEnded, HARNESS, as_sent, nothing),
    EventType(runs.SessionRenamed, HARNESS, as_sent, nothing),
    EventType(runs.MessagePost, EITHER, as_sent, nothing),
    EventType(runs.RunPause, PERSON, admit_runs.pause, change_runs.move),
    EventType(runs.RunResume, PERSON, admit_runs.resume, change_runs.move),
    EventType(runs.RunCancel, PERSON, admit_runs.cancel, change_runs.end),
    EventType(runs.RunSteer, PERSON, admit_runs.add_steer, change_runs.add_steer),
    EventType(runs.StopLifted, PERSON, admit_runs.lift_stop, change_runs.lift_stop),
    EventType(cost.PriceSet, CHIPS, never, change_cost.set_price),
    EventType(cost.PriceRemoved, CHIPS, never, change_cost.remove_price),
    # Asks
    EventType(asks.ApprovalRequest, HARNESS, admit_approvals.request, change_asks.request),
    EventType(asks.ApprovalExecuted, HARNESS, as_sent, change_asks.change),
    EventType(asks.QuestionAsk, HARNESS, admit_questions.ask_questions, change_asks.ask_questions),
    EventType(asks.ApprovalResolved, EITHER, admit_decisions.resolve, change_asks.close),
    EventType(asks.QuestionAnswered, EITHER, admit_questions.take_answers, change_asks.close),
    EventType(asks.ApprovalRouted, PERSON, admit_approvers.hand_on, change_asks.change),
    EventType(
        workspace.StandingStopped, PERSON, admit_standing.stop, change_standing.stop_standing
    ),
    EventType(asks.ApprovalAgreed, CHIPS, never, change_asks.change),
    EventType(asks.ApprovalReminded, CHIPS, never, change_asks.change),
    EventType(asks.ApprovalEscalated, CHIPS, never, change_asks.change),
    EventType(asks.ApprovalReassigned, CHIPS, never, change_asks.change),
    EventType(asks.ApprovalJudged, CHIPS, never, change_asks.change),
    # The workspace
    EventType(
        workspace.PolicyUpdated, PERSON, admit_policies.set_policy, change_policies.set_policy
    ),
    EventType(
        workspace.PolicyCleared, PERSON, admit_policies.clear_policy, change_policies.clear_policy
    ),
    EventType(
        workspace.BudgetCleared, PERSON, admit_policies.clear_budget, change_policies.clear_budget
    ),
    EventType(workspace.SpaceCreated, PERSON, admit_spaces.open_space, change_workspace.open_space),
    EventType(workspace.MembershipAdded, PERSON, admit_spaces.add, change_workspace.join),
    EventType(workspace.MembershipRemoved, PERSON, admit_spaces.remove, change_workspace.leave),
    EventType(workspace.PresenceUpdated, PERSON, as_sent, change_workspace.set_presence),
    EventType(workspace.WorkspacePolicySet, CHIPS, never, change_policies.set_workspace_policy),
    EventType(workspace.PolicyFileApplied, CHIPS, never, nothing),
    EventType(workspace.BudgetWarning, CHIPS, never, change_workspace.warn),
    EventType(workspace.HarnessRegistered, CHIPS, never, change_workspace.register),
    EventType(workspace.HarnessRemoved, CHIPS, never, change_workspace.retire),
    EventType(workspace.TokenIssued, CHIPS, never, change_workspace.issue_token),
    EventType(workspace.TokenRevoked, CHIPS, never, change_workspace.revoke_token),
    EventType(workspace.PersonAdded, CHIPS, never, change_workspace.add_person),
    EventType(workspace.RoleChanged, CHIPS, never, change_workspace.change_role),
    EventType(workspace.PersonRemoved, CHIPS, never, change_workspace.remove_person),
    EventType(workspace.GroupSet, CHIPS, never, change_workspace.set_group),
    EventType(workspace.GroupRemoved, CHIPS, never, change_workspace.remove_group),
    EventType(workspace.CodeIssued, CHIPS, never, change_workspace.issue_code),
    EventType(workspace.DevicePaired, CHIPS, never, change_workspace.pair),
    EventType(workspace.DeviceRenamed, CHIPS, never, change_workspace.rename_device),
    EventType(workspace.DeviceRevoked, CHIPS, never, change_workspace.revoke_device),
    EventType(workspace.AuditorAdded, CHIPS, never, change_workspace.add_auditor),
    EventType(workspace.AuditorRevoked, CHIPS, never, change_workspace.revoke_auditor),
    # The server's own affairs
    EventType(notifying.PushRouteSet, CHIPS, never, nothing),
    EventType(notifying.PushRouteRemoved, CHIPS, never, nothing),
    EventType(notifying.PushSettingsChanged, CHIPS, never, change_notifying.change_settings),
    EventType(
        erasure.RetentionSet, PERSON, admit_retention.set_retention, change_retention.set_retention
    ),
    EventType(erasure.LogErased, CHIPS, never, nothing),
    EventType(clock.ClockSetBack, CHIPS, never, change_clock.set_back),
)
