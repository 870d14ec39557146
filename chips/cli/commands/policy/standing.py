"""Listing and ending standing answers."""

import click

from chips.cli.device import Client, find
from chips.cli.listing import harness_option, show_list
from chips.cli.policy_scope import (
    space_finder,
)
from chips.cli.terminal.output import (
    json_option,
    local_time,
    note,
    say,
)
from chips.client.values import Record
from chips.core.text import one_line


def _standing(client: Client, harness: str | None) -> list[Record]:
    return [
        answer | {"harness_id": each["harness_id"], "harness_name": each["label"]}
        for each in ([client.harness(harness)] if harness else client.harnesses())
        for answer in each["standing"]
    ]


@click.command()
@harness_option
@json_option
def standing(harness: str | None, as_json: bool) -> None:
    """The answers that also cover later asks."""
    client = Client.load()
    space_of = space_finder(client)

    def row(answer: Record) -> tuple[object, ...]:
        until = "the run ends" if answer["scope"] == "session" else "stopped"
        until = local_time(answer["until"]) if answer.get("until") else until
        rules = one_line(answer["words"], 400)
        space = space_of(answer["space_id"])["label"]
        return answer["id"], answer["harness_name"], space, until, rules

    headings = ("Id", "Harness", "Space", "Until", "Rule")
    show_list(_standing(client, harness), as_json, headings, row, "No standing answers.")


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Every standing yes. Standing denials stay.")
@harness_option
def stop(ids: tuple[str, ...], every: bool, harness: str | None) -> None:
    """End standing answers."""
    if bool(ids) == every:
        raise click.UsageError("Give the ids from `chips policy standing`, or --all.")
    client = Client.load()
    live = _standing(client, harness)
    named = [find("standing answer", id, live, "id", "id", "chips policy standing") for id in ids]
    allowing = [each for each in live if all(r["decision"] == "allow" for r in each["rules"])]
    for answer in {each["id"]: each for each in named or allowing}.values():
        client.send("standing.stopped", harness_id=answer["harness_id"], standing_id=answer["id"])
        say(f"Stopped {answer['id']} of {answer['harness_name']}.")
    if every and not allowing:
        note("No standing yes to stop.")


COMMANDS = (standing, stop)
