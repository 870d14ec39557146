"""Seeing policy, and setting levels and budgets."""

from itertools import count

import click

from chips.cli.commands.policy.changing import (
    AnyScope,
    for_workspace,
    scope_of,
    scope_options,
    show_replay,
)
from chips.cli.commands.policy.workspace import WorkspaceScope
from chips.cli.device import Client
from chips.cli.listing import harness_option
from chips.cli.policy_scope import Scope, read_dollars, scopes_of, space_finder, which_harness
from chips.cli.terminal.output import json_option, money, note, print_json, say
from chips.client.errors import Refused
from chips.client.values import Record
from chips.core.policy import LEVELS


def workspace_scopes(whole: WorkspaceScope) -> list[WorkspaceScope]:
    local = whole.shown["policy"].get("spaces", ())
    spaces = map(space_finder(whole.client), (each["space_id"] for each in local))
    return [whole, *(WorkspaceScope(whole.client, whole.shown, space) for space in spaces)]


def _level_text(scope: AnyScope, level: int) -> str:
    bound = "at most " if isinstance(scope, WorkspaceScope) else ""
    return f"{bound}level {level}, which {LEVELS[level]}"


@click.command("list")
@harness_option
@click.option("--workspace", is_flag=True, help="Only what holds for every harness.")
@json_option
def list_policies(harness: str | None, workspace: bool, as_json: bool) -> None:
    """Each harness's level, rules and budget."""
    if workspace:
        whole = WorkspaceScope.load()
        return print_json(whole.shown["policy"]) if as_json else _show_workspace(whole)
    client = Client.load()
    harnesses = [client.harness(harness)] if harness else client.harnesses()
    if as_json:
        return print_json(harnesses)
    try:
        whole = WorkspaceScope.load()
        if whole.shown["policy"] != {"highest_level": 3, "rules": []}:
            _show_workspace(whole)
    except Refused as refusal:
        if refusal.error.get("code") != "forbidden":  # A guest sees only their harnesses'.
            raise
    for each in harnesses:
        _show_harness(client, each)
    return None if harnesses else note("No harnesses. See `chips connect`.")


def _show_workspace(whole: WorkspaceScope) -> None:
    numbers = count(1)
    for scope in workspace_scopes(whole):
        say(f"{scope}: {_level_text(scope, scope.policy['autonomy'])}", bold=True)
        for rule, words in zip(scope.policy["rules"], scope.words, strict=True):
            say(f"  {next(numbers)}. {_with_reason(rule, words)}")
    if (usd := whole.shown["policy"].get("budget_usd")) is not None:
        say(f"  Budget: {money(usd)} a month each")


def _show_harness(client: Client, harness: Record) -> None:
    numbers = count(1)
    for scope in scopes_of(client, harness):
        say(f"{scope}: {_level_text(scope, scope.notes['level'])}", bold=True)
        for rule, noted in zip(scope.policy["rules"], scope.notes["rules"], strict=True):
            locked = " [an admin's]" if noted["by_admin"] and not noted["removable"] else ""
            say(f"  {next(numbers)}. {_with_reason(rule, noted['words'])}{locked}")
    if (usd := harness.get("budget_in_force_usd")) is not None:
        spent = "" if harness.get("month_usd") is None else f"{money(harness['month_usd'])} of "
        say(f"  Budget: {spent}{money(usd)} this month")
    if harness["standing"]:
        say(f"  Standing answers: {len(harness['standing'])}. See `chips policy standing`.")


def _with_reason(rule: Record, words: str) -> str:
    return f"{words} ({rule['reason']})" if rule.get("reason") else words


show = click.Command("show", None, list_policies.callback, list_policies.params, hidden=True)


@click.command()
@click.argument("number", metavar="LEVEL", type=click.IntRange(0, 3))
@scope_options
def level(
    number: int, harness: str | None, space: str | None, workspace: bool, dry_run: bool
) -> None:
    """Set the level, from 0 (asks about everything) to 3.

    With --workspace, it is the highest level that any harness may have.
    """
    scope = scope_of(harness, space, workspace)
    if dry_run:
        return show_replay(scope, lambda _: {"autonomy": number})
    scope.change(lambda _: {"autonomy": number})
    say(f"{scope} is {'' if workspace else 'at '}{_level_text(scope, number)}.")
    if isinstance(scope, Scope) and scope.harness["spaces"] and not space:
        note("A space with a policy of its own keeps its level. See `chips policy`.")
    return None


@click.command()
@click.option("--space", metavar="TITLE", required=True)
@which_harness
def clear(space: str, harness: str | None) -> None:
    """Drop a space's own level and rules."""
    scope = Scope.named(harness, space)
    scope.send("policy.cleared")
    say(f"{scope} follows the harness's own policy.")


@click.command()
@click.argument("amount", metavar="USD|none")
@which_harness
@for_workspace
def budget(amount: str, harness: str | None, workspace: bool) -> None:
    """Set a monthly budget, past which everything asks."""
    usd = None if amount.strip().lower() == "none" else read_dollars(amount)
    scope = scope_of(harness, None, workspace)
    if usd is None:
        scope.clear_budget()
        say(f"{scope} has no budget{' but its own' if workspace else ''}.")
    else:
        scope.change(lambda _: {}, budget_usd=usd)
        say(f"{scope} may spend {money(usd)} a month before everything asks.")


COMMANDS = (list_policies, show, level, budget, clear)
