"""Making a phone, a browser or another terminal one of your devices."""

import os
import sys
from urllib.parse import parse_qs

import click

from chips.cli.addresses import is_loopback, origin, phone_can_use, ways_to_a_phone
from chips.cli.client import Client, Record
from chips.cli.local import terminal_name
from chips.cli.logins import Login, private_half, saved_logins, use_login
from chips.cli.output import Failure, json_option, note, print_json, say, seconds_until

_SIGNS_OF_A_DESKTOP = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")


def shown_once(answer: Record, secret: str) -> Record:
    """A retried write never repeats its secret."""
    if not answer.get(secret):
        raise Failure(f"The connection dropped, and the {secret} was lost with it. Try again.")
    return answer


def show_code(answer: Record, as_json: bool) -> None:
    code, url = shown_once(answer, "code")["code"], answer["url"]
    if as_json:
        return print_json({"code": code, "url": url, "expires_at": answer["expires_at"]})
    server = origin(url)
    if phone_can_use(url):
        import segno

        segno.make_qr(url).terminal(sys.stdout, compact=True, border=2)
    minutes = round(seconds_until(answer["expires_at"]) / 60)
    say(f"Pairing code {code}, good once for {minutes} minutes.", bold=True)
    if is_loopback(url):
        say(f"  In a browser on this machine:  {url}")
    elif phone_can_use(url):
        say(f"  On a phone or in a browser:  scan the QR, or open {url}")
        say(f"  On an iPhone:  add {server} to the Home Screen, open it and type the code")
    say(f"  In a terminal:  chips login {server} {code}")
    if not phone_can_use(url):
        note("")
        for line in ways_to_a_phone(server):
            note(line, dim=True)
    return None


@click.command()
@json_option
def pair(as_json: bool) -> None:
    """Show a code and its QR, to pair your phone or another device."""
    show_code(Client.load().post("/pairing-codes"), as_json)


def has_browser() -> bool:
    # Without a desktop, `webbrowser` would start lynx, which cannot run the app.
    return sys.platform == "darwin" or any(map(os.environ.get, _SIGNS_OF_A_DESKTOP))


def open_paired() -> None:
    import webbrowser

    client = Client.load()
    answer = shown_once(client.post("/pairing-codes"), "code")
    url = f"{client.url}/#pair={answer['code']}" if is_loopback(client.url) else answer["url"]
    if not (has_browser() and webbrowser.open(url)):
        say(f"Open {url}")


@click.command("open")
def open_app() -> None:
    """Open the app in this machine's browser, already paired."""
    open_paired()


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

    Give its address and a code from `chips pair` or an invitation, or just the pairing link.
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
        raise Failure(f"Give a code from `chips pair` or an invitation: chips login {server} CODE")
    me = Client.load().get("/me")
    say(f"This terminal now speaks to {server} as {me['name']} ({me['role']}).")
