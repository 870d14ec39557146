"""`chips people`: who may decide."""

import click

from chips.cli.confirming import confirm, yes_option
from chips.cli.device import Client
from chips.cli.listing import ListsByDefault, show_list
from chips.cli.pairing import show_code
from chips.cli.terminal.output import json_option, say

_ROLES = click.Choice(["admin", "member", "guest"], case_sensitive=False)


@click.group(cls=ListsByDefault)
def people() -> None:
    """List, invite and remove people, and set their roles."""


@people.command("list")
@json_option
def list_people(as_json: bool) -> None:
    """Everyone in the workspace whom you can see."""
    show_list(
        (each for each in Client.load().participants() if each["kind"] == "person"),
        as_json,
        ("Id", "Name", "Role", ""),
        lambda person: (
            person["id"],
            person["name"],
            person["role"],
            "away" * bool(person["away"]),
        ),
    )


@people.command()
@click.argument("name")
@click.option("--role", type=_ROLES, default="member", show_default=True)
@json_option
def invite(name: str, role: str, as_json: bool) -> None:
    """Make a code with which a new person pairs their first device."""
    show_code(Client.load().post("/invites", {"name": name, "role": role}), as_json)


@people.command("role")
@click.argument("who")
@click.argument("role", type=_ROLES)
def set_role(who: str, role: str) -> None:
    """Change what a person may do."""
    client = Client.load()
    person = client.person(who)
    client.post(f"/people/{person['id']}/role", {"role": role})
    say(f"{person['name']} now has the role {role}.")


@people.command()
@click.argument("who")
@yes_option
def remove(who: str, yes: bool) -> None:
    """Remove a person, with their devices and harnesses."""
    client = Client.load()
    person = client.person(who)
    confirm(f"Remove {person['name']}, with their devices and harnesses?", yes)
    client.delete(f"/people/{person['id']}")
    say(f"Removed {person['name']}.")
