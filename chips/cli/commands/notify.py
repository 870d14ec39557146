"""`chips notify`: where notifications go, and whether they arrive."""

import secrets

import click

from chips.cli.device import Client, Record, find
from chips.cli.durations import Duration
from chips.cli.listing import ListsByDefault, names, show_list
from chips.cli.terminal.output import ago, json_option, note, say, span
from chips.client.errors import Failure

_HOW_TO_ADD = "Turn notifications on in the app, or run `chips notify add ntfy ntfy.sh`."


@click.group(cls=ListsByDefault)
def notify() -> None:
    """List, add and test the routes that notifications take."""


@notify.command("list")
@json_option
def list_routes(as_json: bool) -> None:
    """Your routes and the last delivery to each. An admin sees everyone's."""
    client = Client.load()
    named = names(client)

    def row(route: Record) -> tuple[str, ...]:
        last, whose = route["last_delivery"], named.get(route["participant_id"], "")
        delivery = "None yet"
        if last:
            when = ago(last["at"])
            delivery = f"Accepted {when}" if last["ok"] else f"Failed {when}. {last['detail']}"
        return route["id"], route["kind"], route["label"], whose, delivery

    headings = ("Id", "Kind", "Label", "Person", "Last delivery")
    show_list(client.get("/push")["routes"], as_json, headings, row, f"No routes. {_HOW_TO_ADD}")


@notify.command()
@click.argument("kind", type=click.Choice(["ntfy", "webhook"], case_sensitive=False))
@click.argument("url", required=False)
@click.option("--token", envvar="CHIPS_NOTIFY_TOKEN", show_envvar=True, help="An access token.")
@click.option("--label", help="What lists call it, since they never show its address.")
def add(kind: str, url: str | None, token: str | None, label: str | None) -> None:
    """Add an ntfy topic or a Slack-compatible webhook, and send it a test.

    Given only an ntfy server, such as ntfy.sh, this makes up a topic that nobody can guess. With no
    URL it asks for one, which keeps it out of the shell's history.
    """
    client = Client.load()
    url = (url or click.prompt("URL", err=True)).strip()
    needs_topic = kind == "ntfy" and "/" not in url.rstrip("/").rpartition("://")[2]
    if needs_topic:
        url = f"{url.rstrip('/')}/chips-{secrets.token_hex(12)}"
    route = client.post("/push/routes", {"kind": kind, "url": url, "token": token, "label": label})
    say(f"Added {route['label']} as {route['id']}.")
    if needs_topic:
        say(f"Subscribe to this in ntfy's app, and keep it secret: {url}")
    if not _arrives(client, route):
        raise Failure("The route is kept. Put that right, then run `chips notify test`.")


@notify.command()
@click.argument("route")
def remove(route: str) -> None:
    """Remove a route, named by its id or label."""
    client = Client.load()
    found = _named(client, route)
    client.delete(f"/push/routes/{found['id']}")
    say(f"Removed {found['label']}.")


@notify.command("test")
@click.argument("route", required=False)
def send_test(route: str | None) -> None:
    """Send a test to one route, or to all of yours. Exits with 1 if any fails."""
    client = Client.load()
    if route:
        routes = [_named(client, route)]
    else:
        me = client.get("/me")["participant_id"]
        routes = [each for each in client.get("/push")["routes"] if each["participant_id"] == me]
    if not routes:
        raise Failure(f"You have no routes. {_HOW_TO_ADD}")
    if failed := sum(not _arrives(client, each) for each in routes):
        raise Failure(f"{failed} of {len(routes)} failed.")


@notify.command()
@click.argument("after", required=False, metavar="[TIME|always|never]")
def finished(after: str | None) -> None:
    """Show or set how long a run must take for its finish to be news, such as 90s or 5m."""
    client = Client.load()
    if after:
        words = {"always": 0, "never": None}
        typed = after.strip().lower()
        seconds = words[typed] if typed in words else Duration().convert(typed, None, None)
        client.put("/push/settings", {"finish_after_seconds": seconds})
    least = client.get("/push")["finish_after_seconds"]
    if least is None:
        return say("You are not told when an agent finishes.")
    return say(
        f"You are told when an agent finishes{f' after {span(least)} or more' * bool(least)}."
    )


def _named(client: Client, typed: str) -> Record:
    return find("route", typed, client.get("/push")["routes"], "id", "label", "chips notify")


def _arrives(client: Client, route: Record) -> bool:
    [delivery] = client.post("/push/test", {"route_id": route["id"]})["deliveries"]
    if delivery["ok"]:
        say(f"{route['label']}: the test was accepted.")
    else:
        note(f"{route['label']}: {delivery['detail']}", fg="red")
    return bool(delivery["ok"])
