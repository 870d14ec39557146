"""Where a command's output goes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click

from chips.client.errors import Failure
from chips.local.files import private_file

STDOUT = Path("-")

force_option = click.option("--force", is_flag=True, help="Replace the file if there is one.")


@contextmanager
def destination(path: Path, force: bool) -> Iterator[IO[bytes]]:
    """Where a person asked for the output to go."""
    if path == STDOUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.exists() and not path.is_file():  # A pipe, or a device such as /dev/null.
        with path.open("wb") as file:
            yield file
    elif path.exists() and not force:
        raise Failure(f"{path} exists. Choose another name, or give --force.")
    else:
        with private_file(path.resolve()) as file:
            yield file
