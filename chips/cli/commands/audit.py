"""`chips audit`: taking the log elsewhere, and proving that it is whole. Both stream."""

import codecs
import csv
import http.client
import io
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

import click

from chips.cli.commands.log import gist, own_fields
from chips.cli.device import Client, Record
from chips.cli.files import STDOUT, destination, force_option
from chips.cli.terminal.output import counted, json_option, note, print_json, say
from chips.cli.terminal.progress import progress
from chips.client.errors import Failure
from chips.core import wire
from chips.core.text import visible

COLUMNS = (
    *("seq", "ts", "type", "actor_kind", "actor_id", "device_id", "run_id", "space_id"),
    *("approval_id", "decision", "summary", "fields", "id", "digest", "hash"),
)

_LONGEST_CELL = 32_000  # Excel spills a longer one into cells of its own.
_CUT = "… [cut: the JSON Lines export has the whole]"
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_KEPT_HEAD = re.compile(r"\s*(\d{1,18})[:\s]\s*([0-9a-fA-F]{64})\s*")


@click.group()
def audit() -> None:
    """Export the log, or prove that nothing in it was altered."""


def _whole_lines(stream: Iterable[bytes]) -> Iterator[bytes]:
    """They just stop if the connection drops, so the caller checks that it got the last one."""
    with suppress(OSError, http.client.HTTPException):
        yield from (line for line in stream if line.endswith(b"\n"))


@audit.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv"], case_sensitive=False),
    help="[default: csv for a file named so, else jsonl]",
)
@click.option(
    "--since", type=click.IntRange(min=0), default=0, metavar="SEQ", help="Only after it."
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default=STDOUT,
    help="[default: stdout]",
)
@force_option
def export(form: str | None, since: int, output: Path, force: bool) -> None:
    """Write every event, with its hash, as JSON Lines or CSV."""
    to_file = output != STDOUT
    as_csv = form == "csv" if form else output.suffix.lower() == ".csv"
    client = Client.load()
    response = client.stream("/audit/export", since=since)
    total = max(int(response.headers["X-Chips-Head-Seq"]) - since, 0)
    with (
        destination(output, force) as file,
        progress("Exporting", to_file or not sys.stdout.isatty()) as report,
    ):

        def lines() -> Iterator[bytes]:
            count = 0
            for count, line in enumerate(_whole_lines(io.BufferedReader(response, 1 << 16)), 1):
                if not count % 1000:
                    report(count, total)
                yield line
            if count < total:
                raise Failure(
                    f"The export ended after {count:,} of {total:,} events."
                    " Try again; if it repeats, run `chips audit verify`."
                )

        if as_csv:
            _write_csv(lines(), file, "utf-8-sig" if to_file else "utf-8")  # Excel needs the mark.
        else:
            file.writelines(lines())
    if to_file:
        note(f"Wrote {counted(total, 'event')} to {output}.")


def _write_csv(lines: Iterable[bytes], file: IO[bytes], encoding: str) -> None:
    writer = csv.writer(codecs.getwriter(encoding)(file))
    writer.writerow(COLUMNS)
    for event in map(wire.loads, lines):
        actor = event["actor"]
        row = event | {
            "actor_kind": actor["kind"],
            "actor_id": actor["id"],
            "device_id": actor.get("device_id"),
            "summary": gist(event),
            "fields": wire.dumps(own_fields(event)),
        }
        writer.writerow([_cell(str(row.get(column) or "")) for column in COLUMNS])


def _cell(text: str) -> str:
    """Text that a spreadsheet shows, and never runs as a formula."""
    if not (text.isascii() and text.isprintable()):
        text = visible(text)
    if len(text) > _LONGEST_CELL:
        text = text[:_LONGEST_CELL] + _CUT
    return f"'{text}" if _FORMULA.match(text) else text


@audit.command()
@click.option("--head", metavar="SEQ:HASH", help="Also check a head that this printed earlier.")
@json_option
def verify(head: str | None, as_json: bool) -> None:
    """Check the hash chain, and that replaying the log gives what is stored.

    Exits 0 only if both hold. Keep the head that it prints somewhere else: with --head it shows
    a log that was cut short, or rewritten along with its hashes.
    """
    kept = _KEPT_HEAD.fullmatch(head or "")
    if head is not None and not kept:
        raise Failure("--head takes SEQ:HASH, as `chips audit verify` prints it.")
    query = {"seq": kept[1], "hash": kept[2].lower()} if kept else {}
    client = Client.load()
    result: Record = {}
    with progress("Verifying") as report:
        for result in map(wire.loads, _whole_lines(client.stream("/audit/verify", **query))):
            report(result["checked"], result["total"])
    if "ok" not in result:
        raise Failure("The check broke off before its end, so nothing is proved. Try again.")
    if as_json:
        print_json(result)
    elif result["ok"]:
        say(f"The log holds: {counted(result['checked'], 'event')} checked.", fg="green")
        if kept:
            say(f"It still has the head that you kept, at event {kept[1]}.")
        say(f"Head: {result['head_seq']}:{result['head_hash']}")
    else:
        say(f"The log does not hold. {result['problem']}", fg="red")
    sys.exit(0 if result["ok"] else 1)
