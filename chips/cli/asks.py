"""Finding an ask from what a person typed, and answering it."""

from typing import Any

import click

from chips.cli.device import Client, Record, find
from chips.cli.terminal.cards import ask_id, ask_path, listed
from chips.client.errors import Failure
from chips.core.ids import read_id

ask_argument = click.argument("typed", metavar="ID")

_VERBS = {"approved": "Approved", "edited": "Approved as edited", "denied": "Denied"}


def pending(client: Client, **filters: Any) -> list[Record]:
    """The open approvals and questions, oldest first."""
    lists = (
        client.items(path, state="pending", **filters) for path in ("/approvals", "/questions")
    )
    return sorted((ask for asks in lists for ask in asks), key=lambda ask: ask["seq"])


def fetch_ask(client: Client, typed: str) -> Record:
    """The whole ask, by its id or, while it is open, by the end of its id."""
    identifier = read_id(typed.strip(), "apr", "qst")
    if identifier is None:
        ids = [{"id": ask_id(ask)} for ask in pending(client)]
        identifier = find("open ask", typed, ids, "id", "id", "chips inbox")["id"]
    return client.get(ask_path(identifier))


def fetch_approval(client: Client, typed: str) -> Record:
    ask = fetch_ask(client, typed)
    if "approval_id" not in ask:
        raise Failure(f"That is a question. Use `chips answer {ask_id(ask)}`.")
    return ask


def decide(client: Client, approval: Record, decision: str, **fields: Any) -> str:
    """Send the decision, and say what came of it."""
    now = client.send(
        "approval.resolved", approval_id=ask_id(approval), decision=decision, **fields
    )
    if now["state"] == "pending":
        count = f"{len(now['agreed'])} of {now['quorum']}"
        return f"Agreed, {count}: {now['headline']}. Waiting for {listed(now['waiting_for'])}."
    return f"{_VERBS[decision]}: {now['headline']}"


def approve_as_shown(client: Client, approval: Record, **fields: Any) -> str:
    """A yes to an edited approval repeats the edit, so it can count for no other."""
    if (edit := approval["updated_input"]) is None:
        return decide(client, approval, "approved", **fields)
    return decide(client, approval, "edited", updated_input=edit, **fields)
