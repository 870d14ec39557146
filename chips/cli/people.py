"""`chips people` and `chips devices`: who may decide, and with what."""

import click

from chips.cli.client import Client, Record, find
from chips.cli.listing import ListsByDefault, names, show_list
from chips.cli.output import interactive, json_option, local_time, say
from chips.cli.pairing import show_code
from chips.core.text import visible

_ROLES = click.Choice(["admin", "member", "guest"], case_sensitive=False)

yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")


def confirm(question: str, yes: bool) -> None:
    """A script is taken at its word; a person at a terminal is asked first."""
    if interactive() and not yes:
        click.confirm(visible(question), abort=True)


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


@click.group(cls=ListsByDefault)
def devices() -> None:
    """List and revoke paired devices."""


@devices.command("list")
@json_option
def list_devices(as_json: bool) -> None:
    """Your devices, or everyone's if you are an admin."""
    client = Client.load()
    named = names(client)

    def row(device: Record) -> tuple[object, ...]:
        name = device["name"] + " (this one)" * (device["id"] == client.device_id)
        person = named.get(device["participant_id"], device["participant_id"])
        return device["id"], person, local_time(device["created_at"]), name

    show_list(client.items("/devices"), as_json, ("Id", "Person", "Paired", "Name"), row)


@devices.command()
@click.argument("typed", metavar="DEVICE")
@yes_option
def revoke(typed: str, yes: bool) -> None:
    """Shut a device out, from its next request."""
    client = Client.load()
    device = find("device", typed, list(client.items("/devices")), "id", "name", "chips devices")
    if device["id"] == client.device_id:
        confirm("That is this terminal. Revoke it?", yes)
    client.delete(f"/devices/{device['id']}")
    say(f"Revoked {device['name']}.")
