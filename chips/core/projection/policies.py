"""The workspace's policy, each harness's, and which part of a harness's an admin set."""

from attrs import evolve

from chips.core import limits
from chips.core.access import live_harness_ids
from chips.core.events import workspace
from chips.core.events.workspace import AdminsPart
from chips.core.log import Entry
from chips.core.records.cost import Tally
from chips.core.records.workspace import EVERYWHERE, CurrentPolicy, Harness, Person
from chips.core.rule_sets import RuleSet
from chips.core.state import State


def set_workspace_policy(event: workspace.WorkspacePolicySet, entry: Entry, state: State) -> None:
    was = limits.workspace_policy(state)
    state.put(CurrentPolicy(policy=event.policy))
    if event.policy.budget_usd != was.budget_usd:
        owned = live_harness_ids(state)
        state.foresee((Tally, each) for each in owned)
        for harness_id in owned:
            state.update(Tally, harness_id, warned_percent=0)


def set_policy(event: workspace.PolicyUpdated, entry: Entry, state: State) -> None:
    harness = state.get(Harness, event.harness_id)
    part = event.by_admins or _admins_part_after(event, state.get(Person, entry.actor.id), harness)
    harness = _with_part(harness, event.space_id, part)
    if event.space_id:
        harness = evolve(harness, spaces=harness.spaces | {event.space_id: event.policy})
    else:
        harness = evolve(harness, policy=event.policy)
    if event.budget_usd is not None:
        if event.budget_usd != harness.budget_usd:
            state.update(Tally, event.harness_id, warned_percent=0)
        harness = _with_budget(event, entry, harness)
    state.put(harness)


def _admins_part_after(
    event: workspace.PolicyUpdated, sender: Person, harness: Harness
) -> AdminsPart:
    """A rule is an admin's if an admin added it, and so is a level set for someone else."""
    was, new = limits.own_policy(harness, event.space_id), event.policy
    part = limits.admins_part(harness, event.space_id)
    held = RuleSet(limits.admins_rules(harness, event.space_id))
    before, after = RuleSet(was.rules), RuleSet(new.rules)
    rules = [
        index
        for index, rule in enumerate(new.rules)
        if rule in held or (sender.is_admin and after.count(rule) > before.count(rule))
    ]
    level = part.level
    sets_level = new.autonomy != was.autonomy or (new == was and event.budget_usd is None)
    if sender.id != harness.owner_id and sets_level:
        level = new.autonomy
    elif level is not None and new.autonomy > level:
        level = None
    return evolve(part, rules=tuple(rules), level=level)


def _with_budget(event: workspace.PolicyUpdated, entry: Entry, harness: Harness) -> Harness:
    assert event.budget_usd is not None
    part = limits.admins_part(harness, None)
    if entry.actor.id != harness.owner_id:
        part = evolve(part, budget_usd=event.budget_usd)
    elif part.budget_usd is not None and event.budget_usd > part.budget_usd:
        part = evolve(part, budget_usd=None)
    return evolve(_with_part(harness, None, part), budget_usd=event.budget_usd)


def _with_part(harness: Harness, space_id: str | None, part: AdminsPart) -> Harness:
    parts = harness.by_admins | {space_id or EVERYWHERE: part}
    return evolve(harness, by_admins={key: p for key, p in parts.items() if p != AdminsPart()})


def clear_policy(event: workspace.PolicyCleared, entry: Entry, state: State) -> None:
    harness = _with_part(state.get(Harness, event.harness_id), event.space_id, AdminsPart())
    spaces = {each: policy for each, policy in harness.spaces.items() if each != event.space_id}
    state.put(evolve(harness, spaces=spaces))


def clear_budget(event: workspace.BudgetCleared, entry: Entry, state: State) -> None:
    harness = state.get(Harness, event.harness_id)
    part = evolve(limits.admins_part(harness, None), budget_usd=None)
    state.put(evolve(_with_part(harness, None, part), budget_usd=None))
