"""`chips approve`, with or without an edit."""

from typing import Any, get_args

import click

from chips.cli.asks import approve_as_shown, ask_argument, decide, fetch_approval
from chips.cli.device import Client, Record
from chips.cli.terminal.cards import as_text, edit_tag
from chips.cli.terminal.output import counted, interactive, say
from chips.client.errors import Failure
from chips.core import wire
from chips.core.actions import Width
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
@click.option(
    "--width",
    type=click.Choice(get_args(Width)),
    help="What to remember: exactly this, its like, or the whole tool.",
)
@click.option("--as-edited", "tag", metavar="TAG", help="Agree to the edit that `chips show` tags.")
def approve(
    typed: str,
    reason: str | None,
    edit: str | None,
    for_run: bool,
    minutes: int | None,
    always: bool,
    width: Width | None,
    tag: str | None,
) -> None:
    """Let an action go ahead.

    ID is the approval's id, or its last six or more characters. `chips show ID` shows the
    action, and the rules that a standing yes could leave.
    """
    spans = ["session"] * for_run + ["minutes"] * bool(minutes) + ["always"] * always
    if len(spans) + (edit is not None) + (tag is not None) > 1:
        raise click.UsageError(
            "Give only one of --edit, --as-edited, --for-run, --for and --always."
        )
    if width and not spans:
        raise click.UsageError("--width goes with --for-run, --for or --always.")
    client = Client.load()
    approval = fetch_approval(client, typed)
    if edit is not None:
        updated = _edited_input(approval, edit)
        return say(decide(client, approval, "edited", updated_input=updated, reason=reason))
    if approval["state"] == "pending":
        _require_seen(approval, typed, tag)
        if spans and not approval["rules"]:
            raise Failure("This can only be approved once at a time, so nothing was approved.")
    scope = "session" if for_run else "always" if always else None
    lasting = {"scope": scope, "for_minutes": minutes, "width": width}
    say(approve_as_shown(client, approval, reason=reason, **lasting))
    since = f"For {counted(minutes, 'minute')}" if minutes else "From now on"
    for offer in approval["offers"] if spans else ():
        if offer["width"] == width or (width is None and offer["default"]):
            say(f"{'For this run' if for_run else since}, Chips will {offer['words']}")
    return None


def _require_seen(approval: Record, typed: str, tag: str | None) -> None:
    """Someone may have edited the ask since this person read it."""
    if approval["updated_input"] is None:
        if tag:
            raise Failure("Nobody has edited this ask, so nothing was approved.")
    elif (tag or "").strip().lower() != edit_tag(approval):
        raise Failure(
            f"{approval['edited_by']['name']} edited this ask, so nothing was approved."
            f" `chips show {typed}` shows the edit, and how to agree to it."
        )


def _edited_input(approval: Record, typed: str) -> Any:
    if not approval["editable"]:
        raise Failure("This harness cannot run an edited action. Deny it, with a --reason.")
    original = approval["action"].get("input")  # Never an edit that this person may not have seen.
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
