"""A private file, which appears whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from chips.client.errors import Failure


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
