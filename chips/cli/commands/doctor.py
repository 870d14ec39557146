"""`chips doctor`: what is wrong, and how to put it right."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import click
from attrs import asdict

from chips.cli import connections
from chips.cli.device import Client
from chips.cli.terminal.output import json_option, print_json, say, span
from chips.client.connection import EIGHT_HOURS, Connection, Trouble, connection_path
from chips.client.errors import Failure
from chips.hooks.harnesses.base import Harness
from chips.hooks.harnesses.known import HARNESSES
from chips.install.findings import Finding, advice, fault, fine
from chips.install.hook_entries import entry_for, ours_in, settings_of, timeout_for, without_ours
from chips.install.loopholes import loopholes_of
from chips.install.settings_file import SettingsFile
from chips.local.addresses import is_loopback, phone_can_use, ways_to_a_phone
from chips.local.logins import saved_logins

_MARKS = {"ok": ("ok  ", "green"), "advice": ("note", "yellow"), "fault": ("FIX ", "red")}
_LONGEST_TIMER = 2**31 - 1  # Milliseconds. Node turns a longer one into 1.
_START_IT = "Start it with `chips up`, or for good with `chips service install`."


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the server, the tokens and the hooks.

    Exits 1 if something needs fixing.
    """
    found = {each.title: list(_harness(each)) for each in HARNESSES.values()}
    found = {title: findings for title, findings in found.items() if findings}
    topics = {"Chips": list(_server(connected=bool(found)))} | found
    if as_json:
        checks = [{"topic": topic, **asdict(each)} for topic in topics for each in topics[topic]]
        print_json({"checks": checks})
    else:
        for topic, findings in topics.items():
            say(topic, bold=True)
            for finding in findings:
                mark, colour = _MARKS[finding.status]
                click.secho(f"  {mark}  ", fg=colour, nl=False)
                say(finding.what)
                for line in finding.fix.splitlines():
                    say(f"        {line}", dim=finding.status != "fault")
    sys.exit(any(each.status == "fault" for findings in topics.values() for each in findings))


def _server(connected: bool) -> Iterator[Finding]:
    try:
        if connected and not saved_logins():
            yield fine("No person's device key is on this machine.")
            return
        client = Client.load()
        me = client.get("/me")
        routes = client.get("/push")["routes"]
    except Failure as failure:
        yield fault(failure.message, "")
        return
    yield fine(f"Chips {me['version']} answers at {client.url}; this terminal is {me['name']}.")
    if not phone_can_use(me["public_url"]):
        yield advice("No phone can reach it.", "\n".join(ways_to_a_phone(client.url)))
    elif not routes:
        yield advice(
            f"Phones reach it at {me['public_url']}, but none gets notifications.",
            "Run `chips pair`, then turn notifications on in the app. Or see `chips notify`.",
        )
    for route in routes:
        if (last := route["last_delivery"]) and not last["ok"]:
            what = f"The last notification to {route['label']} failed: {last['detail']}"
            yield advice(what, "Try again with `chips notify test`.")
    if not connected:
        yield advice("No agent is connected here.", "chips connect claude-code (or codex, gemini)")


def _harness(harness: Harness) -> Iterator[Finding]:
    path = Path(connection_path(harness.name))
    try:
        settings = settings_of(harness)
    except Failure as failure:
        if path.exists():
            yield fault(failure.message, f"Until then {harness.title} may run without its hooks.")
        return
    if not path.exists() and settings.hooks == without_ours(settings.hooks):
        return
    again = f"Run `chips connect {harness.name}`."
    try:
        chips = Connection.from_file(str(path))
    except Trouble as trouble:
        yield fault(str(trouble), f"{again} Or `chips disconnect {harness.name}`.")
        return
    yield from _token(chips, path, again)
    yield from _hooks(harness, settings, chips.fields.get("expires_in", EIGHT_HOURS), again)
    yield from loopholes_of(harness, settings)


def _token(chips: Connection, path: Path, again: str) -> Iterator[Finding]:
    if path.stat().st_mode & 0o077:
        yield fault(f"Other users can read the token in {path}.", again)
    if chips.url.startswith("http://") and not is_loopback(chips.url):
        yield advice("The token crosses the network in the clear.", "Serve Chips over HTTPS.")
    try:
        if connections.is_accepted(chips):
            yield fine(f"{chips.url} accepts its token.")
        else:
            yield fault("Chips no longer accepts its token, so no tool can run.", again)
    except Trouble as trouble:
        yield fault(str(trouble), _START_IT)


def _hooks(
    harness: Harness, settings: SettingsFile, expires_in: int, again: str
) -> Iterator[Finding]:
    faults: dict[str, list[str]] = {}
    for event in harness.moments:
        if problem := _problem_with(harness, settings, event, expires_in):
            faults.setdefault(problem, []).append(event)
    for problem, events in faults.items():
        yield fault(f"In {settings.path}, {problem}: {', '.join(events)}.", again)
    if not faults:
        yield fine(f"Its hooks are installed, and outlast an ask of {span(expires_in)}.")
    if os.environ.get("CHIPS_HARNESS_TOKEN"):
        yield fine("They use their own token, not the CHIPS_HARNESS_TOKEN of this shell.")


def _problem_with(harness: Harness, settings: SettingsFile, event: str, expires_in: int) -> str:
    groups = settings.hooks.get(event)
    groups = groups if isinstance(groups, list) else []
    installed = [(group, entry) for group in groups for entry in ours_in(group)]
    if len(installed) != 1:
        return "hooks are installed twice" if installed else "hooks are missing"
    [(group, entry)] = installed
    timeout, wanted = entry.get("timeout"), entry_for(harness, event, expires_in)
    if not isinstance(timeout, int | float) or timeout < timeout_for(harness, event, expires_in):
        return "timeouts are too short, and a hook that times out lets the tool run"
    if timeout * 1000 / harness.timeout_units_per_second > _LONGEST_TIMER:
        return "timeouts are so long that they fire at once"
    if group.get("matcher") not in (None, "", "*", ".*"):
        return "a matcher keeps some calls from Chips"
    if entry | {"timeout": None} != wanted | {"timeout": None}:
        return "hooks were changed, or belong to another installation of Chips"
    return ""
