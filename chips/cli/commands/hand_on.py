"""`chips hand-on`."""

import click

from chips.cli.asks import ask_argument, fetch_approval
from chips.cli.device import Client
from chips.cli.terminal.cards import ask_id
from chips.cli.terminal.output import say


@click.command("hand-on")
@ask_argument
@click.argument("to")
@click.option("--reason", help="A note, shown on their card.")
def hand_on(typed: str, to: str, reason: str | None) -> None:
    """Hand an approval to someone else.

    TO is a person's name or id, `owner`, `any`, `role:NAME` or `group:NAME`.
    """
    client = Client.load()
    approval = fetch_approval(client, typed)
    is_group = to in ("owner", "any") or to.startswith(("role:", "group:"))
    approver = to if is_group else client.person(to)["id"]
    client.send("approval.routed", approval_id=ask_id(approval), to=approver, reason=reason)
    say(f"Handed to {to}: {approval['headline']}")
