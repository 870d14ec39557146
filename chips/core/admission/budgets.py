"""Warning as a harness nears its budget."""

from chips.core.draft import Draft
from chips.core.events import workspace
from chips.core.limits import budget_in_force
from chips.core.log import SYSTEM
from chips.core.records.cost import Tally, month_of
from chips.core.records.workspace import Harness

WARN_AT_PERCENT = (80, 100)


def warn_of_budget(draft: Draft, harness_id: str) -> None:
    budget = budget_in_force(draft, draft.get(Harness, harness_id))
    tally = draft.get(Tally, harness_id)
    if budget is None or tally.month != month_of(draft.now):
        return
    for percent in WARN_AT_PERCENT:
        if tally.warned_percent < percent and tally.month_usd * 100 >= budget * percent:
            warning = workspace.BudgetWarning(
                harness_id=harness_id, percent=percent, spent_usd=tally.month_usd, budget_usd=budget
            )
            draft.append(SYSTEM, warning)
