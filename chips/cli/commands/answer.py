"""`chips answer`."""

import click

from chips.cli.asks import ask_argument, fetch_ask
from chips.cli.device import Client
from chips.cli.terminal.answers import prompt_for_answers, read_answer
from chips.cli.terminal.cards import ask_id
from chips.cli.terminal.output import counted, interactive, say
from chips.client.errors import Failure


@click.command()
@ask_argument
@click.argument("replies", metavar="[ANSWER]...", nargs=-1)
def answer(typed: str, replies: tuple[str, ...]) -> None:
    """Answer an agent's question.

    Give one ANSWER for each question, in order: an option's number, value or label, several
    with commas between, or your own words. With none, a terminal asks you.
    """
    client = Client.load()
    ask = fetch_ask(client, typed)
    if "approval_id" in ask:
        raise Failure("That is an approval. Use `chips approve` or `chips deny`.")
    if ask["state"] != "pending":
        raise Failure(f"Too late. {ask['ending']['words']}")
    if not replies and interactive():
        answers = prompt_for_answers(ask)
    elif len(replies) == len(ask["questions"]):
        answers = list(map(read_answer, ask["questions"], replies))
    else:
        wanted = counted(len(ask["questions"]), "answer")
        raise Failure(f"Give {wanted}, in quotes if it has spaces. See `chips show {typed}`.")
    client.send("question.answered", ask_id=ask_id(ask), answers=answers)
    say(f"Answered: {ask['headline']}")
