"""`chips approve`, with or without an edit."""

from typing import Any

import click

from chips.cli.asks import ask_argument, decide, fetch_approval
from chips.cli.device import Client, Record
from chips.cli.terminal.cards import as_text, rule_text
from chips.cli.terminal.output import counted, interactive, say
from chips.client.errors import Failure
from chips.core import wire
from chips.core.refusals import Refusal
from chips.core.text import visible


@click.command()
@ask_argument
@click.option("--reason", help="Kept in the log, and told to the agent.")
@click.option(
    "--edit",
    is_flag=False,
    flag_value="",
    metavar="[NEW]",
    help="Approve this command, or this JSON input, instead. Alone, it opens your editor.",
)
@click.option("--for-run", is_flag=True, help="Also allow its like for the rest of this run.")
@click.option(
    "--for", "minutes", type=click.IntRange(min=1), metavar="MINUTES", help="Or for this long."
)
@click.option("--always", is_flag=True, help="Or from now on, for this harness in this space.")
def approve(
    typed: str,
    reason: str | None,
    edit: str | None,
    for_run: bool,
    minutes: int | None,
    always: bool,
) -> None:
    """Let an action go ahead.

    ID is the approval's id, or its last six or more characters. `chips show ID` shows the
    action, and the rule that a standing yes would leave.
    """
    standing = for_run + always + bool(minutes)
    if standing + (edit is not None) > 1:
        raise click.UsageError("Give only one of --edit, --for-run, --for and --always.")
    client = Client.load()
    approval = fetch_approval(client, typed)
    if edit is not None:
        updated = _edited_input(approval, edit)
        decide(client, approval, "edited", updated_input=updated, reason=reason)
        return say(f"Approved as edited: {as_text(updated)}")
    if standing and approval["state"] == "pending" and not approval["rules"]:
        raise Failure("This action can only be approved once at a time, so nothing was approved.")
    scope = "session" if for_run else "always" if always else None
    say(decide(client, approval, "approved", reason=reason, scope=scope, for_minutes=minutes))
    lasting = f"For {counted(minutes, 'minute')}" if minutes else "From now on"
    for rule in approval["rules"] if standing else ():
        say(f"{'For this run' if for_run else lasting}, Chips will {rule_text(rule)}")
    return None


def _edited_input(approval: Record, typed: str) -> Any:
    if not approval["editable"]:
        raise Failure("This harness cannot run an edited action. Deny it, with a --reason.")
    original = approval["action"].get("input")
    is_command = isinstance(original, dict) and isinstance(original.get("command"), str)
    if not typed:
        typed = _from_editor(original["command"] if is_command else as_text(original, 2))
    if is_command and not "".join(typed.split()).startswith('{"'):
        return original | {"command": typed}
    try:
        return wire.read_body(typed.encode(errors="surrogateescape"))
    except Refusal as refusal:
        raise Failure(refusal.message.replace("The body", "The edited input")) from None


def _from_editor(text: str) -> str:
    if not interactive():
        raise Failure("With no terminal there is no editor. Give the new input: --edit NEW.")
    if visible(text, keep_newlines=True) != text:
        raise Failure("It holds characters that an editor may hide. Give it anew: --edit NEW.")
    edited = (click.edit(text + "\n") or "").removesuffix("\n")
    if not edited.strip():
        raise Failure("Nothing was saved, so nothing was approved.")
    return edited
