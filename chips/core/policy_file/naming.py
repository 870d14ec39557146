"""Between the names in a policy file and the ids that Chips stores."""

from contextlib import suppress
from decimal import Decimal

from attrs import evolve, frozen

from chips.core import limits
from chips.core.access import live_harnesses, may_change
from chips.core.actions import Level, Rule
from chips.core.fields import NamesApprover, is_persons_name
from chips.core.log import Actor
from chips.core.names import harness_names, labels, roster, space_names, with_id_tail
from chips.core.policy_file.shape import (
    GroupTable,
    HarnessSpaceTable,
    HarnessTable,
    PolicyFile,
    SpaceTable,
)
from chips.core.records.workspace import Harness, Person, Space
from chips.core.state import State
from chips.core.ties import spaces_of


@frozen
class Stated:
    """What a file says of a harness's policy, everywhere or in one space."""

    level: Level | None = None
    rules: tuple[Rule, ...] = ()
    budget_usd: Decimal | None = None


class Directory:
    """The people, harnesses and spaces that one person's file may name."""

    def __init__(self, state: State, reader: Actor) -> None:
        self.people = roster(state).people
        self.groups = roster(state).groups
        self.policy = limits.workspace_policy_for(state, reader)
        every = live_harnesses(state)
        self.harnesses = {h.harness_id: h for h in every if may_change(state, reader, h)}
        admins = (each for each in self.people if state.get(Person, each).is_admin)
        self._peers = {reader.id, *admins}
        self.harness_names = harness_names(state, self.harnesses.values())
        with_policy = [each.space_id for each in self.policy.spaces]
        with_policy += (each for harness in self.harnesses.values() for each in harness.spaces)
        state.foresee((Space, each) for each in with_policy)
        spaces = [*spaces_of(state, reader.id), *(state.get(Space, each) for each in with_policy)]
        self.space_names = space_names(state, spaces)

    def is_a_members(self, harness: Harness) -> bool:
        """Of such a harness a file holds only what admins set, and leaves the owner's part be."""
        return harness.owner_id not in self._peers

    def stated(self, harness: Harness, space_id: str | None) -> Stated:
        if self.is_a_members(harness):
            part = limits.admins_part(harness, space_id)
            return Stated(part.level, limits.admins_rules(harness, space_id), part.budget_usd)
        policy = limits.own_policy(harness, space_id)
        return Stated(policy.autonomy, policy.rules, None if space_id else harness.budget_usd)

    def stated_spaces(self, harness: Harness) -> list[str]:
        is_whole = not self.is_a_members(harness)
        return [each for each in harness.spaces if is_whole or each in harness.by_admins]


def exported(directory: Directory, harnesses: list[Harness]) -> PolicyFile:
    people = {each: _as_approver(name, each) for each, name in labels(directory.people).items()}
    titles, names = labels(*directory.space_names), labels(*directory.harness_names)

    def by_name(ids: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return ids and tuple(people.get(each, each) for each in ids)

    def named(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        return tuple(
            evolve(rule, approvers=by_name(rule.approvers), escalate_to=by_name(rule.escalate_to))
            for rule in rules
        )

    def table_in(harness: Harness, space_id: str) -> HarnessSpaceTable:
        its = directory.stated(harness, space_id)
        return HarnessSpaceTable(title=titles[space_id], level=its.level, rules=named(its.rules))

    def table(harness: Harness) -> HarnessTable:
        its = directory.stated(harness, None)
        return HarnessTable(
            name=names[harness.harness_id],
            level=its.level,
            budget_usd=its.budget_usd,
            rules=named(its.rules),
            spaces=tuple(table_in(harness, each) for each in directory.stated_spaces(harness)),
        )

    policy = directory.policy
    return PolicyFile(
        highest_level=policy.highest_level,
        budget_usd=policy.budget_usd,
        groups=tuple(
            GroupTable(name=name, members=by_name(ids) or ())
            for name, ids in sorted(directory.groups.items())
        ),
        rules=named(policy.rules),
        spaces=tuple(
            SpaceTable(
                title=titles[each.space_id],
                highest_level=each.highest_level,
                rules=named(each.rules),
            )
            for each in policy.spaces
        ),
        harnesses=tuple(map(table, harnesses)),
    )


def _as_approver(name: str, person_id: str) -> str:
    """Someone may be called “owner”, which in a rule means another person."""
    for spelling in (name, with_id_tail(name, person_id)):
        with suppress(ValueError):
            if is_persons_name(NamesApprover().check(spelling)):
                return spelling
    return person_id
