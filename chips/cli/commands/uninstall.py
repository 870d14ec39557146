"""`chips uninstall`."""

import click

from chips.cli.commands.disconnect import take_out
from chips.cli.confirming import confirm, yes_option
from chips.cli.terminal.output import note, say
from chips.hooks.harnesses.known import setups
from chips.install import checks, keeping_up, removal, system_account
from chips.install.supervisors import installed_service


@click.command()
@click.option("--data", is_flag=True, help="Also delete the database and the keys, for good.")
@click.option("--system", is_flag=True, help="As root: the system's service and managed hooks.")
@yes_option
def uninstall(data: bool, system: bool, yes: bool) -> None:
    """Remove the hooks and the service. The data stays, unless told."""
    if system:
        system_account.require_root()
    folder, service = removal.data_folder(system), installed_service(system)
    if data:
        confirm(f"Delete the database and the keys in {folder}? This cannot be undone.", yes)
        if not service:
            removal.require_stopped(folder)
    for setup in setups():  # First, while Chips can still revoke their tokens.
        if checks.is_connected(setup, managed=system):
            take_out(setup, managed=system)
    if service:
        keeping_up.uninstall(service)
        say("The service is stopped and removed.")
    if data:
        removal.delete_systems_data() if system else removal.delete_users_data()
        say(f"The data in {folder} is deleted.")
    elif folder.exists():
        say(f"The data stays in {folder}. With --data this command deletes it.")
    if system:
        removal.delete_roots_copies()
    elif installed_service(True) or any(checks.is_connected(each, True) for each in setups()):
        note("What root installed remains. To remove that: sudo chips uninstall --system")
    say("To remove the program itself: uv tool uninstall chips, or the same with pipx or pip.")
