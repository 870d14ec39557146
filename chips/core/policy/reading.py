"""Studies an action: the slow half of policy, which needs no state."""

from chips.core import wire
from chips.core.actions import Action, Risk
from chips.core.policy.guard import guard_of
from chips.core.policy.places import locate
from chips.core.policy.steps import SHELL, Mark, Reading, Step
from chips.core.policy.tools import read_tool

MAX_QUOTED_IN_RULE = 16 * 1024


def read_action(
    action: Action,
    risk: tuple[Risk, ...],
    *,
    guarded_paths: tuple[str, ...],
    cwd: str | None = None,
    project: str | None = None,
) -> Reading:
    guard = guard_of(guarded_paths)
    here = locate(cwd or project or ".")
    root = locate(project) if project else here
    if action.kind in (SHELL, "Bash"):
        step = Step(text=SHELL, marks=(Mark(None, "it is a shell command"),))
        return Reading(action=action, kind=SHELL, risk=risk, steps=(step,), complete=False)
    return Reading(
        action=action,
        kind=action.kind,
        risk=risk,
        steps=(read_tool(action, guard, here, root),),
        fits_a_rule=len(wire.dumps(action.input)) <= MAX_QUOTED_IN_RULE,
    )
