"""Examines an action: the slow half of policy, which needs no state."""

import shlex
from itertools import accumulate
from typing import Any

from attrs import evolve

from chips.core import wire
from chips.core.actions import Action, Facts, Risk
from chips.core.policy.places import MAX_PATH, locate
from chips.core.policy.shell.walk import read_command
from chips.core.policy.steps import SHELL, Concern, Reading, Step, common_kind
from chips.core.policy.surroundings import surroundings_of
from chips.core.policy.tools import directories_in, is_patch, read_tool, strings_in

MAX_QUOTED_IN_RULE = 16 * 1024


def read_action(
    action: Action,
    risk: tuple[Risk, ...],
    *,
    guarded_paths: tuple[str, ...],
    cwd: str | None = None,
    project: str | None = None,
    facts: Facts | None = None,
) -> Reading:
    """`guarded_paths` are Chips's homes. With no `project`, it is taken to be `cwd`."""
    here = locate(cwd or project or ".")
    around = surroundings_of(guarded_paths, here, project, facts)
    named = directories_in(action.input)
    directories = frozenset(locate(path, here) for path in named) or frozenset([here])
    if any(len(directory) > MAX_PATH for directory in directories):
        return _unread(action, risk, "its working directory is too long")
    command = _command_in(action.input)
    if common_kind(action.kind) != SHELL:
        step = read_tool(action, around, directories | {here})
        if command and not step.guard and not is_patch(action.kind, command):
            # Another harness's name for its shell tool must not lead around the guard.
            steps, complete = read_command(command, directories, around)
            step = evolve(
                step,
                guard=next((part.guard for part in steps if part.guard), None),
                concerns=step.concerns + (() if complete else steps[-1].concerns),
            )
        return Reading(
            action=action,
            kind=action.kind,
            risk=risk,
            steps=(step,),
            project=around.project,
            complete=all(concern.risk for concern in step.concerns),
            fits_a_rule=_fits_a_rule(action.input),
        )
    if command is None:
        return _unread(action, risk, "its input has no command")
    steps, complete = read_command(command, directories, around)
    return Reading(
        action=action,
        kind=SHELL,
        risk=risk,
        steps=tuple(steps),
        project=around.project,
        command=command.strip(" \n"),
        complete=complete,
        fits_a_rule=len(command) <= MAX_QUOTED_IN_RULE,
    )


def _fits_a_rule(given: Any) -> bool:
    sizes = accumulate(len(text) + 1 for _, text in strings_in(given))
    too_long = any(size > MAX_QUOTED_IN_RULE for size in sizes)
    return not too_long and len(wire.dumps(given)) <= MAX_QUOTED_IN_RULE


def _unread(action: Action, risk: tuple[Risk, ...], why: str) -> Reading:
    kind = common_kind(action.kind)
    step = Step(text="", concerns=(Concern(None, why),))
    return Reading(action=action, kind=kind, risk=risk, steps=(step,), complete=False)


def _command_in(given: Any) -> str | None:
    command = given.get("command") if isinstance(given, dict) else None
    if isinstance(command, list) and all(isinstance(word, str) for word in command):
        return shlex.join(command)
    return command if isinstance(command, str) else None
