"""`chips deny`."""

import click

from chips.cli.asks import ask_argument, decide, fetch_ask
from chips.cli.device import Client
from chips.cli.terminal.cards import ask_id, ask_path
from chips.cli.terminal.output import say
from chips.client.errors import Refused
from chips.core.ids import read_id


@click.command()
@ask_argument
@click.option("--reason", help="Told to the agent, so that it can try another way.")
def deny(typed: str, reason: str | None) -> None:
    """Refuse an action.

    A harness's owner and admins can also deny an ask that waits for others, or close a question.
    From outside its space, give its whole id.
    """
    client = Client.load()
    try:
        ask = fetch_ask(client, typed)
    except Refused as refusal:
        identifier = read_id(typed.strip(), "apr", "qst")
        if refusal.status != 404 or identifier is None:
            raise
    else:
        if "approval_id" in ask:
            return say(decide(client, ask, "denied", reason=reason))
        identifier = ask_id(ask)
    client.request("DELETE", ask_path(identifier), reason=reason)
    return say(f"Closed: {identifier}")
