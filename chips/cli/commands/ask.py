"""`chips ask`: a script goes on only if a person says yes."""

import signal
import sys
from contextlib import suppress
from typing import IO

import click

from chips.cli import connections
from chips.cli.device import Client, Record
from chips.cli.terminal.output import note, span
from chips.client import asks
from chips.client.connection import EIGHT_HOURS, Connection, Trouble, retry_until
from chips.client.errors import Failure
from chips.client.values import cut, new_id
from chips.hooks.conversation import space_for
from chips.hooks.repository import Repository
from chips.local.logins import saved_logins

DENIED, UNANSWERED, NOT_ASKED = 1, 3, 4  # Click keeps 2 for a mistake in the command line.
_HARNESS = "scripts"


@click.command()
@click.argument("question")
@click.option(
    "--details",
    type=click.File(encoding="utf-8-sig", errors="backslashreplace"),
    help="Show this file on the card, or stdin for -.",
)
@click.option(
    "--expires-in",
    "--timeout",
    type=connections.Duration(),
    default=EIGHT_HOURS,
    help="How long to wait. [default: 8h]",
)
@click.option("--approver", multiple=True, help="any, role:NAME or a person's id. [default: owner]")
def ask(question: str, details: IO[str] | None, expires_in: int, approver: tuple[str, ...]) -> None:
    """Let a script go on only if a person says yes.

    chips ask "Deploy to production?" && ./deploy

    Exits 0 for a person's yes, 1 for a no, 3 if nobody answered and 4 if it could not ask. In CI,
    set the variables that `chips connect custom` prints.
    """
    if not question.strip():
        raise click.UsageError("The question is empty.")
    request = {
        "type": "approval.request",
        "approval_id": new_id("apr"),
        "action": {"kind": "script.continue", "input": {"question": question}},
        "question": question,
        "preview": {"format": "plain", "body": details.read()} if details else None,
        "expires_in": expires_in,
        "approvers": approver or None,
        "person_only": True,
        "editable": False,
    }
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        status, outcome = _put(_connection(), request)
    except (Trouble, Failure) as trouble:
        status, outcome = NOT_ASKED, f"chips: {trouble}"
    note(outcome, fg="red" if status else "green")
    sys.exit(status)


def _connection() -> Connection:
    if chips := Connection.from_environment():
        return chips
    chips, logins = connections.saved(_HARNESS), saved_logins()
    if chips and logins and chips.url == logins[0].url and connections.is_accepted(chips):
        return chips
    name = f"Scripts on {connections.machine()}"
    fields = connections.register(Client.load(), name, None, None)
    return connections.save(_HARNESS, fields | {"space_id": None})


def _put(chips: Connection, request: Record) -> tuple[int, str]:
    """Ask in a run of its own. Returns the exit status, and the outcome in words."""
    run_id, approval_id, deadline = new_id("run"), request["approval_id"], chips.deadline()
    repository = Repository(".")

    def post(event: Record, until: float) -> Record:
        keyed = event | {"run_id": run_id, "idempotency_key": f"{run_id}-{event['type']}"}
        return chips.request("POST", "/events", keyed, until)

    def open_ask() -> Record:
        start = {"type": "run.started", "goal": cut(request["question"], 200)}
        place = {"space_id": space_for(chips, repository, deadline), "branch": repository.branch}
        post(start | place, deadline)
        return asks.checked(chips, approval_id, post(request, deadline))

    approval: Record = {}
    status, outcome = NOT_ASKED, "The script stopped waiting."
    try:
        approval = retry_until(open_ask, deadline)
        if not asks.is_settled(approval):
            note(f"Waiting up to {span(request['expires_in'])} for an answer to {approval_id}.")
            approval = asks.wait_for(chips, approval_id, request["expires_in"])
        status, outcome = _outcome(approval)
    finally:
        if not asks.is_settled(approval):
            with suppress(Trouble):
                post(asks.withdrawal(approval_id, outcome), chips.report_deadline())
        with suppress(Trouble):
            post({"type": "run.completed", "summary": outcome}, chips.report_deadline())
    return status, outcome


def _outcome(approval: Record) -> tuple[int, str]:
    decided_by, reason = approval.get("decided_by"), approval.get("reason")
    because = f": {reason}" if reason else "."
    if approval["resolution"] == "expired":
        return UNANSWERED, "Nobody answered in time."
    if decided_by != "person":
        return DENIED, f"Closed without a person's yes{because}"
    if approval["resolution"] == "approved":
        return 0, f"Approved by {approval['resolved_by_name']}{because}"
    return DENIED, f"Denied by {approval['resolved_by_name']}{because}"
