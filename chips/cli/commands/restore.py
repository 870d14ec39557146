"""`chips restore`."""

from typing import IO

import click

from chips.cli.local import (
    cluster_directory,
    database_option,
    own_database,
)
from chips.cli.terminal.output import counted, note
from chips.cli.terminal.progress import progress
from chips.client.errors import Failure
from chips.server.failures import run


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
