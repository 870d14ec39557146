"""Finding a rule among many. A rule may hold any JSON, so it cannot be hashed itself."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from chips.core.actions import Rule


def _outline(rule: Rule) -> Hashable:
    return rule.match, rule.decision, rule.when and (rule.when.starts_with, rule.when.command)


class RuleSet:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._alike = defaultdict[Hashable, list[Rule]](list)
        for rule in rules:
            self._alike[_outline(rule)].append(rule)

    def count(self, rule: Rule) -> int:
        return self._alike[_outline(rule)].count(rule)

    def __contains__(self, rule: Rule) -> bool:
        return self.count(rule) > 0
