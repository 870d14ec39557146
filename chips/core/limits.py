"""The policy that holds for a harness, once the workspace's and its admins' are laid over it."""

from decimal import Decimal

from attrs import evolve, frozen

from chips.core.access import is_admin, is_member
from chips.core.actions import Level, Policy, Rule
from chips.core.events.workspace import AdminsPart, WorkspacePolicy
from chips.core.log import Actor
from chips.core.records.workspace import EVERYWHERE, CurrentPolicy, Harness
from chips.core.state import State

_NO_POLICY = WorkspacePolicy(highest_level=3, rules=())
_NO_PART = AdminsPart()


@frozen(kw_only=True)
class InForce:
    """`workspace_rules` are all that admins set, and `rules` the rest."""

    level: Level
    highest_level: Level
    rules: tuple[Rule, ...]
    workspace_rules: tuple[Rule, ...]
    budget_usd: Decimal | None


def workspace_policy(state: State) -> WorkspacePolicy:
    current = state.find(CurrentPolicy, CurrentPolicy.ID)
    return current.policy if current else _NO_POLICY


def workspace_policy_for(state: State, reader: Actor) -> WorkspacePolicy:
    """Only admins see what holds in spaces that they are not in."""
    policy, sees_all = workspace_policy(state), is_admin(state, reader)
    shown = [each for each in policy.spaces if sees_all or is_member(state, reader, each.space_id)]
    return evolve(policy, spaces=tuple(shown))


def default_space_policy(harness: Harness) -> Policy:
    return evolve(harness.policy, rules=())


def own_policy(harness: Harness, space_id: str | None) -> Policy:
    if space_id is None:
        return harness.policy
    return harness.spaces.get(space_id) or default_space_policy(harness)


def admins_part(harness: Harness, space_id: str | None) -> AdminsPart:
    return harness.by_admins.get(space_id or EVERYWHERE, _NO_PART)


def admins_rules(harness: Harness, space_id: str | None) -> tuple[Rule, ...]:
    rules = own_policy(harness, space_id).rules
    return tuple(rules[index] for index in admins_part(harness, space_id).rules)


def admins_level(harness: Harness, space_id: str | None) -> Level:
    """The level that an admin last gave the harness there, which its owner may only lower."""
    levels = admins_part(harness, space_id).level, admins_part(harness, None).level
    return next((level for level in levels if level is not None), 3)


def _lower(one: Decimal | None, other: Decimal | None) -> Decimal | None:
    return other if one is None else one if other is None else min(one, other)


def budget_in_force(state: State, harness: Harness) -> Decimal | None:
    return _lower(harness.budget_usd, workspace_policy(state).budget_usd)


def policy_in_force(state: State, harness: Harness, space_id: str | None) -> InForce:
    workspace = workspace_policy(state)
    highest, by_admins = workspace.highest_level_in(space_id), workspace.rules_in(space_id)
    if harness.by_admins:
        highest = min(highest, admins_level(harness, space_id))
    own = list[Rule]()
    for place in (None, space_id) if space_id in harness.spaces else (None,):
        policy = own_policy(harness, place)
        if policy.rules:
            theirs = set(admins_part(harness, place).rules)
            own += (rule for index, rule in enumerate(policy.rules) if index not in theirs)
            by_admins += admins_rules(harness, place)
    return InForce(
        level=min(policy.autonomy, highest),
        highest_level=highest,
        rules=tuple(own),
        workspace_rules=by_admins,
        budget_usd=_lower(harness.budget_usd, workspace.budget_usd),
    )
