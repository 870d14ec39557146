"""Following the log's export for good, with no gap and no repeat."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from chips.cli.device import Client
from chips.cli.streams import whole_lines
from chips.cli.terminal.output import note
from chips.client.endpoint import ROUND_SECONDS
from chips.client.errors import Failure, Unreachable
from chips.core import wire

_RECONNECT_SECONDS = 1
_BLOCK = 1 << 16

Place = tuple[int, str | None]  # An event's seq, and its hash if that is known.


def _place_of(line: bytes) -> Place:
    event = wire.loads(line)
    return event["seq"], event["hash"]


def follow(client: Client, file: IO[bytes], place: Place) -> None:
    is_lost = False
    while True:
        try:
            seq, hash_ = place
            stream = client.stream("/audit/export", since=seq, hash=hash_, timeout=ROUND_SECONDS)
        except Unreachable as failure:
            if not is_lost:
                note(f"{failure.message} Still trying.")
            is_lost = True
            time.sleep(_RECONNECT_SECONDS)
            continue
        is_lost, last = False, None
        for last in whole_lines(stream):
            file.write(last)
        file.flush()
        if last:
            place = _place_of(last)
        if place[0] != int(stream.headers["X-Chips-Head-Seq"]):  # It broke off, or is ahead.
            time.sleep(_RECONNECT_SECONDS)


@contextmanager
def continued(path: Path) -> Iterator[tuple[IO[bytes], Place | None]]:
    """An export to add to, and where it has got to. A last line that was cut short is taken off."""
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        end = _line_start(file, file.seek(0, os.SEEK_END))
        file.seek(_line_start(file, end - 1) if end else 0)
        last, rest = file.read(end - file.tell()), file.read(8)
        try:
            place = _place_of(last) if last else None
            if not b'{"id":"e'.startswith(rest):
                raise ValueError
        except (ValueError, LookupError, TypeError):
            raise Failure(f"{path} is not an export in JSON Lines. Choose another name.") from None
        file.truncate(end)
        yield file, place


def _line_start(file: IO[bytes], before: int) -> int:
    while before > 0:
        start = file.seek(max(before - _BLOCK, 0))
        if (newline := file.read(before - start).rfind(b"\n")) >= 0:
            return start + newline + 1
        before = start
    return 0
