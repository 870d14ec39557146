"""Changing the workspace's policy or a harness's. A member may only tighten what admins set."""

from decimal import Decimal

from attrs import evolve

from chips.core import limits
from chips.core.access import governed_harness, is_admin, require_admin, require_member
from chips.core.actions import Level, Rule
from chips.core.admission.budgets import warn_of_budget
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events import workspace
from chips.core.events.workspace import AdminsPart, WorkspacePolicy
from chips.core.log import Actor, Entry
from chips.core.names import people_labels, roster, stored_approver, unknown_in
from chips.core.policy import describe, fault_in
from chips.core.records.workspace import Harness
from chips.core.refusals import Forbidden, InvalidEvent, NotFound
from chips.core.rule_sets import RuleSet

_STALE = "The policy has changed since you read it. Try again."


def _settled(draft: Draft, rule: Rule, path: str) -> Rule:
    def with_ids(field: str) -> tuple[str, ...] | None:
        names = getattr(rule, field)
        try:
            return names and tuple(_known_approver(draft, name) for name in names)
        except NotFound as unknown:
            raise InvalidEvent.at(f"{path}.{field}", _cannot_work(unknown.message)) from None

    if fault := fault_in(rule):
        raise InvalidEvent.at(path, _cannot_work(fault))
    return evolve(rule, approvers=with_ids("approvers"), escalate_to=with_ids("escalate_to"))


def _cannot_work(cause: str) -> str:
    return f"cannot work: {cause.rstrip('.')}"


def _known_approver(draft: Draft, name: str) -> str:
    if fault := unknown_in(name, roster(draft).groups):
        raise NotFound(fault)
    return stored_approver(draft, name)


def _all_settled(
    draft: Draft, rules: tuple[Rule, ...], path: str, earlier: tuple[Rule, ...]
) -> tuple[Rule, ...]:
    known = RuleSet(earlier)
    return tuple(
        rule if rule in known else _settled(draft, rule, f"{path}.rules[{index}]")
        for index, rule in enumerate(rules)
    )


def set_workspace_policy(
    draft: Draft,
    sender: Actor,
    key: str | None,
    policy: WorkspacePolicy,
    replaces: WorkspacePolicy | None = None,
) -> Entry:
    require_admin(draft, sender, "change the workspace's policy")
    was = limits.workspace_policy(draft)
    if replaces not in (None, was):
        raise InvalidEvent(_STALE, stale=True)
    spaces = []
    for index, local in enumerate(policy.spaces):
        path = f"policy.spaces[{index}]"
        if any(each.space_id == local.space_id for each in policy.spaces[:index]):
            raise InvalidEvent.at(path, "names a space for the second time")
        if all(each.space_id != local.space_id for each in was.spaces):
            require_member(draft, sender, local.space_id)
        rules = _all_settled(draft, local.rules, path, was.rules_in(local.space_id))
        spaces.append(evolve(local, rules=rules))
    rules = _all_settled(draft, policy.rules, "policy", was.rules)
    policy = evolve(policy, rules=rules, spaces=tuple(spaces))
    return draft.append(sender, workspace.WorkspacePolicySet(idempotency_key=key, policy=policy))


def require_permitted_level(draft: Draft, level: Level, space_id: str | None) -> None:
    highest = limits.workspace_policy(draft).highest_level_in(space_id)
    if level > highest:
        raise Forbidden(f"The workspace's policy allows level {highest} at most.")


def set_policy(draft: Draft, sender: Actor, event: workspace.PolicyUpdated, _: Prepared) -> Entry:
    harness = governed_harness(draft, sender, event.harness_id, "change its policy")
    was = limits.own_policy(harness, event.space_id)
    if event.replaces not in (None, was):
        raise InvalidEvent(_STALE, stale=True)
    rules = _all_settled(draft, event.policy.rules, "policy", was.rules)
    event = evolve(event, policy=evolve(event.policy, rules=rules), replaces=None)
    if event.policy.autonomy > was.autonomy:
        require_permitted_level(draft, event.policy.autonomy, event.space_id)
    if event.budget_usd is not None and event.budget_usd != harness.budget_usd:
        most = limits.workspace_policy(draft).budget_usd
        _require_within(event.budget_usd, most, "The workspace's policy")
    if not is_admin(draft, sender):
        _require_no_looser(draft, harness, event)
    entry = draft.append(sender, event)
    warn_of_budget(draft, event.harness_id)
    return entry


def _require_no_looser(draft: Draft, harness: Harness, event: workspace.PolicyUpdated) -> None:
    kept = RuleSet(event.policy.rules)
    for rule in limits.admins_rules(harness, event.space_id):
        if rule not in kept:
            words = describe(rule, people_labels(draft))
            raise Forbidden(f"An admin set the rule “{words}”, and only an admin may change it.")
    level, highest = event.policy.autonomy, limits.admins_level(harness, event.space_id)
    if level > max(highest, limits.own_policy(harness, event.space_id).autonomy):
        raise Forbidden(f"An admin set level {highest} for this harness. You may only lower it.")
    if event.budget_usd is not None:
        _require_within(event.budget_usd, limits.admins_part(harness, None).budget_usd, "An admin")


def _require_within(budget: Decimal, most: Decimal | None, setter: str) -> None:
    if most is not None and budget > most:
        raise Forbidden(f"{setter} allows this harness ${most:f} a month at most.")


def clear_policy(draft: Draft, sender: Actor, event: workspace.PolicyCleared, _: Prepared) -> Entry:
    harness = governed_harness(draft, sender, event.harness_id, "change its policy")
    if limits.admins_part(harness, event.space_id) != AdminsPart():
        require_admin(draft, sender, "clear a policy that an admin set")
    return draft.append(sender, event)


def clear_budget(draft: Draft, sender: Actor, event: workspace.BudgetCleared, _: Prepared) -> Entry:
    harness = governed_harness(draft, sender, event.harness_id, "change its policy")
    if limits.admins_part(harness, None).budget_usd is not None:
        require_admin(draft, sender, "lift a budget that an admin set")
    return draft.append(sender, event)
