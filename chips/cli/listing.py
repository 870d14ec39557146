"""What the listing commands share."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click

from chips.cli.device import Client, Record
from chips.cli.terminal.output import print_json, table

harness_option = click.option("--harness", metavar="NAME", help="Only this harness's.")
space_option = click.option("--space", metavar="TITLE", help="Only in this space.")


class ListsByDefault(click.Group):
    """`chips runs --json` is `chips runs list --json`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names):
            args = ["list", *args]
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def filters(client: Client, harness: str | None = None, space: str | None = None) -> Record:
    return {
        "harness_id": client.harness(harness)["harness_id"] if harness else None,
        "space_id": client.space(space)["space_id"] if space else None,
    }


def names(client: Client) -> dict[str, str]:
    """Labels by id, also of those who are gone."""
    everyone = client.get("/participants", gone=True)["participants"]
    return {each["id"]: each["label"] for each in everyone}


def show_list(
    records: Iterable[Record],
    as_json: bool,
    headings: Sequence[str],
    row: Callable[[Record], Sequence[Any]],
    empty: str = "None.",
) -> None:
    if as_json:
        print_json(list(records))
    else:
        table(headings, map(row, records), empty)
