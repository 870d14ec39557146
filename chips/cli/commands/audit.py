"""`chips audit`: taking the log elsewhere, and proving that it is whole. Both stream."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import click

from chips.cli.device import Client, Record
from chips.cli.files import STDOUT, destination, force_option
from chips.cli.following import continued, follow
from chips.cli.spreadsheet import csv_header, csv_row
from chips.cli.streams import blocks_of_lines, outcome
from chips.cli.terminal.output import counted, json_option, note, print_json, say
from chips.cli.terminal.progress import progress
from chips.client.errors import Failure

_KEPT_HEAD = re.compile(r"\s*(\d{1,18})[:\s]\s*([0-9a-fA-F]{64})\s*")


@click.group()
def audit() -> None:
    """Export the log, or prove that nothing in it was altered.

    With CHIPS_AUDIT_TOKEN and CHIPS_URL set, these use that token instead of this terminal's key.
    """


def _client() -> Client:
    if not (token := os.environ.get("CHIPS_AUDIT_TOKEN", "").strip()):
        return Client.load()
    if not (url := os.environ.get("CHIPS_URL", "").strip()):
        raise Failure("CHIPS_AUDIT_TOKEN is set, so set CHIPS_URL too.")
    return Client(url.rstrip("/"), token=token)


def _follow(output: Path, since: int) -> None:
    client = _client()
    with suppress(KeyboardInterrupt):
        if output == STDOUT or (output.exists() and not output.is_file()):
            with destination(output, force=False) as file:
                follow(client, file, (since, None))
        else:
            with continued(output) as (file, place):
                follow(client, file, place or (since, None))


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
@click.option("-f", "--follow", "follows", is_flag=True, help="Go on for good. A file is resumed.")
@force_option
def export(form: str | None, since: int, output: Path, follows: bool, force: bool) -> None:
    """Write every event, with its hash, as JSON Lines or CSV."""
    as_csv = form == "csv" if form else output.suffix.lower() == ".csv"
    if follows and (as_csv or force):
        raise click.UsageError("--follow adds JSON Lines to a file, so it takes no CSV or --force.")
    if follows:
        _follow(output, since)
    else:
        _export(output, since, as_csv, force)


def _export(output: Path, since: int, as_csv: bool, force: bool) -> None:
    to_file = output != STDOUT
    response = _client().stream("/audit/export", since=since)
    total = max(int(response.headers["X-Chips-Head-Seq"]) - since, 0)
    with (
        destination(output, force) as file,
        progress("Exporting", to_file or not sys.stdout.isatty()) as report,
    ):
        if as_csv:
            file.write(csv_header(with_mark=to_file))
        count = 0
        for lines in blocks_of_lines(response):
            file.write(b"".join(map(csv_row, lines) if as_csv else lines))
            count += len(lines)
            report(count, total)
        if count < total:
            raise Failure(
                f"The export ended after {count:,} of {total:,} events."
                " Try again; if it repeats, run `chips audit verify`."
            )
    if to_file:
        note(f"Wrote {counted(total, 'event')} to {output}.")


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
    query: Record = {"seq": kept[1], "hash": kept[2].lower()} if kept else {}
    broke_off = "The check broke off before its end, so nothing is proved. Try again."
    result = outcome(_client().stream("/audit/verify", **query), "Verifying", "ok", broke_off)
    if as_json:
        print_json(result)
    elif result["ok"]:
        say(f"The log holds: {counted(result['checked'], 'event')} checked.", fg="green")
        if kept:
            say(f"It still has the head that you kept, at event {kept[1]}.")
        if erasure := result["last_erasure"]:
            erased = counted(result["erased"], "event")
            say(f"Text was erased from {erased}, last by event {erasure}.")
        if kept and erasure and erasure > int(kept[1]):
            say("That came after your head, which cannot vouch for what is left of those events.")
        say(f"Head: {result['head_seq']}:{result['head_hash']}")
    else:
        say(f"The log does not hold. {result['problem']}", fg="red")
    sys.exit(0 if result["ok"] else 1)
