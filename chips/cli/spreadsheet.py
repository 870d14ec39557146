"""The log as CSV, in cells that a spreadsheet shows and never runs."""

import re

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


def csv_header(with_mark: bool) -> bytes:
    """Excel needs the byte order mark."""
    return f"{','.join(COLUMNS)}\r\n".encode("utf-8-sig" if with_mark else "utf-8")


def csv_row(line: bytes) -> bytes:
    """A line of the JSON Lines export."""
    event = wire.loads(line)
    actor, get = event["actor"], event.get
    # Only the summary and the fields are anybody's text. The rest are ids, times and choices.
    summary = gist(event).replace('"', '""')
    if _FORMULA.match(summary):
        summary = f"'{summary}"
    fields = _fields(line.decode(), event)
    if len(fields) > _LONGEST_CELL:
        fields = fields[:_LONGEST_CELL] + _CUT
    fields = fields.replace('"', '""')
    return (
        f"{event['seq']},{event['ts']},{event['type']},{actor['kind']},{actor['id']},"
        f"{actor.get('device_id', '')},{get('run_id', '')},{get('space_id', '')},"
        f"{get('approval_id', '')},{get('decision', '')},"
        f'"{summary}","{fields}",'
        f"{event['id']},{event['digest']},{event['hash']}\r\n"
    ).encode()


def _fields(line: str, event: Record) -> str:
    """Cutting out what has a column of its own is much quicker than writing the JSON again."""
    rest = line[line.index("}") + 1 : -_HASHES_LENGTH]  # The first brace closes the actor.
    place = f',"run_id":"{event["run_id"]}"' if "run_id" in event else ""
    if "space_id" in event:
        place += f',"space_id":"{event["space_id"]}"'
    pieces = rest.split(place) if place else [rest, ""]
    if len(pieces) != 2:
        return wire.dumps(own_fields(event))
    return f"{{{(pieces[0] + pieces[1])[1:]}}}"
