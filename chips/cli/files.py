"""Files that commands write. Each is private, and appears whole or not at all."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click

from chips.cli.output import Failure

STDOUT = Path("-")

force_option = click.option("--force", is_flag=True, help="Replace the file if there is one.")


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".chips-")
    except OSError as error:
        raise Failure(f"Cannot write in {path.parent}: {error.strerror}.") from None
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    directory = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(directory)
    finally:
        os.close(directory)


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
