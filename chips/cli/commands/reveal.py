"""`chips reveal`."""

import click

from chips.cli.asks import ask_argument, fetch_ask
from chips.cli.device import Client
from chips.cli.terminal.cards import ask_id, ask_path
from chips.cli.terminal.output import json_option, note, print_json, say


@click.command()
@ask_argument
@json_option
def reveal(typed: str, as_json: bool) -> None:
    """Show the values behind an open ask's masks."""
    client = Client.load()
    secrets = client.get(f"{ask_path(ask_id(fetch_ask(client, typed)))}/secrets")["secrets"]
    if as_json:
        print_json(secrets)
        return
    for mask, value in secrets.items():
        say(f"{mask}  {value}")
    if not secrets:
        note("This ask has no values to reveal.")
