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
@click.option("--all", "gone", is_flag=True, help="Retired ones too.")
@json_option
def list_harnesses(gone: bool, as_json: bool) -> None:
    """Each harness, with its level and what it has spent this month."""
    client = Client.load()
    named = names(client)

    def row(harness: Record) -> tuple[object, ...]:
        month = "" if harness["month_usd"] is None else money(harness["month_usd"])
        if month and harness["budget_in_force_usd"] is not None:
            month += f" of {money(harness['budget_in_force_usd'])}"
        owner, level = named.get(harness["owner_id"]), harness["notes"]["level"]
        return harness["harness_id"], harness["label"], owner, level, harness["open_asks"], month

    headings = ("Id", "Name", "Owner", "Level", "Asks", "This month")
    listed = client.items("/harnesses", gone=gone)
    show_list(listed, as_json, headings, row, "No harnesses. See `chips connect`.")


@harnesses.command()
@click.argument("name")
@yes_option
def remove(name: str, yes: bool) -> None:
    """Retire a harness and all its tokens. Its history stays."""
    client = Client.load()
    harness = client.harness(name)
    confirm(f"Retire {harness['label']}? Its hooks will refuse every action.", yes)
    client.delete(f"/harnesses/{harness['harness_id']}")
    say(f"Retired {harness['label']}.")
