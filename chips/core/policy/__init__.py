"""Policy as pure functions: `read_action` reads an action once, and `judge` decides on it."""

from chips.core.policy.faults import fault_in
from chips.core.policy.phrases import LEVELS, describe
from chips.core.policy.reading import read_action
from chips.core.policy.signoffs import Signoff
from chips.core.policy.standing import Offer
from chips.core.policy.steps import Reading
from chips.core.policy.verdicts import Part, Situation, Source, Verdict, judge

__all__ = [
    "LEVELS",
    "Offer",
    "Part",
    "Reading",
    "Signoff",
    "Situation",
    "Source",
    "Verdict",
    "describe",
    "fault_in",
    "judge",
    "read_action",
]
