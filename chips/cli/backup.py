"""`chips backup` and `chips restore`."""

import sys
from datetime import datetime
from pathlib import Path
from typing import IO

import click

from chips.cli.files import STDOUT, destination, force_option
from chips.cli.local import (
    cluster_directory,
    database_option,
    own_database,
    run,
    served_database,
)
from chips.cli.output import Failure, counted, note
from chips.cli.progress import progress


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


@click.command()
@click.argument("file", type=click.File("rb"))
@database_option
def restore(file: IO[bytes], database_url: str | None) -> None:
    """Put a backup into an empty database: the private one, or your own."""
    from chips.store.archive import Archive, BadArchive, NotEmpty
    from chips.store.bridge import open_database

    try:
        archive = Archive.open(file)
    except BadArchive as error:
        raise Failure(str(error)) from None
    fix = f"Move {cluster_directory()} aside, or set another CHIPS_HOME."
    with own_database(database_url) as url, progress("Restoring") as report:

        async def copy() -> None:
            try:
                async with open_database(url) as database:
                    await archive.restore(database, report)
            except NotEmpty as error:
                raise Failure(f"{error} {'Create a new one.' if database_url else fix}") from None

        run(copy)
    note(f"Restored {counted(archive.contents.head_seq, 'event')}.")
    start = "chips up --database-url …" if database_url else "chips up"
    note(f"Next: `{start}`, then `chips audit verify`.")
