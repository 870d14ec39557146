"""`chips open`."""

import click

from chips.cli.pairing import open_paired


@click.command("open")
def open() -> None:
    """Open the app in this machine's browser, already paired."""
    open_paired()
