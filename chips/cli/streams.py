"""Answers that come as JSON Lines."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO

from chips.cli.device import Record
from chips.cli.terminal.progress import progress
from chips.client.errors import Failure
from chips.core import wire

_BLOCK_BYTES = 1 << 17


def whole_lines(stream: Iterable[bytes]) -> Iterator[bytes]:
    """They just stop if the connection drops, so the caller checks that it got the last one."""
    with suppress(OSError):
        yield from (line for line in stream if line.endswith(b"\n"))


def blocks_of_lines(stream: IO[bytes]) -> Iterator[list[bytes]]:
    """Like `whole_lines`, many at a time, for a reader that can wait for a block to fill."""
    with suppress(OSError):
        while lines := stream.readlines(_BLOCK_BYTES):
            yield lines if lines[-1].endswith(b"\n") else lines[:-1]


def outcome(stream: Iterable[bytes], label: str, final_field: str, broke_off: str) -> Record:
    """Show the progress of a long job, and return its last line, which has `final_field`."""
    last: Record = {}
    with progress(label) as report:
        for last in map(wire.loads, whole_lines(stream)):
            if "error" in last:
                raise Failure(last["error"]["message"])
            report(last["checked"], last["total"])
    if final_field not in last:
        raise Failure(broke_off)
    return last
