"""What `chips redact` and `chips retention` share."""

from typing import Any

import click

from chips.cli.device import Client, Record
from chips.cli.streams import outcome
from chips.cli.terminal.output import counted, say

dry_run_option = click.option(
    "-n", "--dry-run", is_flag=True, help="Only say which events it would change."
)


def erase(client: Client, *, dry_run: bool, **what: Any) -> Record:
    stream = client.stream("/audit/erasures", what | {"dry_run": dry_run})
    broke_off = "Chips broke off. It erased all of it or nothing: run this again."
    return outcome(stream, "Looking" if dry_run else "Erasing", "count", broke_off)


def events_in(found: Record) -> str:
    types = ", ".join(f"{count:,} {name}" for name, count in found["types"].items())
    return f"{counted(found['count'], 'event')} ({types})"


def say_new_head(erased: Record) -> None:
    say(f"Head: {erased['head_seq']}:{erased['head_hash']}")
