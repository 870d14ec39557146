"""An ask, whole, as lines for a terminal.

Every line of an agent's own text stands behind a bar, so none can pass for a line of Chips's.
"""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

import click
import simplejson
from attrs import frozen

from chips.cli.device import Record
from chips.cli.terminal.output import local_time
from chips.core.ids import digest
from chips.core.masking.masks import MASK
from chips.core.text import one_line, visible

_BAR = "│ "
_LEADING_FIELDS = ("command", "file_path", "path", "url")
_VERDICT_COLOURS = {"allow": "green", "ask": "yellow", "deny": "red"}


@frozen
class Line:
    text: str
    colour: str | None = None
    bold: bool = False
    dim: bool = False
    quoted: bool = False

    def rows(self, width: int | None) -> Iterator[str]:
        """Styled, safe to print, and wrapped to `width` with nothing left out."""
        from rich.cells import chop_cells

        text = visible(self.text.expandtabs(4))
        pieces = [text]
        if width:
            room = max(width - len(_BAR), 2)
            # Prose breaks between words. In the action's own text, every space is kept.
            lines = pieces if self.quoted else textwrap.wrap(text, room, break_on_hyphens=False)
            pieces = [piece for line in lines for piece in chop_cells(line, room)] or [""]
        for number, piece in enumerate(pieces):
            margin = ("┆ " if number else _BAR) if self.quoted else "  " * bool(number)
            styled = click.style(
                piece, fg=self.colour, bold=self.bold or None, dim=self.dim or None
            )
            yield click.style(margin, dim=True) + styled


def ask_id(ask: Record) -> str:
    return str(ask.get("approval_id") or ask["ask_id"])


def ask_path(identifier: str) -> str:
    return f"/{'approvals' if identifier.startswith('apr_') else 'questions'}/{identifier}"


def as_text(value: Any, indent: int | None = None) -> str:
    return simplejson.dumps(value, indent=indent, ensure_ascii=False)


def edit_tag(approval: Record) -> str:
    """Names the edit that a card shows. It is long, so that no editor can craft a second to fit."""
    return digest(as_text(approval["updated_input"]))[:32]


def listed(people: Iterable[Record]) -> str:
    return ", ".join(person["name"] for person in people)


def card(ask: Record) -> list[Line]:
    who_and_where = dict.fromkeys((ask["harness_name"], ask["space_title"]))
    whose = f", for {ask['requester']['name']}" if ask["requester"] else ""
    return [
        Line(" in ".join(filter(None, who_and_where)) + whose, bold=True),
        *([Line(f"Goal: {one_line(ask['goal'])}", dim=True)] if ask["goal"] else []),
        *(_approval(ask) if "approval_id" in ask else _questions(ask)),
        *(_waiting(ask) if ask["state"] == "pending" else _ending(ask)),
    ]


def _block(title: str, text: str | None, bold: bool = False) -> Iterator[Line]:
    if text is not None:
        yield Line(title, dim=True)
        yield from (Line(each, bold=bold, quoted=True) for each in text.split("\n"))


def _input(value: Any, bold: bool = True) -> Iterator[Line]:
    if not (isinstance(value, dict) and value):
        yield from _block("input", None if value is None else as_text(value, 2), bold)
        return
    # What it acts on comes before what it would write there.
    for name, field in sorted(value.items(), key=lambda item: item[0] not in _LEADING_FIELDS):
        text = field if isinstance(field, str) else as_text(field, 2)
        yield from _block(f"input.{name}", text, bold and name in _LEADING_FIELDS)


def _exact_dollars(usd: Decimal) -> str:
    return f"${usd:,.2f}" if usd.as_tuple().exponent in (0, -1) else f"${usd:,}"


def _approval(ask: Record) -> Iterator[Line]:
    action = ask["action"]
    flags = [flag for flag in ("external", "irreversible") if action.get(flag)]
    if risks := list(dict.fromkeys([*(ask["risk"] or ()), *flags])):
        yield Line(f"Risk: {', '.join(risks).replace('_', ' ')}", "red", bold=True)
    if action.get("money_usd") is not None:
        yield Line(f"Spends {_exact_dollars(Decimal(action['money_usd']))}", "red", bold=True)
    yield Line("")
    yield Line(f"Wants to use {action['kind']}", "cyan", bold=True)
    if (edit := ask["updated_input"]) is not None:
        editor = ask["edited_by"]["name"] if ask["edited_by"] else ask["resolved_by_name"]
        yield Line(f"As edited by {editor}", "yellow", bold=True)
        yield from _input(edit)
        yield Line("In place of", "yellow")
    yield from _input(action.get("input"), bold=edit is None)
    yield from _block("in the directory", ask.get("cwd"))
    yield from _block("The agent asks", ask["question"])
    yield from _block("The agent says that this will", ask["effect"])
    for label, text in (ask["context"] or {}).items():
        yield from _block(f"The agent's context: {one_line(label, 60)}", text)
    if preview := ask.get("preview"):
        title = f"The agent's preview: {preview.get('title') or preview.get('format')}"
        yield from _block(title, preview["body"])
    yield Line("")
    if ask["why"]:
        yield Line(f"Policy: {ask['why']}")
    yield from _parts(ask["parts"] or [])
    if handed := ask["handed_on"]:
        yield Line(f"Handed on by {handed['by_name'] or 'an approver'}", "yellow")
        yield from _block("with the note", handed["note"])
    if ask["state"] == "pending" and ask["quorum"] > 1:
        agreed = f": {listed(ask['agreed'])}" if ask["agreed"] else ""
        yield Line(f"{len(ask['agreed'])} of {ask['quorum']} have agreed{agreed}", "yellow", True)
    for offer in ask["offers"] if ask["spans"] else ():
        width = offer["width"] + " (the default)" * offer["default"]
        yield Line(f"Remembering {width} would {one_line(offer['words'], 400)}", dim=True)


def _parts(parts: list[Record]) -> Iterator[Line]:
    for part in parts if len(parts) > 1 else ():
        verdict = part["decision"]
        yield Line(f"  {verdict:5}  {one_line(part['text'])}", _VERDICT_COLOURS[verdict])


def question_lines(question: Record) -> Iterator[Line]:
    several = ", choose any" if question.get("multi_select") else ""
    yield Line("")
    yield from _block(f"Question {question['question_id']}{several}", question["prompt"], True)
    for number, option in enumerate(question.get("options") or (), 1):
        label = option.get("label") or option["value"]
        more = f": {option['description']}" if option.get("description") else ""
        yield Line(f"  {number}. {label}{more}")


def _questions(ask: Record) -> Iterator[Line]:
    for question in ask["questions"]:
        yield from question_lines(question)
    yield Line("")


def _waiting(ask: Record) -> Iterator[Line]:
    identifier = ask_id(ask)
    if ask["approvers_named"]:
        yield Line(f"Waiting for {listed(ask['waiting_for'])}")
    if ask.get("updated_input") is not None:
        yield Line(f"To agree: chips approve {identifier} --as-edited {edit_tag(ask)}", dim=True)
    if MASK.search(as_text([ask.get(name) for name in ("action", "updated_input", "questions")])):
        yield Line(f"To see what is masked: chips reveal {identifier}", dim=True)
    then = (ask.get("fallback") or ask["on_no_answer"]).replace("_", " ")
    yield Line(f"{identifier} expires {local_time(ask['expires_at'])}, then: {then}", dim=True)


def _ending(ask: Record) -> Iterator[Line]:
    yield Line(ask["ending"]["words"], bold=True)
    for given in ask.get("answers") or ():
        values = [*(given.get("values") or ()), *filter(None, [given.get("free_text")])]
        yield Line(f"  {given['question_id']}: {', '.join(values)}")
    if ask.get("outcome") and ask["ending"]["code"] != "not_run":
        yield from _block(f"Outcome: {ask['outcome']}", ask["outcome_detail"] or "")


def print_lines(lines: Iterable[Line]) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    click.echo("\n".join(row for line in lines for row in line.rows(width)))
