"""Making the workspace match a policy file: what would change, and the events that change it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from typing import Literal

from attrs import evolve, frozen

from chips.core import limits
from chips.core.access import require_member
from chips.core.actions import Level, Policy, Rule, When
from chips.core.admission import groups, policies
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events import workspace
from chips.core.events.workspace import AdminsPart, SpacePolicy, WorkspacePolicy
from chips.core.log import Actor
from chips.core.names import labels, people_labels, stored_approver, the_one
from chips.core.policy import describe
from chips.core.policy_file.naming import Directory, Stated
from chips.core.policy_file.shape import HarnessTable, Mistake, PolicyFile
from chips.core.records.workspace import Harness
from chips.core.refusals import Forbidden, InvalidEvent, NotFound
from chips.core.rule_sets import RuleSet


@frozen
class Change:
    """Something is added, removed or altered."""

    sign: Literal["+", "-", "~"]
    where: str
    words: str


@contextmanager
def _at(path: str) -> Iterator[None]:
    try:
        yield
    except Forbidden as refusal:
        raise Mistake(path, refusal.message, Forbidden) from None
    except (NotFound, InvalidEvent) as refusal:
        raise Mistake(path, refusal.message) from None


class Plan:
    """The `changes` that would make the workspace match a file. Making a plan writes nothing."""

    def __init__(self, draft: Draft, sender: Actor, file: PolicyFile) -> None:
        self.changes: list[Change] = []
        self._steps: list[tuple[str, Callable[[], object]]] = []
        self._draft, self._sender = draft, sender
        self._known = Directory(draft, sender)
        self._people, self._titles = people_labels(draft), labels(*self._known.space_names)
        self._agents = labels(*self._known.harness_names)
        self._set_groups(file)
        self._set_workspace(file)
        seen = set()
        for index, table in enumerate(file.harnesses):
            with _at(path := f"harnesses[{index}]"):
                harness_id = the_one("harness of yours", table.name, *self._known.harness_names)
            if harness_id in seen:
                raise Mistake(path, "This harness is here a second time.")
            seen.add(harness_id)
            self._set_harness(self._known.harnesses[harness_id], table, path)
        for name in sorted(self._known.groups.keys() - {each.name for each in file.groups}):
            self._step("groups", [Change("-", "groups", name)], groups.remove, name)

    def carry_out(self) -> None:
        for path, step in self._steps:
            with _at(path):
                step()

    def _step(
        self, path: str, changes: list[Change], write: Callable[..., object], *arguments: object
    ) -> None:
        if changes:
            self.changes += changes
            self._steps.append((path, partial(write, self._draft, self._sender, *arguments)))

    def _set_groups(self, file: PolicyFile) -> None:
        for index, group in enumerate(file.groups):
            with _at(path := f"groups[{index}]"):
                ids = (the_one("person", each, self._known.people) for each in group.members)
                members = list(dict.fromkeys(ids))
            was, where = self._known.groups.get(group.name, ()), f"group {group.name}"
            joining = [each for each in members if each not in was]
            leaving = [each for each in was if each not in members]
            changes = [Change("+", "groups", group.name)] * (group.name not in self._known.groups)
            changes += (Change("+", where, self._people[each]) for each in joining)
            changes += (Change("-", where, self._people[each]) for each in leaving)
            self._step(path, changes, groups.change, None, group.name, joining, leaving)

    def _set_workspace(self, file: PolicyFile) -> None:
        spaces = {}
        for index, table in enumerate(file.spaces):
            space_id = self._space_id(table.title, path := f"spaces[{index}]")
            rules = self._with_ids(table.rules, f"{path}.")
            if space_id in spaces:
                raise Mistake(path, "This space is here a second time.")
            spaces[space_id] = SpacePolicy(
                space_id=space_id, highest_level=table.highest_level, rules=rules
            )
        was, rules = self._known.policy, self._with_ids(file.rules, "")
        new = WorkspacePolicy(
            highest_level=file.highest_level,
            budget_usd=file.budget_usd,
            rules=rules,
            spaces=tuple(spaces.values()),
        )
        budgets = _dollars(was.budget_usd), _dollars(new.budget_usd)
        changes = _altered("workspace", "highest level", was.highest_level, new.highest_level)
        changes += _altered("workspace", "budget", *budgets)
        changes += self._rule_changes("workspace", was.rules, new.rules)
        earlier = {each.space_id: each for each in was.spaces}
        for space_id in earlier | spaces:
            nothing = SpacePolicy(space_id=space_id, highest_level=3, rules=())
            old, now = earlier.get(space_id, nothing), spaces.get(space_id, nothing)
            where = f"space {self._titles[space_id]}"
            changes += _altered(where, "highest level", old.highest_level, now.highest_level)
            changes += self._rule_changes(where, old.rules, now.rules)
        self._step("", changes, policies.set_workspace_policy, None, new)

    def _set_harness(self, harness: Harness, table: HarnessTable, path: str) -> None:
        where = f"harness {self._agents[harness.harness_id]}"
        new = Stated(table.level, self._with_ids(table.rules, f"{path}."), table.budget_usd)
        event, changes = self._restated(harness, None, new, where)
        was = self._known.stated(harness, None)
        # A lower budget that the owner chose stays.
        if new.budget_usd is None and was.budget_usd == harness.budget_usd is not None:
            lifted = workspace.BudgetCleared(harness_id=harness.harness_id)
            self._step(path, [changes.pop(0)], _as_a_member, policies.clear_budget, lifted)
        self._step(path, changes, _as_a_member, policies.set_policy, event)
        self._set_spaces(evolve(harness, policy=event.policy), table, where, path)

    def _set_spaces(self, harness: Harness, table: HarnessTable, where: str, path: str) -> None:
        is_whole, named = not self._known.is_a_members(harness), set()
        for index, local in enumerate(table.spaces):
            space_id = self._space_id(local.title, inner := f"{path}.spaces[{index}]")
            if space_id in named:
                raise Mistake(inner, "This space is here a second time.")
            named.add(space_id)
            there = f"{where} in {self._titles[space_id]}"
            new = Stated(local.level, self._with_ids(local.rules, f"{inner}."))
            event, changes = self._restated(harness, space_id, new, there)
            if is_whole and space_id not in harness.spaces:
                changes.insert(0, Change("+", there, "a policy of its own"))
            self._step(inner, changes, _as_a_member, policies.set_policy, event)
        for space_id in [each for each in self._known.stated_spaces(harness) if each not in named]:
            there = f"{where} in {self._titles[space_id]}"
            event, changes = self._restated(harness, space_id, Stated(), there)
            if is_whole or event.policy == limits.default_space_policy(harness):
                changes.insert(0, Change("-", there, "a policy of its own"))
                cleared = workspace.PolicyCleared(harness_id=harness.harness_id, space_id=space_id)
                self._step(path, changes, _as_a_member, policies.clear_policy, cleared)
            else:
                self._step(path, changes, _as_a_member, policies.set_policy, event)

    def _restated(
        self, harness: Harness, space_id: str | None, new: Stated, where: str
    ) -> tuple[workspace.PolicyUpdated, list[Change]]:
        """The event after which an export would say `new`, and its changes, the budget's first."""
        was, whole = self._known.stated(harness, space_id), limits.own_policy(harness, space_id)
        level = whole.autonomy if new.level in (None, was.level) else new.level
        assert level is not None
        rules, part = new.rules, None
        if self._known.is_a_members(harness):
            admins = RuleSet((*was.rules, *new.rules))
            rules += tuple(rule for rule in whole.rules if rule not in admins)
            positions = tuple(range(len(new.rules)))
            part = AdminsPart(rules=positions, level=new.level, budget_usd=new.budget_usd)
            if space_id and new.level is None and was.level is not None:
                level = min(level, harness.policy.autonomy)
        else:
            new = evolve(new, level=level)
        event = workspace.PolicyUpdated(
            harness_id=harness.harness_id,
            space_id=space_id,
            policy=Policy(autonomy=level, rules=rules),
            budget_usd=None if new.budget_usd == was.budget_usd else new.budget_usd,
            by_admins=part,
        )
        changes = _altered(where, "budget", _dollars(was.budget_usd), _dollars(new.budget_usd))
        changes += _altered(where, "level", _level(was.level), _level(new.level))
        return event, changes + self._rule_changes(where, was.rules, new.rules)

    def _space_id(self, title: str, path: str) -> str:
        with _at(f"{path}.title"):
            return the_one("space of yours", title, *self._known.space_names)

    def _with_ids(self, rules: tuple[Rule, ...], path: str) -> tuple[Rule, ...]:
        def ids(index: int, field: str) -> tuple[str, ...] | None:
            names = getattr(rules[index], field)
            with _at(f"{path}rules[{index}].{field}"):
                return names and tuple(stored_approver(self._draft, each) for each in names)

        return tuple(
            evolve(rule, approvers=ids(index, "approvers"), escalate_to=ids(index, "escalate_to"))
            for index, rule in enumerate(rules)
        )

    def _rule_changes(
        self, where: str, was: tuple[Rule, ...], new: tuple[Rule, ...]
    ) -> list[Change]:
        """The order of rules means nothing, so it is no change."""

        def words(rule: Rule) -> str:
            return describe(rule, self._people) + (f" ({rule.reason})" if rule.reason else "")

        # A file cannot say an empty `when`.
        was = tuple(evolve(rule, when=None) if rule.when == When() else rule for rule in was)
        before, after = RuleSet(was), RuleSet(new)
        removed = [Change("-", where, words(rule)) for rule in was if rule not in after]
        return removed + [Change("+", where, words(rule)) for rule in new if rule not in before]


def _as_a_member(
    draft: Draft, sender: Actor, admit: Callable[..., object], event: workspace.HarnessEvent
) -> None:
    if event.space_id:
        require_member(draft, sender, event.space_id)
    admit(draft, sender, event, Prepared())


def _altered(where: str, what: str, was: object, new: object) -> list[Change]:
    return [] if was == new else [Change("~", where, f"{what} from {was} to {new}")]


def _level(level: Level | None) -> str:
    return "its owner's choice" if level is None else str(level)


def _dollars(amount: Decimal | None) -> str:
    return "none" if amount is None else f"${amount.normalize():,f}"
