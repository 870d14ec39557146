"""Answering one ask by its id."""

from typing import Any

import click

from chips.cli.answers import prompt_for_answers, read_answer
from chips.cli.cards import (
    as_text,
    ask_id,
    ask_path,
    card,
    outcome,
    print_lines,
    rule_text,
)
from chips.cli.client import Client, Record, find
from chips.cli.output import Failure, counted, interactive, json_option, print_json, say
from chips.core import wire
from chips.core.ids import read_id
from chips.core.refusals import Refusal
from chips.core.text import visible

ask_argument = click.argument("typed", metavar="ID")


def pending(client: Client, **filters: Any) -> list[Record]:
    """The open approvals and questions, oldest first."""
    lists = (
        client.items(path, state="pending", **filters) for path in ("/approvals", "/questions")
    )
    return sorted((ask for asks in lists for ask in asks), key=lambda ask: ask["seq"])


def _fetch(client: Client, typed: str) -> Record:
    """The whole ask, by its id or, while it is open, by the end of its id."""
    identifier = read_id(typed.strip(), "apr", "qst")
    if identifier is None:
        ids = [{"id": ask_id(ask)} for ask in pending(client)]
        identifier = find("open ask", typed, ids, "id", "id", "chips inbox")["id"]
    return client.get(ask_path(identifier))


def _approval(client: Client, typed: str) -> Record:
    ask = _fetch(client, typed)
    if "approval_id" not in ask:
        raise Failure(f"That is a question. Use `chips answer {ask_id(ask)}`.")
    return ask


def decide(client: Client, approval: Record, decision: str, **fields: Any) -> str:
    """Send the decision, and say what was decided."""
    client.send("approval.resolved", approval_id=ask_id(approval), decision=decision, **fields)
    return f"{decision.capitalize()}: {approval['headline']}"


@click.command()
@ask_argument
@json_option
def show(typed: str, as_json: bool) -> None:
    """Show an approval or a question, whole."""
    ask = _fetch(Client.load(), typed)
    print_json(ask) if as_json else print_lines(card(ask))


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
    approval = _approval(client, typed)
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


@click.command()
@ask_argument
@click.option("--reason", help="Told to the agent, so that it can try another way.")
def deny(typed: str, reason: str | None) -> None:
    """Refuse an action."""
    client = Client.load()
    say(decide(client, _approval(client, typed), "denied", reason=reason))


@click.command("hand-on")
@ask_argument
@click.argument("to")
@click.option("--reason", help="Why it is theirs to decide.")
def hand_on(typed: str, to: str, reason: str | None) -> None:
    """Hand an approval to someone else.

    TO is a person's name or id, `owner`, `any` or `role:NAME`.
    """
    client = Client.load()
    approval = _approval(client, typed)
    is_group = to in ("owner", "any") or to.startswith("role:")
    approver = to if is_group else client.person(to)["id"]
    client.send("approval.routed", approval_id=ask_id(approval), to=approver, reason=reason)
    say(f"Handed to {to}: {approval['headline']}")


@click.command()
@ask_argument
@click.argument("replies", metavar="[ANSWER]...", nargs=-1)
def answer(typed: str, replies: tuple[str, ...]) -> None:
    """Answer an agent's question.

    Give one ANSWER for each question, in order: an option's number, value or label, several
    with commas between, or your own words. With none, a terminal asks you.
    """
    client = Client.load()
    ask = _fetch(client, typed)
    if "approval_id" in ask:
        raise Failure("That is an approval. Use `chips approve` or `chips deny`.")
    if ask["state"] != "pending":
        raise Failure(f"Too late. {outcome(ask)}")
    if not replies and interactive():
        answers = prompt_for_answers(ask)
    elif len(replies) == len(ask["questions"]):
        answers = list(map(read_answer, ask["questions"], replies))
    else:
        wanted = counted(len(ask["questions"]), "answer")
        raise Failure(f"Give {wanted}, in quotes if it has spaces. See `chips show {typed}`.")
    client.send("question.answered", ask_id=ask_id(ask), answers=answers)
    say(f"Answered: {ask['headline']}")
