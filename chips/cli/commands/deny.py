"""`chips deny`."""

import click

from chips.cli.asks import ask_argument, decide, fetch_approval
from chips.cli.device import Client
from chips.cli.terminal.output import say


@click.command()
@ask_argument
@click.option("--reason", help="Told to the agent, so that it can try another way.")
def deny(typed: str, reason: str | None) -> None:
    """Refuse an action."""
    client = Client.load()
    say(decide(client, fetch_approval(client, typed), "denied", reason=reason))
