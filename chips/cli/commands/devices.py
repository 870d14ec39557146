"""`chips devices`: the keys that people decide with."""

import click

from chips.cli.confirming import confirm, yes_option
from chips.cli.device import Client, Record, find
from chips.cli.listing import ListsByDefault, names, show_list
from chips.cli.terminal.output import json_option, local_time, say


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
