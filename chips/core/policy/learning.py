"""What past asks say of a policy: which rules would have saved cards, and what a change alters."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from attrs import evolve, frozen

from chips.core.actions import Decision, Rule
from chips.core.policy.matching import covers, in_play
from chips.core.policy.steps import Reading
from chips.core.policy.verdicts import Situation, judge

MOST_SUGGESTIONS = 5
_MOST_CANDIDATES = 40
_FEWEST_SAVED = 2  # One yes is no habit.


@frozen(kw_only=True)
class Past:
    """An ask, the policy that would meet it today, and what a person said to it, if one did."""

    reading: Reading
    situation: Situation
    answer: Literal["yes", "no"] | None

    def decision_with(self, rules: Sequence[Rule]) -> Decision:
        situation = evolve(self.situation, rules=(*self.situation.rules, *rules))
        return judge(self.reading, situation).decision


def suggest(history: Sequence[Past]) -> list[tuple[Rule, int]]:
    """Allow rules, each with how many approved cards it saves beyond those before it.

    Together they allow nothing that a person denied or edited.
    """
    verdicts = [(past, judge(past.reading, past.situation)) for past in history if past.answer]
    cards = [past for past, verdict in verdicts if verdict.decision == "ask"]
    # A rule may hold JSON, which has no hash, so its text stands for it.
    offered = [
        (repr(rule), rule)
        for past, verdict in verdicts
        if past.answer == "yes"
        for rule in _one_prefix_each(verdict.rules)
    ]
    rules = dict(offered)
    commonest = Counter(key for key, _ in offered).most_common(_MOST_CANDIDATES)
    touched = {
        key: {index for index, past in enumerate(cards) if _touches(rules[key], past)}
        for key, _ in commonest
    }
    chosen: list[tuple[Rule, int]] = []
    while touched and len(chosen) < MOST_SUGGESTIONS:
        so_far = [rule for rule, _ in chosen]
        allowed = {
            key: {at for at in among if cards[at].decision_with([*so_far, rules[key]]) == "allow"}
            for key, among in touched.items()
        }
        safe = [key for key in allowed if all(cards[at].answer == "yes" for at in allowed[key])]
        best = max(safe, key=lambda key: len(allowed[key]), default=None)
        if best is None or len(allowed[best]) < _FEWEST_SAVED:
            break
        chosen.append((rules[best], len(allowed[best])))
        touched = {key: touched[key] - allowed[best] for key in safe if key != best}
    return chosen


def _one_prefix_each(rules: Sequence[Rule]) -> Iterator[Rule]:
    for rule in rules:
        if rule.when and rule.when.starts_with:
            for prefix in rule.when.starts_with:
                yield evolve(rule, when=evolve(rule.when, starts_with=(prefix,)))
        else:
            yield rule


def _touches(rule: Rule, past: Past) -> bool:
    reading = past.reading
    return bool(in_play([rule], reading)) and any(
        covers(rule, reading, step) for step in reading.steps
    )
