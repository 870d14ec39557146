"""`chips say`."""

import click

from chips.cli.commands.runs import run_id
from chips.cli.device import Client
from chips.cli.terminal.output import say as print_line
from chips.client.errors import Failure


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--space", metavar="TITLE", help="Needed if you are in more than one.")
@click.option("--run", metavar="RUN", help="Post on this run instead.")
def say(text: tuple[str, ...], space: str | None, run: str | None) -> None:
    """Post a message in a space, or on a run."""
    client = Client.load()
    space_id = client.space(space)["space_id"] if space else None
    if not (space or run):
        mine = client.get("/spaces")["spaces"]
        if len(mine) != 1:
            raise Failure("Say where, with --space or --run. See `chips spaces`.")
        space_id = mine[0]["space_id"]
    on_run = run_id(client, run) if run else None
    client.send("message.post", text=" ".join(text), space_id=space_id, run_id=on_run)
    print_line("Posted.")
