"""`chips people`: who may decide."""

import click

from chips.cli.confirming import confirm, yes_option
from chips.cli.device import Client
from chips.cli.listing import ListsByDefault, show_list
from chips.cli.pairing import show_code
from chips.cli.terminal.output import json_option, note, say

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
            person["label"],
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
    invited = Client.load().post("/invites", {"name": name, "role": role})
    show_code(invited, as_json)
    if invited["name"] != name.strip():
        note(f"Someone else is called {name} too, so this new person is {invited['name']}.")
        note("To give someone who is here already a new code, use `chips people code`.")


@people.command()
@click.argument("who")
@json_option
def code(who: str, as_json: bool) -> None:
    """Make a new code for someone whose invitation lapsed, or who lost their device."""
    client = Client.load()
    show_code(client.post(f"/people/{client.person(who)['id']}/codes"), as_json)


@people.command("role")
@click.argument("who")
@click.argument("role", type=_ROLES)
@yes_option
def set_role(who: str, role: str, yes: bool) -> None:
    """Change what a person may do. A guest has no harnesses, so theirs are retired."""
    client = Client.load()
    person = client.person(who)
    owned = [each for each in client.participants() if each["owner_id"] == person["id"]]
    if role == "guest" and owned:
        retired = ", ".join(each["label"] for each in owned)
        confirm(f"A guest has no harnesses, so this retires {retired}. Go on?", yes)
    client.post(f"/people/{person['id']}/role", {"role": role})
    say(f"{person['label']} now has the role {role}.")
    for harness in owned if role == "guest" else ():
        say(f"Retired {harness['label']}.")


@people.command()
@click.argument("who")
@yes_option
def remove(who: str, yes: bool) -> None:
    """Remove a person, with their devices and harnesses."""
    client = Client.load()
    person = client.person(who)
    confirm(f"Remove {person['label']}, with their devices and harnesses?", yes)
    client.delete(f"/people/{person['id']}")
    say(f"Removed {person['label']}.")
