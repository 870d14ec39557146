"""Seeing policy, and setting levels and budgets."""

import click

from chips.cli.device import Client
from chips.cli.listing import harness_option
from chips.cli.policy_scope import (
    Scope,
    numbered,
    read_dollars,
    scopes_of,
    which_harness,
    which_space,
)
from chips.cli.terminal.cards import rule_text
from chips.cli.terminal.output import (
    json_option,
    money,
    note,
    print_json,
    say,
)
from chips.core.policy import LEVELS


def _level_text(level: int) -> str:
    return f"level {level}, which {LEVELS[level]}"


@click.command("list")
@harness_option
@json_option
def list_policies(harness: str | None, as_json: bool) -> None:
    """Each harness's level, rules and budget."""
    client = Client.load()
    harnesses = [client.harness(harness)] if harness else client.harnesses()
    if as_json:
        return print_json(harnesses)
    for each in harnesses:
        scopes = scopes_of(client, each)
        for scope in scopes:
            say(f"{scope}: {_level_text(scope.policy['autonomy'])}", bold=True)
            for number, (owner, rule) in numbered(scopes):
                if owner is scope:
                    asks = (
                        f", answered by {', '.join(rule['approvers'])}"
                        if rule.get("approvers")
                        else ""
                    )
                    reason = f" ({rule['reason']})" if rule.get("reason") else ""
                    say(f"  {number}. {rule_text(rule)}{asks}{reason}")
        if each["budget_usd"] is not None:
            say(f"  Budget: {money(each['month_usd'])} of {money(each['budget_usd'])} this month")
        if each["standing"]:
            say(f"  Standing answers: {len(each['standing'])}. See `chips policy standing`.")
    return None if harnesses else note("No harnesses. See `chips connect`.")


show = click.Command("show", None, list_policies.callback, list_policies.params, hidden=True)


@click.command()
@click.argument("number", metavar="LEVEL", type=click.IntRange(0, 3))
@which_harness
@which_space
def level(number: int, harness: str | None, space: str | None) -> None:
    """Set the level, from 0 (asks about everything) to 3."""
    scope = Scope.named(harness, space)
    scope.change(lambda _: {"autonomy": number})
    say(f"{scope} is at {_level_text(number)}.")
    if scope.harness["spaces"] and not space:
        note("A space with a policy of its own keeps its level. See `chips policy`.")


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
def budget(amount: str, harness: str | None) -> None:
    """Set a monthly budget, past which everything asks."""
    usd = None if amount.strip().lower() == "none" else read_dollars(amount)
    scope = Scope.named(harness)
    if usd is None:
        scope.send("budget.cleared")
        say(f"{scope} has no budget.")
    else:
        scope.change(lambda _: {}, budget_usd=usd)
        say(f"{scope} may spend {money(usd)} a month before everything asks.")


COMMANDS = (list_policies, show, level, budget, clear)
