"""Event types about asks: who may send each, what admits it, what it changes."""

from chips.core.admission import approvals as admit_approvals
from chips.core.admission import approvers as admit_approvers
from chips.core.admission import decisions as admit_decisions
from chips.core.admission import questions as admit_questions
from chips.core.admission import standing as admit_standing
from chips.core.catalog.row import EventType, as_sent, never
from chips.core.events import asks, workspace
from chips.core.events.senders import CHIPS, EITHER, HARNESS, PERSON
from chips.core.projection import asks as change_asks
from chips.core.projection import standing as change_standing

ROWS = (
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
)
