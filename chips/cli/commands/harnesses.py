"""`chips harnesses`: the agents' side of the workspace."""

import click

from chips.cli.confirming import confirm, yes_option
from chips.cli.device import Client, Record
from chips.cli.listing import ListsByDefault, names, show_list
from chips.cli.terminal.output import json_option, money, say


@click.group(cls=ListsByDefault)
def harnesses() -> None:
    """List and retire harnesses."""


@harnesses.command("list")
@json_option
def list_harnesses(as_json: bool) -> None:
    """Each harness, with its level and what it has spent this month."""
    client = Client.load()
    named = names(client)

    def row(harness: Record) -> tuple[object, ...]:
        month = money(harness["month_usd"] or 0)
        if harness["budget_usd"] is not None:
            month += f" of {money(harness['budget_usd'])}"
        owner, level = named.get(harness["owner_id"]), harness["policy"]["autonomy"]
        return harness["harness_id"], harness["name"], owner, level, harness["open_asks"], month

    headings = ("Id", "Name", "Owner", "Level", "Asks", "This month")
    show_list(client.harnesses(), as_json, headings, row, "No harnesses. See `chips connect`.")


@harnesses.command()
@click.argument("name")
@yes_option
def remove(name: str, yes: bool) -> None:
    """Retire a harness and all its tokens. Its history stays."""
    client = Client.load()
    harness = client.harness(name)
    confirm(f"Retire {harness['name']}? Its hooks will refuse every action.", yes)
    client.delete(f"/harnesses/{harness['harness_id']}")
    say(f"Retired {harness['name']}.")
