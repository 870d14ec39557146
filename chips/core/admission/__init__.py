"""The admission rules: state, sender, event and time in; entries or a refusal out."""

from chips.core.admission import approvals, harnesses, questions, runs, spaces
from chips.core.admission.admission import once, submit
from chips.core.admission.table import Study

__all__ = ["Study", "approvals", "harnesses", "once", "questions", "runs", "spaces", "submit"]
