"""`chips policy`: what each harness may do without asking."""

from pathlib import Path
from typing import Any

import click

from chips.cli.device import Client, Record, find
from chips.cli.listing import ListsByDefault, harness_option, show_list
from chips.cli.policy_rules import allow, ask, deny, remove
from chips.cli.policy_scope import (
    SHELL,
    Scope,
    numbered,
    one_harness,
    read_dollars,
    read_json,
    risk_option,
    scopes_of,
    space_finder,
    which_harness,
    which_space,
)
from chips.cli.terminal.cards import rule_text
from chips.cli.terminal.output import (
    details,
    json_option,
    local_time,
    money,
    note,
    print_json,
    say,
    table,
)
from chips.core.text import one_line

_LEVELS = (
    "asks about everything",
    "allows reads",
    "allows all but what matters",
    "allows all that Chips can read",
)


def _level_text(level: int) -> str:
    return f"level {level}, which {_LEVELS[level]}"


@click.group(cls=ListsByDefault)
def policy() -> None:
    """See and change what harnesses may do without asking."""


@policy.command("list")
@harness_option
@json_option
def list_policies(harness: str | None, as_json: bool) -> None:
    """Each harness's level, rules and budget."""
    client = Client.load()
    harnesses = [client.harness(harness)] if harness else client.harnesses()
    if as_json:
        return print_json(harnesses)
    for each in harnesses:
        scopes = scopes_of(client, each)
        for scope in scopes:
            say(f"{scope}: {_level_text(scope.policy['autonomy'])}", bold=True)
            for number, (owner, rule) in numbered(scopes):
                if owner is scope:
                    asks = (
                        f", answered by {', '.join(rule['approvers'])}"
                        if rule.get("approvers")
                        else ""
                    )
                    reason = f" ({rule['reason']})" if rule.get("reason") else ""
                    say(f"  {number}. {rule_text(rule)}{asks}{reason}")
        if each["budget_usd"] is not None:
            say(f"  Budget: {money(each['month_usd'])} of {money(each['budget_usd'])} this month")
        if each["standing"]:
            say(f"  Standing answers: {len(each['standing'])}. See `chips policy standing`.")
    return None if harnesses else note("No harnesses. See `chips connect`.")


policy.add_command(
    click.Command("show", None, list_policies.callback, list_policies.params, hidden=True)
)


@policy.command()
@click.argument("number", metavar="LEVEL", type=click.IntRange(0, 3))
@which_harness
@which_space
def level(number: int, harness: str | None, space: str | None) -> None:
    """Set the level, from 0 (asks about everything) to 3."""
    scope = Scope.named(harness, space)
    scope.change(lambda _: {"autonomy": number})
    say(f"{scope} is at {_level_text(number)}.")
    if scope.harness["spaces"] and not space:
        note("A space with a policy of its own keeps its level. See `chips policy`.")


for _command in (allow, ask, deny, remove):
    policy.add_command(_command)


@policy.command()
@click.option("--space", metavar="TITLE", required=True)
@which_harness
def clear(space: str, harness: str | None) -> None:
    """Drop a space's own level and rules."""
    scope = Scope.named(harness, space)
    scope.send("policy.cleared")
    say(f"{scope} follows the harness's own policy.")


@policy.command()
@click.argument("amount", metavar="USD|none")
@which_harness
def budget(amount: str, harness: str | None) -> None:
    """Set a monthly budget, past which everything asks."""
    usd = None if amount.strip().lower() == "none" else read_dollars(amount)
    scope = Scope.named(harness)
    if usd is None:
        scope.send("budget.cleared")
        say(f"{scope} has no budget.")
    else:
        scope.change(lambda _: {}, budget_usd=usd)
        say(f"{scope} may spend {money(usd)} a month before everything asks.")


def _standing(client: Client, harness: str | None) -> list[Record]:
    return [
        answer | {"harness_id": each["harness_id"], "harness_name": each["name"]}
        for each in ([client.harness(harness)] if harness else client.harnesses())
        for answer in each["standing"]
    ]


@policy.command()
@harness_option
@json_option
def standing(harness: str | None, as_json: bool) -> None:
    """The answers that also cover later asks."""
    client = Client.load()
    space_of = space_finder(client)

    def row(answer: Record) -> tuple[object, ...]:
        until = "the run ends" if answer["scope"] == "session" else "stopped"
        until = local_time(answer["until"]) if answer.get("until") else until
        rules = one_line("; ".join(map(rule_text, answer["rules"])), 400)
        space = space_of(answer["space_id"])["title"]
        return answer["id"], answer["harness_name"], space, until, rules

    headings = ("Id", "Harness", "Space", "Until", "Rule")
    show_list(_standing(client, harness), as_json, headings, row, "No standing answers.")


@policy.command()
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


@policy.command()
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
