"""`chips spaces`: who works together."""

import click

from chips.cli.device import Client, Record
from chips.cli.listing import ListsByDefault, names, show_list
from chips.cli.terminal.output import json_option
from chips.cli.terminal.output import say as print_line
from chips.core.ids import new_id


@click.group(cls=ListsByDefault)
def spaces() -> None:
    """List and open spaces, and change their members."""


@spaces.command("list")
@json_option
def list_spaces(as_json: bool) -> None:
    """The spaces that you are in."""
    client = Client.load()
    named = names(client)

    def row(space: Record) -> tuple[str, ...]:
        members = (
            named.get(member, member) + ("" if role == "member" else f" ({role})")
            for member, role in space["members"].items()
        )
        return space["space_id"], space["kind"], space["label"], ", ".join(members)

    headings = ("Id", "Kind", "Title", "Members")
    show_list(client.get("/spaces")["spaces"], as_json, headings, row, "No spaces.")


@spaces.command("open")
@click.argument("title")
@click.option("--kind", type=click.Choice(["group", "channel"]), default="group")
def open_space(title: str, kind: str) -> None:
    """Open a space for a team, with you as its owner. Prints its id."""
    space_id = new_id("spc")
    Client.load().send("space.created", space_id=space_id, kind=kind, title=title)
    print_line(space_id)


@spaces.command()
@click.argument("space")
@click.argument("who")
@click.option("--role", type=click.Choice(["owner", "member", "guest"]), help="[default: member]")
def add(space: str, who: str, role: str | None) -> None:
    """Add a person or a harness to a space, or change their role there."""
    member, title = _change("membership.added", space, who, role=role)
    print_line(f"{member} is in {title}.")


@spaces.command()
@click.argument("space")
@click.argument("who")
def remove(space: str, who: str) -> None:
    """Take a harness, or a person with their harnesses, out of a space."""
    member, title = _change("membership.removed", space, who)
    print_line(f"{member} is no longer in {title}.")


def _change(event_type: str, space: str, who: str, **fields: str | None) -> tuple[str, str]:
    client = Client.load()
    place, member = client.space(space), client.participant(who)
    client.send(event_type, space_id=place["space_id"], participant_id=member["id"], **fields)
    return member["label"], place["label"]
