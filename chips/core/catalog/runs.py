"""Event types about runs: who may send each, what admits it, what it changes."""

from chips.core.admission import runs as admit_runs
from chips.core.catalog.row import EventType, as_sent, never, nothing
from chips.core.events import cost, runs
from chips.core.events.senders import CHIPS, EITHER, HARNESS, PERSON
from chips.core.projection import cost as change_cost
from chips.core.projection import runs as change_runs

ROWS = (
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
)
