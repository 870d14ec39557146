"""`chips away`."""

import click

from chips.cli.device import Client
from chips.cli.terminal.output import say


@click.command()
@click.argument("switch", type=click.Choice(["on", "off", "status"], False), default="on")
def away(switch: str) -> None:
    """Have finished agents wait for your reply.

    While it is on, an agent of yours that ends its turn sends you a card, and your reply becomes
    its next instruction. `chips away off` lets the waiting ones finish.
    """
    client = Client.load()
    if switch != "status":
        client.send("presence.updated", away=switch == "on")
    if client.get("/me")["away"]:
        say("You are away: a finished agent waits for your reply. Back? `chips away off`")
    else:
        say("You are not away: agents end their turns as usual.")
