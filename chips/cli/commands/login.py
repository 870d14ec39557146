"""`chips login`."""

from urllib.parse import parse_qs

import click

from chips.cli.device import Client
from chips.cli.local import terminal_name
from chips.cli.terminal.output import say
from chips.client.errors import Failure
from chips.local.addresses import origin
from chips.local.logins import Login, private_half, saved_logins, use_login


@click.command()
@click.argument("url")
@click.argument("code", nargs=-1)
@click.option("--name", help="What to call this device.")
@click.option(
    "--certfile",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    help="Trust this certificate, if the server's is self-signed.",
)
def login(url: str, code: tuple[str, ...], name: str | None, certfile: str | None) -> None:
    """Pair this terminal with a Chips elsewhere.

    Give its address and a code, or just the pairing link. The code comes from `chips pair` on
    another device of yours, or from an admin.
    With no code, go back to a server that this terminal was paired with before.
    """
    server = origin(url)
    typed = " ".join(code or parse_qs(url.strip().partition("#")[2]).get("pair", ()))
    if typed:
        client = Client.pair(server, typed, name or terminal_name(), certfile)
        assert client.device_id and client.key
        use_login(Login(server, client.device_id, private_half(client.key), certfile))
    elif earlier := [each for each in saved_logins() if each.url == server]:
        use_login(earlier[0])
    else:
        raise Failure(f"Give a code, your own or one from an admin: chips login {server} CODE")
    me = Client.load().get("/me")
    say(f"This terminal now speaks to {server} as {me['name']} ({me['role']}).")
