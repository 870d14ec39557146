"""`chips tokens`: what harnesses prove themselves with."""

from collections.abc import Iterator

import click

from chips.cli.device import Client, Record, find
from chips.cli.listing import ListsByDefault, show_list
from chips.cli.pairing import shown_once
from chips.cli.terminal.output import counted, json_option, local_time, note, say
from chips.install import connections


@click.group(cls=ListsByDefault)
def tokens() -> None:
    """List, rotate and revoke harnesses' tokens."""


def _tokens(client: Client, name: str | None) -> Iterator[Record]:
    """One harness's tokens, or those of every harness whose tokens I may change."""
    me = client.get("/me")
    admin = me["role"] in ("owner", "admin")
    for harness in [client.harness(name)] if name else client.harnesses():
        if name or admin or harness["owner_id"] == me["participant_id"]:
            for token in client.items(f"/harnesses/{harness['harness_id']}/tokens"):
                yield token | {"harness_name": harness["name"]}


def _revoke(client: Client, token: Record) -> None:
    client.delete(f"/harnesses/{token['harness_id']}/tokens/{token['id']}")


@tokens.command("list")
@click.argument("harness", required=False)
@json_option
def list_tokens(harness: str | None, as_json: bool) -> None:
    """The live tokens. Their secrets are never shown again."""
    show_list(
        _tokens(Client.load(), harness),
        as_json,
        ("Id", "Harness", "Made"),
        lambda token: (token["id"], token["harness_name"], local_time(token["created_at"])),
        "No tokens.",
    )


@tokens.command()
@click.argument("harness")
@click.option("--keep-old", is_flag=True, help="Leave the old ones live, to revoke later.")
def rotate(harness: str, keep_old: bool) -> None:
    """Print a new token as an `export` line, and revoke the old ones.

    Hooks that `chips connect` installed on this machine get the new one.
    """
    client = Client.load()
    harness_id = client.harness(harness)["harness_id"]
    path = f"/harnesses/{harness_id}/tokens"
    old = [] if keep_old else list(client.items(path))
    secret = shown_once(client.post(path), "token")["token"]
    say(f"export CHIPS_HARNESS_TOKEN='{secret}'")
    is_installed = connections.replace_token(harness_id, secret)
    for token in old:
        _revoke(client, token)
    if old:
        note(f"Revoked {counted(len(old), 'old token')}.")
    if is_installed:
        note("The hooks on this machine have the new one.")
    elif old:
        note("The harness needs the new one to go on.")


@tokens.command()
@click.argument("typed", metavar="TOKEN_ID")
def revoke(typed: str) -> None:
    """Shut a token out, from its next request."""
    client = Client.load()
    token = find("live token", typed, list(_tokens(client, None)), "id", "id", "chips tokens")
    _revoke(client, token)
    say(f"Revoked {token['id']} of {token['harness_name']}.")
