"""Between the names in a policy file and the ids that Chips stores."""

from contextlib import suppress

from attrs import evolve

from chips.core.access import may_change
from chips.core.actions import Rule
from chips.core.fields import NamesApprover, is_persons_name
from chips.core.limits import workspace_policy_for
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


class Directory:
    """The people, harnesses and spaces that one person's file may name."""

    def __init__(self, state: State, reader: Actor) -> None:
        self.people = roster(state).people
        self.groups = roster(state).groups
        self.policy = workspace_policy_for(state, reader)
        state.foresee((Person, each) for each in self.people)
        ids = [h for each in self.people for h in state.get(Person, each).harnesses]
        state.foresee((Harness, each) for each in ids)
        every = (state.get(Harness, each) for each in ids)
        self.harnesses = {h.harness_id: h for h in every if may_change(state, reader, h)}
        self.harness_names = harness_names(state, self.harnesses.values())
        with_policy = [each.space_id for each in self.policy.spaces]
        with_policy += (each for harness in self.harnesses.values() for each in harness.spaces)
        state.foresee((Space, each) for each in with_policy)
        spaces = [*spaces_of(state, reader.id), *(state.get(Space, each) for each in with_policy)]
        self.space_names = space_names(state, spaces)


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

    def table(harness: Harness) -> HarnessTable:
        return HarnessTable(
            name=names[harness.harness_id],
            level=harness.policy.autonomy,
            budget_usd=harness.budget_usd,
            rules=named(harness.policy.rules),
            spaces=tuple(
                HarnessSpaceTable(title=titles[each], level=its.autonomy, rules=named(its.rules))
                for each, its in harness.spaces.items()
            ),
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
