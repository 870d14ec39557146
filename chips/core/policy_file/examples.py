"""Tests a policy file's examples against the file alone."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from chips.core.actions import Action
from chips.core.names import plain
from chips.core.policy import Situation, Verdict, judge, read_action
from chips.core.policy_file.shape import (
    SHELL,
    Example,
    HarnessSpaceTable,
    HarnessTable,
    Mistake,
    PolicyFile,
)
from chips.core.text import one_line

T = TypeVar("T")


def failing_examples(file: PolicyFile) -> Iterator[Mistake]:
    for index, example in enumerate(file.examples):
        if fault := _fault_in(file, example) or _surprise(example, _verdict(file, example)):
            yield Mistake(f"examples[{index}]", fault)


def _called(name: str | None, tables: Sequence[T], field: str) -> list[T]:
    return [each for each in tables if name and plain(getattr(each, field)) == plain(name)]


def _fault_in(file: PolicyFile, example: Example) -> str | None:
    has_command, has_input = example.command is not None, example.input is not None
    if has_command == has_input and (has_command or example.kind == SHELL):
        return "An example needs a command, or a kind and its input."
    harnesses = _called(example.harness, file.harnesses, "name")
    if example.harness and not harnesses:
        return f"This file has no harness “{one_line(example.harness, 60)}”."
    spaces = [*file.spaces, *(local for each in harnesses for local in each.spaces)]
    if example.space and not _called(example.space, spaces, "title"):
        return f"This file has no policy for the space “{one_line(example.space, 60)}”."
    return None


def _verdict(file: PolicyFile, example: Example) -> Verdict:
    """With no harness and no level, the agent is as loose as its owner may make it."""
    spaces = _called(example.space, file.spaces, "title")
    highest = min([file.highest_level, *(each.highest_level for each in spaces)])
    level, rules = highest, sum((each.rules for each in spaces), file.rules)
    for harness in _called(example.harness, file.harnesses, "name"):
        tables: list[HarnessTable | HarnessSpaceTable] = [harness]
        for table in (*tables, *_called(example.space, harness.spaces, "title")):
            level, rules = level if table.level is None else table.level, rules + table.rules
    situation = Situation(
        level=level if example.level is None else example.level,
        highest_level=highest,
        rules=(),
        workspace_rules=rules,
    )
    given = example.input if example.command is None else {"command": example.command}
    action = Action(kind=example.kind, input=given, money_usd=example.money_usd)
    reading = read_action(action, example.risk, guarded_paths=(), project=example.project)
    return judge(reading, situation)


def _surprise(example: Example, verdict: Verdict) -> str | None:
    named = {plain(name) for each in verdict.signoffs for name in each.approvers or ()}
    wanted = None if example.approvers is None else sorted(set(map(plain, example.approvers)))
    comparisons = [
        ("", example.expect, verdict.decision),
        ("approvers ", wanted, sorted(named)),
        ("quorum ", example.quorum, verdict.quorum),
        ("not_requester ", example.not_requester, verdict.not_requester),
    ]
    for field, expected, got in comparisons:
        if expected is not None and expected != got:
            what = one_line(example.command or example.kind, 80)
            outcome = f"expects {field}{_shown(expected)}, and gets {_shown(got)}"
            return f"`{what}` {outcome}. {verdict.reason}"
    return None


def _shown(value: object) -> str:
    return (", ".join(value) or "none") if isinstance(value, list) else str(value).lower()
