"""Policy as pure functions: `read_action` studies an action once, and `judge` decides on it."""

from chips.core.policy.matching import fault_in
from chips.core.policy.reading import read_action
from chips.core.policy.steps import Reading
from chips.core.policy.verdicts import Part, Situation, Source, Verdict, judge

__all__ = ["Part", "Reading", "Situation", "Source", "Verdict", "fault_in", "judge", "read_action"]
