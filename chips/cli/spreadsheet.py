"""The log as CSV, in cells that a spreadsheet shows and never runs."""

import re
from collections.abc import Iterable
from typing import IO

from chips.cli.commands.log import gist, own_fields
from chips.core import wire

COLUMNS = (
    *("seq", "ts", "type", "actor_kind", "actor_id", "device_id", "run_id", "space_id"),
    *("approval_id", "decision", "summary", "fields", "id", "digest", "hash"),
)

_LONGEST_CELL = 32_000  # Excel spills a longer one into cells of its own.
_CUT = "… [cut: the JSON Lines export has the whole]"
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
# How Chips begins a line. Cutting it off is much quicker than writing the rest of the JSON again.
_ENVELOPE = re.compile(
    r'\{"id":"\w+","seq":\d+,"ts":"[\w:.-]+","type":"[\w.]+","actor":\{[\w":,]+\}'
    r'(,"idempotency_key":"(?:[^"\\]++|\\.)*+")?(?:,"(?:run|space)_id":"\w+")*'
)
_HASHES_LENGTH = len(',"digest":"","hash":""}\n') + 2 * 64


def write_csv(lines: Iterable[bytes], file: IO[bytes], with_mark: bool) -> None:
    """Excel needs the byte order mark."""
    file.write(f"{','.join(COLUMNS)}\r\n".encode("utf-8-sig" if with_mark else "utf-8"))
    file.writelines(map(_row, lines))


def _row(line: bytes) -> bytes:
    text = line.decode()
    event = wire.loads(text)
    if envelope := _ENVELOPE.match(text):
        fields = f"{envelope[1] or ''}{text[envelope.end() : -_HASHES_LENGTH]}"[1:]
        fields = f"{{{fields}}}"
    else:
        fields = wire.dumps(own_fields(event))
    actor, get = event["actor"], event.get
    # Only the summary and the fields are anybody's text. The rest are ids, times and choices.
    return (
        f"{event['seq']},{event['ts']},{event['type']},{actor['kind']},{actor['id']},"
        f"{actor.get('device_id', '')},{get('run_id', '')},{get('space_id', '')},"
        f"{get('approval_id', '')},{get('decision', '')},{_cell(gist(event))},{_cell(fields)},"
        f"{event['id']},{event['digest']},{event['hash']}\r\n"
    ).encode()


def _cell(text: str) -> str:
    if len(text) > _LONGEST_CELL:
        text = text[:_LONGEST_CELL] + _CUT
    if _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"'
