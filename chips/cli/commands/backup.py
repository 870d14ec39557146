"""`chips backup`."""

import sys
from datetime import datetime
from pathlib import Path

import click

from chips.cli.files import STDOUT, destination, force_option
from chips.cli.local import (
    database_option,
    served_database,
)
from chips.cli.terminal.output import counted, note
from chips.cli.terminal.progress import progress
from chips.client.errors import Failure
from chips.server.failures import run


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@database_option
@force_option
def backup(file: Path | None, database_url: str | None, force: bool) -> None:
    """Copy the whole workspace into a file, even while serving.

    FILE defaults to a dated name here, and `-` is stdout.
    """
    from chips.store.archive import Contents, back_up
    from chips.store.bridge import open_database

    file = file or Path(f"chips-{datetime.now():%Y%m%d-%H%M%S}.backup")
    if file == STDOUT and sys.stdout.isatty():
        raise Failure("A backup is not text. Name a file, or pipe it.")
    with (
        served_database(database_url) as url,
        destination(file, force) as written,
        progress("Backing up") as report,
    ):

        async def copy() -> Contents:
            async with open_database(url) as database:
                return await back_up(database, written, report)

        contents = run(copy)
    place = "stdout" if file == STDOUT else file
    note(f"Backed up {counted(contents.head_seq, 'event')} to {place}.")
    note(f"Head: {contents.head_seq}:{contents.head_hash}")
