"""Asking before a step that cannot be undone."""

import click

from chips.cli.terminal.output import interactive
from chips.core.text import visible

yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")


def confirm(question: str, yes: bool) -> None:
    """A script is taken at its word; a person at a terminal is asked first."""
    if interactive() and not yes:
        click.confirm(visible(question), abort=True)
