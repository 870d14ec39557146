"""What policy would do with an action."""

from pathlib import Path
from typing import Any

import click

from chips.cli.device import Client
from chips.cli.policy_scope import SHELL, one_harness, read_json, risk_option, which_harness
from chips.cli.terminal.output import details, json_option, print_json, say, table
from chips.client.values import Record
from chips.hooks import files
from chips.hooks.repository import Repository


@click.command()
@click.argument("command", required=False)
@click.option("--kind", default=SHELL, help="Another kind of action, such as file.write.")
@click.option("--input", "given", metavar="JSON", callback=read_json, help="That action's input.")
@risk_option
@click.option("--level", "number", type=click.IntRange(0, 3), help="As if at this level.")
@which_harness
@click.option("--space", metavar="TITLE", help="[default: where an ask from here would go]")
@json_option
def explain(
    command: str | None,
    kind: str,
    given: Any,
    risk: tuple[str, ...],
    number: int | None,
    harness: str | None,
    space: str | None,
    as_json: bool,
) -> None:
    """Say what would happen to COMMAND, run from this folder, and why."""
    if (command is None and given is None and kind == SHELL) or None not in (command, given):
        raise click.UsageError("Give a COMMAND in quotes, or --kind and --input.")
    client = Client.load()
    action = {"kind": kind, "input": given if command is None else {"command": command}}
    here = str(Path.cwd())
    repository = Repository(here)
    asked: Record = {"action": action, "risk": risk, "level": number}
    asked |= {"cwd": here, "project": repository.root, "space_key": repository.key}
    paths = files.paths_in(given, here) if isinstance(given, dict) else []
    asked["facts"] = files.facts_about(paths, files.words_of(command or ""), here, [])
    asked["space_id"] = client.space(space)["space_id"] if space else None
    chosen = one_harness(client, harness) if harness or client.harnesses() else None
    verdict = client.post(
        "/policy/explain", asked | {"harness_id": chosen and chosen["harness_id"]}
    )
    if as_json:
        return print_json(verdict)
    say(f"{verdict['decision'].capitalize()}. {verdict['reason']}", bold=True)
    whose = (
        " in ".join(filter(None, (chosen["label"], verdict.get("space_title")))) if chosen else ""
    )
    details(
        [
            ("For", whose),
            ("Risk", ", ".join(verdict["risk"])),
            *(
                (
                    f"Remember, {offer['width']}",
                    offer["words"] + " (the default)" * offer["default"],
                )
                for offer in verdict["offers"]
            ),
        ]
    )
    if len(verdict["parts"]) > 1:
        say()
        rows = ((part["decision"], part["text"], part["reason"]) for part in verdict["parts"])
        table(("Verdict", "Part", "Why"), rows)
    return None


COMMANDS = (explain,)
