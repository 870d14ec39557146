"""`chips groups`: people whom rules and asks name together."""

import click

from chips.cli.device import Client
from chips.cli.listing import ListsByDefault, names, show_list
from chips.cli.terminal.output import json_option, say


@click.group(cls=ListsByDefault)
def groups() -> None:
    """List and change groups, which approvers name as group:NAME."""


@groups.command("list")
@json_option
def list_groups(as_json: bool) -> None:
    """Each group and who is in it."""
    client = Client.load()
    named = names(client)
    show_list(
        client.get("/groups")["groups"],
        as_json,
        ("Name", "Members"),
        lambda group: (group["name"], ", ".join(named[each] for each in group["members"])),
        "No groups. Make one with `chips groups add NAME PERSON`.",
    )


@groups.command()
@click.argument("group")
@click.argument("people", metavar="PERSON...", nargs=-1, required=True)
def add(group: str, people: tuple[str, ...]) -> None:
    """Add people to a group, making it if need be."""
    _change(group, "add", people, "in")


@groups.command()
@click.argument("group")
@click.argument("people", metavar="PERSON...", nargs=-1, required=True)
def remove(group: str, people: tuple[str, ...]) -> None:
    """Take people out of a group."""
    _change(group, "remove", people, "not in")


@groups.command()
@click.argument("group")
def delete(group: str) -> None:
    """Delete a group."""
    Client.load().delete(f"/groups/{_bare(group)}")
    say(f"Deleted group:{_bare(group)}.")


def _bare(group: str) -> str:
    return group.strip().lower().removeprefix("group:")


def _change(group: str, field: str, typed: tuple[str, ...], outcome: str) -> None:
    client = Client.load()
    people = [client.person(each) for each in typed]
    client.post("/groups", {"name": _bare(group), field: [each["id"] for each in people]})
    for person in people:
        say(f"{person['label']} is {outcome} group:{_bare(group)}.")
