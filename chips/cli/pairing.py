"""Making a phone, a browser or another terminal one of your devices."""

import os
import sys

from chips.cli.device import Client, Record
from chips.cli.terminal.output import note, print_json, say, seconds_until
from chips.client.errors import Failure
from chips.local.addresses import is_loopback, origin, phone_can_use, ways_to_a_phone

_SIGNS_OF_A_DESKTOP = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")


def shown_once(answer: Record, secret: str) -> Record:
    """A retried write never repeats its secret."""
    if not answer.get(secret):
        raise Failure(f"The connection dropped, and the {secret} was lost with it. Try again.")
    return answer


def show_code(answer: Record, as_json: bool) -> None:
    code, url = shown_once(answer, "code")["code"], answer["url"]
    if as_json:
        fields = ("code", "url", "expires_at", "participant_id", "name", "role")
        return print_json({name: answer[name] for name in fields})
    server = origin(url)
    if phone_can_use(url):
        import segno

        segno.make_qr(url).terminal(sys.stdout, compact=True, border=2)
    minutes = round(seconds_until(answer["expires_at"]) / 60)
    say(f"Pairing code {code}, good once for {minutes} minutes.", bold=True)
    say(f"Whoever uses it acts as {answer['name']} ({answer['role']}).", bold=True)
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
