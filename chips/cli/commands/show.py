"""`chips show`."""

import click

from chips.cli.asks import ask_argument, fetch_ask
from chips.cli.device import Client
from chips.cli.terminal.cards import card, print_lines
from chips.cli.terminal.output import json_option, print_json


@click.command()
@ask_argument
@json_option
def show(typed: str, as_json: bool) -> None:
    """Show an approval or a question, whole."""
    ask = fetch_ask(Client.load(), typed)
    print_json(ask) if as_json else print_lines(card(ask))
