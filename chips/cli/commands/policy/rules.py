"""`chips policy allow`, `ask`, `deny` and `remove`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from chips.cli.commands.policy.changing import (
    AnyScope,
    dry_run,
    for_workspace,
    scope_of,
    scope_options,
    show_replay,
)
from chips.cli.commands.policy.levels import workspace_scopes
from chips.cli.commands.policy.typed_rules import rule_from, rule_options
from chips.cli.policy_scope import Scope, scopes_of, which_harness
from chips.cli.terminal.output import note, say
from chips.client.errors import Failure
from chips.client.values import Record


def _adding(decision: str, summary: str) -> click.Command:
    @click.command(decision, short_help=summary, help=f"{summary} PREFIX is how a command starts.")
    @rule_options(decision)
    @scope_options
    def add(
        harness: str | None, space: str | None, workspace: bool, dry_run: bool, **typed: Any
    ) -> None:
        rule = rule_from(decision, typed)
        scope = scope_of(harness, space, workspace)
        for field in rule.keys() & {"approvers", "escalate_to"}:
            rule[field] = [_approver(scope, name) for name in rule[field]]
        if dry_run:
            return show_replay(scope, partial(_with_rule, rule))
        is_new = (
            isinstance(scope, Scope)
            and scope.space
            and scope.space["space_id"] not in scope.harness["spaces"]
        )
        if _may_adopt(scope, rule):
            # Adding a copy makes the rule the admin's, and then one is enough.
            scope.change(lambda policy: {"rules": [*policy["rules"], rule]})
            scope.change(partial(_without_rules, [rule]))
        scope.change(partial(_with_rule, rule))
        rules = scope.policy["rules"]
        index = rules.index(rule) if rule in rules else -1
        say(f"{scope}: {scope.words[index]}")
        level = scope.policy["autonomy"]
        if is_new:
            note(f"That space now has a policy of its own, at level {level}.")
        if decision == "allow" and level == 0:
            note("Allow rules do nothing at level 0.")
        elif decision == "allow" and isinstance(scope, Scope):
            highest, noted = scope.notes["highest_level"], scope.notes["rules"][index]
            if highest < 3 and not noted["by_admin"]:
                note(f"The highest level is {highest}, so this allows nothing beyond it.")
        return None

    return add


allow = _adding("allow", "Add a rule that allows without asking.")
ask = _adding("ask", "Add a rule that always asks.")
deny = _adding("deny", "Add a rule that denies without asking.")


def _approver(scope: AnyScope, name: str) -> str:
    """As the server stores it, so that adding a rule twice adds it once."""
    if name in ("owner", "any") or name.lower().startswith(("role:", "group:")):
        return name.lower()
    return str(scope.client.person(name)["id"])


def _may_adopt(scope: AnyScope, rule: Record) -> bool:
    """An admin who adds a rule that a member already has must still make it their own."""
    if not isinstance(scope, Scope):
        return False
    twins = zip(scope.policy["rules"], scope.notes["rules"], strict=True)
    is_members = [not noted["by_admin"] for each, noted in twins if each == rule]
    return (
        bool(is_members)
        and all(is_members)
        and scope.client.get("/me")["role"] in ("owner", "admin")
    )


@click.command()
@click.argument("numbers", metavar="NUMBER...", type=int, nargs=-1, required=True)
@which_harness
@for_workspace
@dry_run
def remove(numbers: tuple[int, ...], harness: str | None, workspace: bool, dry_run: bool) -> None:
    """Remove rules, by their numbers in `chips policy`."""
    own = scope_of(harness, None, workspace)
    scopes: Sequence[AnyScope]
    scopes = scopes_of(own.client, own.harness) if isinstance(own, Scope) else workspace_scopes(own)
    listed = [
        (scope, rule, words)
        for scope in scopes
        for rule, words in zip(scope.policy["rules"], scope.words, strict=True)
    ]
    if missing := set(numbers) - set(range(1, len(listed) + 1)):
        raise Failure(f"{own} has no rule {min(missing)}. See `chips policy`.")
    chosen = [listed[number - 1] for number in sorted(set(numbers))]
    for scope in scopes:
        gone = [(rule, words) for owner, rule, words in chosen if owner is scope]
        without = partial(_without_rules, [rule for rule, _ in gone])
        if gone and dry_run:
            show_replay(scope, without)
        elif gone:
            scope.change(without)
            for _, words in gone:
                say(f"Removed from {scope}: {words}")


def _with_rule(rule: Record, policy: Record) -> Record:
    return {} if rule in policy["rules"] else {"rules": [*policy["rules"], rule]}


def _without_rules(gone: list[Record], policy: Record) -> Record:
    rules = list(policy["rules"])
    for rule in gone:
        if rule in rules:  # Someone else may have removed it first.
            rules.remove(rule)
    return {"rules": rules}


COMMANDS = (allow, ask, deny, remove)
