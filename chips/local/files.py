"""A private file, which appears whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from chips.client.errors import Failure


def inherit_owner(path: Path) -> None:
    """What root makes in another user's folder is that user's, or their Chips could not read it."""
    if os.geteuid() == 0:
        folder = path.parent.stat()
        os.lchown(path, folder.st_uid, folder.st_gid)


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    try:
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".chips-")
    except OSError as error:
        raise Failure(f"Cannot write in {path.parent}: {error.strerror}.") from None
    try:
        with os.fdopen(descriptor, "wb") as file:
            inherit_owner(Path(draft))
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
