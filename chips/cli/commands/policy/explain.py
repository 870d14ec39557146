"""What policy would do with an action."""

from pathlib import Path
from typing import Any

import click

from chips.cli.device import Client, Record
from chips.cli.policy_scope import (
    SHELL,
    Scope,
    one_harness,
    read_json,
    risk_option,
    which_harness,
)
from chips.cli.terminal.cards import rule_text
from chips.cli.terminal.output import (
    details,
    json_option,
    print_json,
    say,
    table,
)


@click.command()
@click.argument("command", required=False)
@click.option("--kind", default=SHELL, help="Another kind of action, such as file.write.")
@click.option("--input", "given", metavar="JSON", callback=read_json, help="That action's input.")
@risk_option
@click.option("--level", "number", type=click.IntRange(0, 3), help="As if at this level.")
@which_harness
@click.option("--space", metavar="TITLE", help="[default: the harness's first space]")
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
    here = Path.cwd()
    project = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    asked: Record = {"action": action, "risk": risk, "level": number}
    asked |= {"cwd": str(here), "project": str(project)}
    scope = None
    if harness or space or client.harnesses():
        chosen = one_harness(client, harness)
        mine = (
            s for s in client.get("/spaces")["spaces"] if s["space_id"] == chosen["home_space_id"]
        )
        scope = Scope(client, chosen, client.space(space) if space else next(mine, None))
        asked |= {
            "harness_id": chosen["harness_id"],
            "space_id": scope.space and scope.space["space_id"],
        }
    verdict = client.post("/policy/explain", asked)
    if as_json:
        return print_json(verdict)
    say(f"{verdict['decision'].capitalize()}. {verdict['reason']}", bold=True)
    left = "; ".join(map(rule_text, verdict["rules"]))
    details([("For", scope), ("Risk", ", ".join(verdict["risk"])), ("A standing yes would", left)])
    if len(verdict["parts"]) > 1:
        say()
        rows = ((part["decision"], part["text"], part["reason"]) for part in verdict["parts"])
        table(("Verdict", "Part", "Why"), rows)
    return None


COMMANDS = (explain,)
