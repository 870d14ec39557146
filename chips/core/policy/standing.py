"""The rule that a standing answer leaves: as narrow as the ask."""

import glob
import shlex
from collections.abc import Sequence

from attrs import evolve, frozen

from chips.core.actions import Rule, When, Width
from chips.core.policy.phrases import describe
from chips.core.policy.steps import SHELL, Reading, Step


@frozen(kw_only=True)
class Offer:
    """A standing answer that a person may choose."""

    width: Width
    rules: tuple[Rule, ...]
    words: str
    default: bool = False


def offers_for(reading: Reading, held: Sequence[Step]) -> tuple[Offer, ...]:
    rules = _rules_left_by(reading, held)
    if not rules:
        return ()
    when = rules[0].when
    width: Width = "tool" if when is None else "similar" if when.starts_with else "exact"
    return (Offer(width=width, rules=rules, words="; ".join(map(describe, rules)), default=True),)


def _rules_left_by(reading: Reading, held: Sequence[Step]) -> tuple[Rule, ...]:
    """What would let the `held` steps through next time."""
    action = reading.action
    if action.money_usd is not None or not reading.complete:
        return ()
    matters = reading.declared_to_matter or any(step.concerns for step in held)
    habits = [step.call.stem for step in held if step.call and step.call.stem]
    when: When | None = None
    if reading.kind == SHELL and not matters and len(habits) == len(held):
        when = When(starts_with=tuple(dict.fromkeys(map(shlex.join, habits))))
    elif reading.kind == SHELL or matters:
        if not reading.fits_a_rule:
            return ()
        when = When(
            risk=reading.risk or None,
            external=action.external or None,
            irreversible=action.irreversible or None,
        )
        if reading.command:
            when = evolve(when, command=reading.command)
        else:
            when = evolve(when, input={} if action.input is None else action.input)
    return (Rule(match=glob.escape(reading.kind), decision="allow", when=when),)
