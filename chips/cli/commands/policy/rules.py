"""`chips policy allow`, `ask`, `deny` and `remove`."""

from functools import partial
from typing import Any

import click

from chips.cli.device import Client, Record
from chips.cli.policy_scope import (
    SHELL,
    Scope,
    numbered,
    read_dollars,
    read_json,
    risk_option,
    scopes_of,
    which_harness,
    which_space,
)
from chips.cli.terminal.cards import rule_text
from chips.cli.terminal.output import note, say
from chips.client.errors import Failure


def _adding(decision: str, summary: str) -> click.Command:
    @click.command(decision, short_help=summary, help=f"{summary} PREFIX is how a command starts.")
    @click.argument("prefixes", metavar="[PREFIX]", nargs=-1)
    @click.option(
        "--kind", metavar="GLOB", help=f"Such as 'file.*'.  [default with a command: {SHELL}]"
    )
    @click.option("--exact", metavar="COMMAND", help="This command and no other.")
    @click.option(
        "--input", "given", metavar="JSON", callback=read_json, help="This input exactly."
    )
    @risk_option
    @click.option("--external", is_flag=True, help="Actions marked external.")
    @click.option("--irreversible", is_flag=True, help="Actions marked irreversible.")
    @click.option("--over", metavar="USD", help="Actions that spend more than this.")
    @click.option("--approver", multiple=True, help="owner, any, role:NAME, or a person.")
    @click.option("--reason", help="Told to the agent and the approver.")
    @which_harness
    @which_space
    def add(
        harness: str | None, space: str | None, approver: tuple[str, ...], **typed: Any
    ) -> None:
        rule = _rule_from(decision, **typed)
        scope = Scope.named(harness, space)
        if approver:
            rule["approvers"] = [_approver(scope.client, name) for name in approver]
        scope.change(partial(_with_rule, rule))
        say(f"{scope}: {rule_text(rule)}")
        level = scope.policy["autonomy"]
        if scope.space and scope.space["space_id"] not in scope.harness["spaces"]:
            note(f"That space now has a policy of its own, at level {level}.")
        if decision == "allow" and level == 0:
            note("Allow rules do nothing at level 0.")

    return add


allow = _adding("allow", "Add a rule that allows without asking.")
ask = _adding("ask", "Add a rule that always asks.")
deny = _adding("deny", "Add a rule that denies without asking.")


def _rule_from(decision: str, prefixes: tuple[str, ...], **typed: Any) -> Record:
    if len(prefixes) > 1:
        # As several prefixes, `allow npm test` would allow all of npm.
        raise click.UsageError(f"Give one prefix, in quotes: '{' '.join(prefixes)}'.")
    narrowing = {
        "starts_with": list(prefixes) or None,
        "command": typed["exact"],
        "input": typed["given"],
        "risk": list(typed["risk"]) or None,
        "external": typed["external"] or None,
        "irreversible": typed["irreversible"] or None,
        "money_usd_over": None if typed["over"] is None else read_dollars(typed["over"]),
    }
    when = {name: value for name, value in narrowing.items() if value is not None}
    names_command = "starts_with" in when or "command" in when
    if typed["kind"] is None and not names_command and (decision == "allow" or not when):
        raise click.UsageError("Give a command's PREFIX, --exact COMMAND or --kind GLOB.")
    match = typed["kind"] if typed["kind"] is not None else SHELL if names_command else "*"
    optional = {"when": when, "reason": typed["reason"]}
    return {"match": match, "decision": decision} | {k: v for k, v in optional.items() if v}


def _approver(client: Client, name: str) -> str:
    return (
        name if name in ("owner", "any") or name.startswith("role:") else client.person(name)["id"]
    )


@click.command()
@click.argument("numbers", metavar="NUMBER...", type=int, nargs=-1, required=True)
@which_harness
def remove(numbers: tuple[int, ...], harness: str | None) -> None:
    """Remove rules, by their numbers in `chips policy`."""
    own = Scope.named(harness)
    scopes = scopes_of(own.client, own.harness)
    rules = dict(numbered(scopes))
    if missing := set(numbers) - rules.keys():
        raise Failure(f"{own} has no rule {min(missing)}. See `chips policy`.")
    for scope in scopes:
        gone = [rule for n, (owner, rule) in rules.items() if owner is scope and n in numbers]
        if gone:
            scope.change(partial(_without_rules, gone))
        for rule in gone:
            say(f"Removed from {scope}: {rule_text(rule)}")


def _with_rule(rule: Record, policy: Record) -> Record:
    return {} if rule in policy["rules"] else {"rules": [*policy["rules"], rule]}


def _without_rules(gone: list[Record], policy: Record) -> Record:
    rules = list(policy["rules"])
    for rule in gone:
        if rule in rules:  # Someone else may have removed it first.
            rules.remove(rule)
    return {"rules": rules}


COMMANDS = (allow, ask, deny, remove)
