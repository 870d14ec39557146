"""`chips disconnect`."""

import click

from chips.cli.terminal.output import note, say
from chips.client.errors import Failure
from chips.hooks.harnesses.known import names, setup_of
from chips.hooks.harnesses.setup import Setup
from chips.install import checks, connecting, system_account


@click.command()
@click.argument("harness", type=click.Choice(names(), case_sensitive=False))
@click.option("--managed", is_flag=True, help="As root: take out what `connect --managed` put in.")
def disconnect(harness: str, managed: bool) -> None:
    """Take Chips's hooks out of an agent's settings.

    It revokes their token, and works while Chips is down. The harness keeps its rules for the next
    `chips connect`; `chips harnesses remove` retires it.
    """
    setup = setup_of(harness)
    if managed:
        system_account.require_root()
    was_connected = take_out(setup, managed)
    if not managed and checks.is_connected(setup, managed=True):
        remain = f"The managed hooks of {setup.harness.title} remain."
        way = f"Only root can take them out: sudo chips disconnect {harness} --managed"
        if not was_connected:
            raise Failure(f"{remain} {way}")
        note(remain)
    elif not was_connected:
        note(f"{setup.harness.title} was not connected.")


def take_out(setup: Setup, managed: bool) -> bool:
    """Returns whether it was connected."""
    if (left_to_do := connecting.disconnect(setup, managed)) is None:
        return False
    say(f"{setup.harness.title} is disconnected. Restart it if it is running.")
    if left_to_do:
        note(left_to_do)
    return True
