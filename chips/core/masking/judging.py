"""Policy on an action that holds masks: the true text decides, and the masked text gives the words.

So no reason, part or rule in a verdict can quote a secret, however policy cuts or rewrites a text.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from attrs import asdict, evolve, frozen

from chips.core import policy
from chips.core.masking.masks import MASK, NO_SECRETS, SALT_LENGTH, Secrets, masks_in
from chips.core.masking.texts import with_texts
from chips.core.policy import Reading, Situation, Verdict
from chips.core.policy.steps import Concern, Step
from chips.core.policy.words import UNKNOWN

T = TypeVar("T")

_BY_THE_VALUE = {
    "allow": "Policy allows this, given the value behind a mask.",
    "ask": "A masked value changes what this does. Reveal it before you answer.",
    "deny": "Policy denies this, given the value behind a mask.",
}
_MAY_HINGE = "A masked value may change what this does. Reveal it before you answer."


@frozen(kw_only=True)
class MaskedReading(Reading):
    """A reading of the masked action, with that of the true one."""

    true: Reading
    secrets: Secrets


def read_through(secrets: Secrets, read: Callable[[T], Reading], source: T) -> Reading:
    """`source` holds the action, and whatever else `read` needs."""
    shown = read(source)
    if secrets is NO_SECRETS:
        return shown
    if masks_in(shown.action) - secrets.values.keys():
        lost = Concern(None, "the values behind its masks are no longer kept")
        steps = tuple(evolve(step, concerns=(*step.concerns, lost)) for step in shown.steps)
        return evolve(shown, steps=steps, complete=False)
    if not secrets:
        return shown
    true = read(secrets.unmask(source))
    return MaskedReading(**asdict(shown, recurse=False), true=true, secrets=secrets)


def run_as_programs(reading: Reading | None) -> set[str]:
    """Values that were taken for secrets, but which the command would run."""
    if not isinstance(reading, MaskedReading):
        return set()
    calls = [step.call for step in reading.true.steps if step.call]
    names = {name for call in calls for name, _ in call.programs}
    values = reading.secrets.values.values()
    return {value for value in values if value.rpartition("/")[2].lower() in names}


def judge(reading: Reading, situation: Situation) -> Verdict:
    if not isinstance(reading, MaskedReading):
        return policy.judge(reading, situation)
    own_masks = _with_own_masks(situation, reading.secrets)
    shown = policy.judge(reading, own_masks)
    unmasked = _with_true_values(own_masks, reading.secrets)
    true = policy.judge(reading.true, unmasked)
    if _substance(true) == _substance(shown):
        if shown.decision == "ask" and _may_hinge_on_a_value(reading):
            return evolve(shown, reason=f"{shown.reason} {_MAY_HINGE}")
        return shown
    rules = (*situation.workspace_rules, *situation.rules)
    true_rules = (*unmasked.workspace_rules, *unmasked.rules)
    asking = (
        rule
        for rule, as_true in zip(rules, true_rules, strict=True)
        if as_true in true.asking_rules
    )
    return evolve(
        true,
        reason=_BY_THE_VALUE[true.decision],
        asking_rules=tuple(asking),
        parts=(),
        offers=(),
        width=None,
        rules=(),
    )


def _may_hinge_on_a_value(reading: MaskedReading) -> bool:
    """Whether a masked value could be what is run, what is changed, or where a request goes."""

    def targets(steps: tuple[Step, ...]) -> list[str]:
        return [target for step in steps for target in (*step.writes, *step.hosts)]

    steps = reading.true.steps
    return (
        any(concern.risk is None for step in steps for concern in step.concerns)
        or any(UNKNOWN in target for target in targets(steps))
        or targets(steps) != targets(reading.steps)
    )


def _substance(verdict: Verdict) -> Any:
    """All of a verdict but its words."""
    return (
        evolve(verdict, reason="", asking_rules=(), parts=(), offers=(), rules=()),
        [(part.decision, part.risk) for part in verdict.parts],
        [offer.width for offer in verdict.offers],
    )


def _with_true_values(situation: Situation, secrets: Secrets) -> Situation:
    """A mask of any other value becomes a text that no harness can know, and so cannot match."""
    tagger = secrets.tagger
    assert tagger

    def true(mask: re.Match[str]) -> str:
        return secrets.values.get(mask[0]) or tagger.tag("", mask[0])

    return with_texts(situation, lambda text: MASK.sub(true, text))


def _with_own_masks(situation: Situation, secrets: Secrets) -> Situation:
    """A rule may hold one of the action's secrets under the mask of whoever wrote the rule."""
    tagger = secrets.tagger
    assert tagger

    @cache
    def by_tag(salt: str) -> dict[str, str]:
        return {tagger.tag(salt, value): mask for mask, value in secrets.values.items()}

    def own(mask: re.Match[str]) -> str:
        if mask[0] in secrets.values:
            return mask[0]
        return by_tag(mask[2][:SALT_LENGTH]).get(mask[2], mask[0])

    return with_texts(situation, lambda text: MASK.sub(own, text))
