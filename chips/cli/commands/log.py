"""`chips log`: what happened, in order."""

import time
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from typing import Any

import click

from chips.cli.commands.runs import run_id
from chips.cli.device import PAGE, Client, Record
from chips.cli.gist import gist
from chips.cli.listing import filters, names, space_option
from chips.cli.terminal.output import json_option, local_time, note
from chips.client.endpoint import ROUND_SECONDS
from chips.client.errors import Failure, Refused
from chips.core import wire
from chips.core.text import one_line, visible

_COLOURS = {"approval": "yellow", "question": "yellow", "run": "cyan"}
_RECONNECT_SECONDS = 1


def _events(
    client: Client, since: int | None, last: int, follow: bool, **only: Any
) -> Iterator[list[Record]]:
    if since is None:
        page = client.get("/events", last=last, **only | {"brief": True})
        since = page["events"][0]["seq"] - 1 if page["events"] else page["head_seq"]
    lost = False
    while True:
        try:
            timeout = ROUND_SECONDS if follow else None
            page = client.get("/events", since=since, limit=PAGE, timeout=timeout, **only)
        except Failure as failure:
            if not follow or (isinstance(failure, Refused) and failure.status < 500):
                raise
            if not lost:
                note(f"{failure.message} Still trying.")
            lost = True
            time.sleep(_RECONNECT_SECONDS)
            continue
        lost = False
        yield page["events"]
        if page["next_cursor"] is None and not follow:
            return
        since = page["head_seq"] if page["next_cursor"] is None else page["next_cursor"]


@click.command()
@click.option("-f", "--follow", is_flag=True, help="Keep printing events as they happen.")
@click.option(
    "-n",
    "--last",
    type=click.IntRange(1, PAGE),
    help="How many of the newest. [default: 50, or the whole of a --run]",
)
@click.option("--since", type=click.IntRange(min=0), metavar="SEQ", help="All after it; 0 for all.")
@click.option("--type", "types", multiple=True, metavar="TYPE", help="Such as approval.resolved.")
@click.option("--run", metavar="RUN", help="Only this run's.")
@space_option
@json_option
def log(
    follow: bool,
    last: int | None,
    since: int | None,
    types: tuple[str, ...],
    run: str | None,
    space: str | None,
    as_json: bool,
) -> None:
    """Print the newest events, or follow them. With --json, one whole event a line."""
    if last and since is not None:
        raise click.UsageError("Give --last or --since, not both.")
    if run and not last:
        since = since or 0
    client = Client.load()
    only = filters(client, space=space) | {
        "run_id": run_id(client, run) if run else None,
        "type": ",".join(types).replace(" ", "") or None,
        "brief": None if as_json else True,
    }
    named: dict[str, str] = {}
    with suppress(KeyboardInterrupt) if follow else nullcontext():
        for events in filter(None, _events(client, since, last or 50, follow, **only)):
            actors = {event["actor"]["id"] for event in events}
            if not (as_json or actors <= named.keys()):
                named |= {actor: actor for actor in actors} | names(client)
            lines = (wire.dumps(event) if as_json else _line(event, named) for event in events)
            click.echo("\n".join(lines))


def _line(event: Record, named: dict[str, str]) -> str:
    when = click.style(f"{event['seq']:>6}  {local_time(event['ts'])}", dim=True)
    kind = click.style(f"{visible(event['type']):18}", fg=_COLOURS.get(event["type"].split(".")[0]))
    return f"{when}  {one_line(named[event['actor']['id']], 40):12}  {kind}  {gist(event)}"
