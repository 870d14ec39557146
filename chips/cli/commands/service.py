"""`chips service`: have systemd or launchd keep `chips up` running."""

import os
from pathlib import Path

import click
from click.core import ParameterSource

from chips.cli.terminal.output import note, say
from chips.client.errors import Failure
from chips.install import keeping_up, system_account
from chips.install.supervisors import Supervisor, installed_service, supervisor_here
from chips.local.addresses import DEFAULT_HOST, DEFAULT_PORT

_NONE = "The service is not installed."
_system_option = click.option(
    "--system", is_flag=True, help="The machine's service, which runs as an account of its own."
)


def _variables_for(options: tuple[str, ...]) -> dict[str, str]:
    """What `chips up` would take from these options and this environment, as its variables.

    That finds a mistake now rather than at boot, and keeps a password off the command line.
    """
    from chips.cli.commands.up import up

    variables = {name: os.environ[name] for name in ("CHIPS_METRICS_TOKEN",) if name in os.environ}
    with up.make_context("chips service install", list(options)) as given:
        for option in up.params:
            name = str(option.name)
            if given.get_parameter_source(name) != ParameterSource.DEFAULT:
                values = given.params[name] if option.multiple else [given.params[name]]
                whole = (each.absolute() if isinstance(each, Path) else each for each in values)
                variables[str(option.envvar)] = " ".join(map(str, whole))
    return variables


@click.group()
def service() -> None:
    """Keep Chips running across reboots."""


@service.command(context_settings={"ignore_unknown_options": True})
@_system_option
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def install(system: bool, options: tuple[str, ...]) -> None:
    """Start Chips now, and whenever the machine does.

    OPTIONS are those of `chips up`. Run it again to change them, or after an upgrade.
    """
    variables = _variables_for(options)
    if not (supervisor := supervisor_here(system)):
        raise Failure(
            "There is no systemd or launchd here. Have your own supervisor run `chips up`."
        )
    if system:
        return _install_for_machine(supervisor, variables)
    if caveat := keeping_up.install_for_user(supervisor, variables):
        note(caveat)
    say(f"Installed {supervisor.path}. Its log: {supervisor.log}")
    return say("If `chips up` is running in a terminal, stop it there and the service takes over.")


def _install_for_machine(supervisor: Supervisor, variables: dict[str, str]) -> None:
    from chips.server.sockets import listen

    system_account.require_root()
    if not supervisor.path.exists():  # Whatever holds the port would get the hooks' asks.
        port = int(variables.get("CHIPS_PORT", DEFAULT_PORT))
        for listener in listen(variables.get("CHIPS_HOST", DEFAULT_HOST), port):
            listener.close()
    variables.setdefault("CHIPS_OWNER", os.environ.get("SUDO_USER", "Owner"))
    note("Copying Chips to where only root can change it, and starting it.")
    pairing = keeping_up.install_for_machine(supervisor, variables)
    name = system_account.NAME
    say(f"Chips runs as the account “{name}”. Its log: {supervisor.log}", bold=True)
    click.echo(pairing)
    say("Pair a device that agents cannot use, such as a phone. Then:")
    say("  sudo chips connect claude-code --managed")
    say(f"  sudo -Hu {name} chips inbox    (or any other command)")


@service.command()
@_system_option
def uninstall(system: bool) -> None:
    """Stop the service and remove it. The data stays."""
    if system:
        system_account.require_root()
    if not (supervisor := installed_service(system)):
        is_systems = not system and installed_service(True)
        return note("Only the machine's is installed: use --system." if is_systems else _NONE)
    keeping_up.uninstall(supervisor)
    return say("The service is stopped and removed.")


@service.command()
@_system_option
def status(system: bool) -> None:
    """Exit 0 if the service is running."""
    if not (supervisor := installed_service(system) or installed_service(True)):
        raise Failure(f"{_NONE} Run `chips service install`.")
    if not supervisor.is_running():
        raise Failure(f"The service is installed but not running. Its log: {supervisor.log}")
    say(f"The service is running. Its log: {supervisor.log}")
