"""`chips pair`."""

import click

from chips.cli.device import Client
from chips.cli.pairing import show_code
from chips.cli.terminal.output import json_option


@click.command()
@json_option
def pair(as_json: bool) -> None:
    """Show a code and its QR, to pair your phone or another device of your own.

    For someone else, use `chips people invite` or `chips people code`.
    """
    show_code(Client.load().post("/pairing-codes"), as_json)
