"""Turns what a person types into the answer to an agent's question."""

import click

from chips.cli.device import Record
from chips.cli.terminal.cards import print_lines, question_lines
from chips.cli.terminal.output import show_failure
from chips.client.errors import Failure


def _option(options: list[Record], typed: str) -> str | None:
    """By value, label or number. A value may itself be a number, so `#2` is always the second."""
    wanted = typed.strip().casefold()
    numbers = {str(number): option for number, option in enumerate(options, 1)}
    if wanted.startswith("#") and wanted[1:] in numbers:
        return str(numbers[wanted[1:]]["value"])
    matches = {
        number: option["value"]
        for number, option in numbers.items()
        if wanted
        in (number, option["value"].casefold(), (option.get("label") or number).casefold())
    }
    if len(matches) > 1:
        raise Failure(f"“{typed}” fits several options. Type #{' or #'.join(matches)}.")
    return next(iter(matches.values()), None)


def read_answer(question: Record, typed: str) -> Record:
    options = question.get("options") or []
    values = [_option(options, typed)]
    if values == [None] and question.get("multi_select"):
        values = [_option(options, each) for each in typed.split(",")]
    if None not in values:
        return {"question_id": question["question_id"], "values": list(dict.fromkeys(values))}
    if question.get("allow_free_text") or not options:
        return {"question_id": question["question_id"], "values": [], "free_text": typed}
    choices = ", ".join(option["value"] for option in options)
    raise Failure(f"“{typed}” is not an option. Give a number, or one of: {choices}.")


def prompt_for_answers(ask: Record) -> list[Record]:
    answers = []
    for question in ask["questions"]:
        print_lines(question_lines(question))
        hint = "Numbers, with commas" if question.get("multi_select") else "Number"
        if question.get("allow_free_text"):
            hint += ", or your own words"
        while True:
            try:
                typed = click.prompt(hint if question.get("options") else "Answer")
                answers.append(read_answer(question, typed))
                break
            except Failure as failure:
                show_failure(failure)
    return answers
