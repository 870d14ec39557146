"""`chips ask`: a script goes on only if a person says yes."""

import signal
import sys
from functools import partial
from pathlib import Path
from typing import IO

import click

from chips.cli.durations import Duration
from chips.cli.terminal.output import note, show_failure, span
from chips.client import Connection, Denied, Expired, Failure, Run
from chips.client.asker import Card
from chips.client.connection import EIGHT_HOURS
from chips.client.endpoint import retry_until
from chips.client.home import chips_home
from chips.client.values import cut_between_words
from chips.hooks.conversation import space_for
from chips.hooks.repository import Repository
from chips.install import connections
from chips.install.registration import Sponsor, Wishes, register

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
    type=Duration(),
    default=EIGHT_HOURS,
    help="How long to wait. [default: 8h]",
)
@click.option(
    "--approver", multiple=True, help="any, role:NAME, group:NAME or a person. [default: owner]"
)
@click.option("--quorum", type=click.IntRange(1), help="How many people must say yes.")
@click.option("--not-requester", is_flag=True, help="The harness's owner may not say yes.")
def ask(
    question: str,
    details: IO[str] | None,
    expires_in: int,
    approver: tuple[str, ...],
    quorum: int | None,
    not_requester: bool,
) -> None:
    """Let a script go on only if a person says yes.

    chips ask "Deploy to production?" && ./deploy

    Exits 0 for a person's yes, 1 for a no, 3 if nobody answered and 4 if it could not ask. In CI,
    set the variables that `chips connect custom` prints.
    """
    if not question.strip():
        raise click.UsageError("The question is empty.")
    card = Card(
        question=question,
        details=details.read() if details else "",
        expires_in=expires_in,
        approvers=approver,
        quorum=quorum,
        not_requester=not_requester,
        person_only=True,
        on_wait=lambda ask_id: note(f"Waiting up to {span(expires_in)} for an answer to {ask_id}."),
    )
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        with _run_for(question) as run:
            status, run.summary = _put(run, card)
    except Failure as failure:
        show_failure(failure)
        sys.exit(NOT_ASKED)
    note(run.summary, fg="red" if status else "green")
    sys.exit(status)


def _run_for(question: str) -> Run:
    chips, repository = _connection(), Repository(".")
    deadline = chips.deadline()
    chips.space_id = retry_until(lambda: space_for(chips, repository, deadline), deadline)
    return Run(cut_between_words(question, 200), branch=repository.branch, connection=chips)


def _connection() -> Connection:
    if chips := Connection.from_environment():
        return chips
    if not Path(chips_home(), "logins.json").exists():
        raise Failure(
            "Set the variables that `chips connect custom --name NAME` prints,"
            " or pair this terminal."
        )
    from chips.cli.device import Client  # The client alone has no device.

    device, chips = Client.load(), connections.saved(_HARNESS)
    if chips and chips.url == device.url and connections.is_accepted(chips):
        return chips
    sponsor = Sponsor(device.url, device.certfile, partial(device.post, "/connections"))
    fields = register(sponsor, Wishes(name=f"Scripts on {connections.machine()}"))
    return connections.save(_HARNESS, fields | {"space_id": None})


def _put(run: Run, card: Card) -> tuple[int, str]:
    """The exit status, and the outcome in words."""
    try:
        yes = run.ask("script.continue", {"question": card["question"]}, **card)
    except Denied as denial:
        return DENIED, denial.message
    except Expired:
        return UNANSWERED, "Nobody answered in time."
    return 0, f"Approved by {yes.by}{f': {yes.reason}' if yes.reason else '.'}"
