"""What `chips up` says once it serves: the address, and the next step."""

import threading

from chips.cli.local import LocalServer
from chips.cli.pairing import has_browser, open_paired
from chips.cli.terminal.output import note, say, show_failure
from chips.client.errors import Failure
from chips.install.checks import moved_hooks
from chips.local.addresses import is_loopback, phone_can_use, url_of, ways_to_a_phone

_NEXT_STEPS = (
    ("chips connect claude-code", "supervise an agent (or codex, gemini, copilot, opencode)"),
    ("chips inbox", "answer its asks in a terminal"),
    ("chips open", "or in this machine's browser"),
)
_WAYS_TO_PAIR = (
    ("chips login URL CODE", "with a code from `chips pair` on another of your devices"),
    ("chips recover", "as the owner, if you have no other device"),
)


def welcome(server: LocalServer, address: str, paired: bool, browser: bool) -> None:
    reachable = phone_can_use(server.public_url)
    say(f"Chips is up at {server.url}", bold=True, fg="green")
    if server.public_url != server.url:
        say(f"Others reach it at {server.public_url}")
    say()
    if paired:
        say("Next, in another terminal:")
        _list(_NEXT_STEPS + (("chips pair", "or on your phone"),) * reachable)
    else:
        say("This terminal is not paired with the workspace. To pair it:")
        _list(_WAYS_TO_PAIR)
    if not reachable:
        say()
        for line in ways_to_a_phone(server.url):
            say(line, dim=True)
    say()
    if not (is_loopback(url_of("http", address, None)) or server.certfile or reachable):
        note("Warning: without HTTPS, tokens and asks cross the network in the clear.", fg="yellow")
    for line in moved_hooks():
        note(line, fg="yellow")
    if paired and browser and has_browser():
        threading.Thread(target=_open_browser, daemon=True).start()


def _list(steps: tuple[tuple[str, str], ...]) -> None:
    width = max(len(command) for command, _ in steps)
    for command, purpose in steps:
        say(f"  {command.ljust(width)}   {purpose}")


def _open_browser() -> None:
    try:
        open_paired()
    except Failure as failure:
        show_failure(failure)
