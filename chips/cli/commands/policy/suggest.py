"""Rules worth adding, by what people have approved."""

import shlex

import click

from chips.cli.commands.policy.typed_rules import options_for
from chips.cli.device import Client
from chips.cli.listing import harness_option, space_option
from chips.cli.terminal.output import counted, json_option, note, print_json, say


@click.command()
@harness_option
@space_option
@json_option
def suggest(harness: str | None, space: str | None, as_json: bool) -> None:
    """Propose the rules that would have saved the most cards.

    None of them would have allowed anything that a person denied. Nothing is changed.
    """
    client = Client.load()
    harnesses = [client.harness(harness)] if harness else client.harnesses()
    space_id = client.space(space)["space_id"] if space else None
    found = [
        client.get("/policy/suggestions", harness_id=each["harness_id"], space_id=space_id)
        | {"harness_id": each["harness_id"]}
        for each in harnesses
    ]
    if as_json:
        return print_json(found)
    for each, answer in zip(harnesses, found, strict=True):
        where = ["--harness", each["label"]] if harness or len(harnesses) > 1 else []
        where += ["--space", space] if space else []
        verdict = "" if answer["suggestions"] else ": nothing to suggest"
        say(
            f"{each['label']}, from its last {counted(answer['cards'], 'card')}{verdict}", bold=True
        )
        for suggestion in answer["suggestions"]:
            say(f"  Saves {suggestion['saves']}: {suggestion['words']}")
            say(f"    chips policy {options_for(suggestion['rule'])} {shlex.join(where)}".rstrip())
    return None if harnesses else note("No harnesses. See `chips connect`.")


COMMANDS = (suggest,)
