"""`chips devices`: the keys that people decide with."""

import click

from chips.cli.confirming import confirm, yes_option
from chips.cli.device import Client, Record, find
from chips.cli.listing import ListsByDefault, names, show_list
from chips.cli.terminal.output import ago, json_option, local_time, note, say


@click.group(cls=ListsByDefault)
def devices() -> None:
    """List, rename and revoke paired devices."""


@devices.command("list")
@json_option
def list_devices(as_json: bool) -> None:
    """Your devices, or everyone's if you are an admin."""
    client = Client.load()
    named = names(client)

    def row(device: Record) -> tuple[object, ...]:
        name = device["name"] + " (this one)" * (device["id"] == client.device_id)
        if device["code_by"] not in (device["participant_id"], "system"):
            name += f", with a code from {named.get(device['code_by'], 'an admin')}"
        used = device["last_used_at"] and ago(device["last_used_at"])
        person = named.get(device["participant_id"], device["participant_id"])
        return device["id"], person, local_time(device["created_at"]), used, name

    show_list(client.items("/devices"), as_json, ("Id", "Person", "Paired", "Used", "Name"), row)
    for code in () if as_json else client.get("/pairing-codes")["codes"]:
        if code["made_by"] != code["participant_id"]:
            maker, until = code["made_by_name"], local_time(code["expires_at"])
            note(f"A code from {maker} can pair a device as {code['name']} until {until}.")


def _device(client: Client, typed: str) -> Record:
    return find("device", typed, list(client.items("/devices")), "id", "name", "chips devices")


@devices.command()
@click.argument("typed", metavar="DEVICE")
@click.argument("name")
def rename(typed: str, name: str) -> None:
    """Give a device another name."""
    client = Client.load()
    device = _device(client, typed)
    client.post(f"/devices/{device['id']}/name", {"name": name})
    say(f"{device['name']} is now called {name}.")


@devices.command()
@click.argument("typed", metavar="DEVICE")
@yes_option
def revoke(typed: str, yes: bool) -> None:
    """Shut a device out, from its next request."""
    client = Client.load()
    device = _device(client, typed)
    if device["id"] == client.device_id:
        confirm("That is this terminal. Revoke it?", yes)
    client.delete(f"/devices/{device['id']}")
    say(f"Revoked {device['name']}.")
