"""Studies an action: the slow half of policy, which needs no state."""

import shlex
from typing import Any

from attrs import evolve

from chips.core import wire
from chips.core.actions import Action, Risk
from chips.core.policy.guard import guard_of
from chips.core.policy.places import locate
from chips.core.policy.shell.files import Surroundings
from chips.core.policy.shell.walk import read_command
from chips.core.policy.steps import SHELL, Mark, Reading, Step
from chips.core.policy.tools import directories_in, read_tool

MAX_QUOTED_IN_RULE = 16 * 1024


def read_action(
    action: Action,
    risk: tuple[Risk, ...],
    *,
    guarded_paths: tuple[str, ...],
    cwd: str | None = None,
    project: str | None = None,
) -> Reading:
    """`guarded_paths` are Chips's homes. With no `project`, it is taken to be `cwd`."""
    here = locate(cwd or project or ".")
    around = Surroundings(guard_of(guarded_paths), locate(project) if project else here)
    named = frozenset(locate(path, here) for path in directories_in(action.input))
    directories = named or frozenset([here])
    command = _command_in(action.input)
    if action.kind not in (SHELL, "Bash"):
        step = read_tool(action, around.guard, directories | {here}, around.project)
        if command and not step.guard and "patch" not in action.kind:
            # Another harness's name for its shell tool must not lead around the guard.
            steps, _ = read_command(command, directories, around)
            step = evolve(step, guard=next((part.guard for part in steps if part.guard), None))
        fits = len(wire.dumps(action.input)) <= MAX_QUOTED_IN_RULE
        return Reading(action=action, kind=action.kind, risk=risk, steps=(step,), fits_a_rule=fits)
    if command is None:
        step = Step(text="", marks=(Mark(None, "its input has no command"),))
        return Reading(action=action, kind=SHELL, risk=risk, steps=(step,), complete=False)
    steps, complete = read_command(command, directories, around)
    return Reading(
        action=action,
        kind=SHELL,
        risk=risk,
        steps=tuple(steps),
        command=command.strip(" \n"),
        complete=complete,
        fits_a_rule=len(command) <= MAX_QUOTED_IN_RULE,
    )


def _command_in(given: Any) -> str | None:
    command = given.get("command") if isinstance(given, dict) else None
    if isinstance(command, list) and all(isinstance(word, str) for word in command):
        return shlex.join(command)
    return command if isinstance(command, str) else None
