"""`chips disconnect`."""

from contextlib import suppress
from pathlib import Path

import click

from chips.cli import connections
from chips.cli.terminal.output import note, say
from chips.client.connection import connection_path
from chips.hooks.harnesses.known import HARNESSES
from chips.install.hook_entries import settings_of, without_ours


@click.command()
@click.argument("harness", type=click.Choice(list(HARNESSES), case_sensitive=False))
def disconnect(harness: str) -> None:
    """Take Chips's hooks out of an agent's settings.

    It also retires the harness and its token, and works while Chips is down.
    """
    program, chips = HARNESSES[harness], connections.saved(harness)
    existed = {program.settings_path(): True} | (chips.fields.get("settings", {}) if chips else {})
    removed = False
    for path in existed:
        settings = settings_of(program, path)
        text = settings.with_hooks(without_ours(settings.hooks))
        removed |= text != settings.text
        if text.strip() == "{}" and not existed[path]:
            settings.path.unlink(missing_ok=True)
        else:
            settings.write(text)
    if chips:
        connections.retire(chips)
    with suppress(FileNotFoundError):
        Path(connection_path(harness)).unlink()
    if removed or chips:
        say(f"{program.title} is disconnected. Restart it if it is running.")
    else:
        note(f"{program.title} was not connected.")
