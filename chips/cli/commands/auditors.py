"""`chips auditors`: tokens that read the whole log and do nothing else."""

import click

from chips.cli.device import Client, find
from chips.cli.listing import ListsByDefault, names, show_list
from chips.cli.pairing import shown_once
from chips.cli.terminal.output import json_option, local_time, note, print_json, say


@click.group(cls=ListsByDefault)
def auditors() -> None:
    """List, make and revoke read-only tokens for the audit log."""


@auditors.command("list")
@json_option
def list_auditors(as_json: bool) -> None:
    """The live audit tokens. A token itself is shown only once."""
    client = Client.load()
    named = names(client)
    show_list(
        client.get("/auditors")["auditors"],
        as_json,
        ("Id", "Made by", "Made", "Name"),
        lambda a: (a["id"], named[a["created_by"]], local_time(a["created_at"]), a["name"]),
        "No audit tokens. Make one with `chips auditors add NAME`.",
    )


@auditors.command()
@click.argument("name")
@json_option
def add(name: str, as_json: bool) -> None:
    """Make a token for `chips audit export --follow`, and print it as an export line."""
    made = shown_once(Client.load().post("/auditors", {"name": name}), "token")
    if as_json:
        return print_json({"id": made["auditor_id"], "token": made["token"]})
    say(f"export CHIPS_AUDIT_TOKEN='{made['token']}'")
    return note("It is shown this once, and works for as long as you are an admin.")


@auditors.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Shut an audit token out, from its next request."""
    client = Client.load()
    live = client.get("/auditors")["auditors"]
    auditor = find("audit token", name, live, "id", "name", "chips auditors")
    client.delete(f"/auditors/{auditor['id']}")
    say(f"Revoked {auditor['name']}.")
