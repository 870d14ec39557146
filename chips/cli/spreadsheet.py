"""The log as CSV, in cells that a spreadsheet shows and never runs."""

import json
import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import islice
from typing import IO

from chips.cli.device import Record
from chips.cli.gist import gist, own_fields
from chips.core import wire

COLUMNS = (
    *("seq", "ts", "type", "actor_kind", "actor_id", "device_id", "run_id", "space_id"),
    *("approval_id", "decision", "summary", "fields", "id", "digest", "hash"),
)

_LONGEST_CELL = 32_000  # Excel spills a longer one into cells of its own.
_CUT = "… [cut: the JSON Lines export has the whole]"
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_HASHES_LENGTH = len(',"digest":"","hash":""}\n') + 2 * 64
# The standard library's reader is the quicker one.
_read = json.JSONDecoder(parse_float=Decimal).raw_decode


def write_csv(lines: Iterable[bytes], file: IO[bytes], with_mark: bool) -> None:
    """Excel needs the byte order mark."""
    file.write(f"{','.join(COLUMNS)}\r\n".encode("utf-8-sig" if with_mark else "utf-8"))
    rows = map(_row, lines)
    while batch := b"".join(islice(rows, 20)):
        file.write(batch)


def _row(line: bytes) -> bytes:
    text = line.decode()
    event = _read(text)[0]
    actor, get = event["actor"], event.get
    # Only the summary and the fields are anybody's text. The rest are ids, times and choices.
    return (
        f"{event['seq']},{event['ts']},{event['type']},{actor['kind']},{actor['id']},"
        f"{actor.get('device_id', '')},{get('run_id', '')},{get('space_id', '')},"
        f"{get('approval_id', '')},{get('decision', '')},"
        f"{_cell(gist(event))},{_cell(_fields(text, event))},"
        f"{event['id']},{event['digest']},{event['hash']}\r\n"
    ).encode()


def _fields(line: str, event: Record) -> str:
    """Cutting out what has a column of its own is much quicker than writing the JSON again."""
    rest = line[line.index("}") + 1 : -_HASHES_LENGTH]  # The first brace closes the actor.
    for name in ("run_id", "space_id"):
        if name in event:
            pieces = rest.split(f',"{name}":"{event[name]}"')
            if len(pieces) != 2:
                return wire.dumps(own_fields(event))
            rest = pieces[0] + pieces[1]
    return f"{{{rest[1:]}}}"


def _cell(text: str) -> str:
    if len(text) > _LONGEST_CELL:
        text = text[:_LONGEST_CELL] + _CUT
    text = text.replace('"', '""')
    return f'"\'{text}"' if _FORMULA.match(text) else f'"{text}"'
