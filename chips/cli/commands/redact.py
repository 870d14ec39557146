"""`chips redact`."""

import sys

import click

from chips.cli.confirming import confirm, yes_option
from chips.cli.device import Client
from chips.cli.erasing import dry_run_option, erase, events_in, say_new_head
from chips.cli.terminal.output import json_option, note, print_json, say
from chips.client.errors import Failure

_MOST_SEQS_SHOWN = 10


def _read_secrets() -> list[str]:
    if sys.stdin.isatty():
        return [click.prompt("The secret (not shown)", hide_input=True, err=True)]
    return sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape").splitlines()


@click.command()
@click.argument("secrets", nargs=-1, metavar="[SECRET]...")
@click.option("--scan", is_flag=True, help="Erase whatever Chips would mask if it arrived today.")
@dry_run_option
@yes_option
@json_option
def redact(secrets: tuple[str, ...], scan: bool, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Erase a secret from the log, for good.

    With no SECRET and no --scan it asks for one, or reads one a line from stdin, which keeps it out
    of your shell's history.
    """
    given = secrets or (() if scan else _read_secrets())
    texts = [line.strip() for text in given for line in text.splitlines() if line.strip()]
    if not (texts or scan):
        raise Failure("Give the secret to erase, or --scan to look for them.")
    client = Client.load()
    found = erase(client, texts=texts, scan=scan, dry_run=True)
    if found["count"] and not dry_run:
        confirm(f"Erase from {events_in(found)}? This cannot be undone.", yes)
        found = erase(client, texts=texts, scan=scan, dry_run=False)
    if as_json:
        print_json(found)
    elif not found["count"]:
        say("Nothing in the log needs erasing." if scan else "The log does not hold that.")
    elif dry_run:
        more = ", …" if found["count"] > _MOST_SEQS_SHOWN else ""
        say(f"It would erase from {events_in(found)}.")
        say(f"Events: {', '.join(map(str, found['seqs'][:_MOST_SEQS_SHOWN]))}{more}")
    else:
        say(f"Erased from {events_in(found)}.")
        say_new_head(found)
        note("Earlier backups and exports still hold it. Replace the secret itself too.")
