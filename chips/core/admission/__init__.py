"""The admission rules: state, sender, event and time in; entries or a refusal out."""

from chips.core.admission import approvals, harnesses, questions, runs, spaces
from chips.core.admission.admission import once, submit
from chips.core.admission.table import Prepared

__all__ = ["Prepared", "approvals", "harnesses", "once", "questions", "runs", "spaces", "submit"]
