"""A run's story, for a terminal."""

from collections.abc import Iterable

from chips.cli.terminal.output import local_time, say
from chips.client.values import Record


def _line(row: Record) -> str:
    ending = row["ending"]["words"] if row["ending"] else "Waiting" if row["ask_id"] else ""
    if row["delivered"] is False:
        ending = "Has not reached the agent"
    notes = "; ".join(filter(None, [ending, "Failed" * row["failed"]]))
    return f"{row['verb']} {row['subject']}".strip() + f"  ({notes})" * bool(notes)


def _print_row(row: Record, opening: str = "  ") -> None:
    is_trouble = row["refused"] or row["type"] == "step.unapproved"
    say(opening + _line(row), **({"fg": "red"} if is_trouble else {}))
    for line in (row["detail"] or "").splitlines():
        say(" " * len(opening) + f"  {line}", dim=True)


def _heading(title: str, shown: int, count: int) -> None:
    say()
    say(f"{title} ({count:,})" if shown == count else f"{title} ({shown} of {count:,})", bold=True)


def print_story(story: Record) -> None:
    counts = story["counts"]
    if story["files"]:
        _heading("Files changed", len(story["files"]), counts["files"])
    for path in story["files"]:
        say(f"  {path}")
    for name, title in (
        ("commands", "Commands"),
        ("refused", "Refused"),
        ("unapproved", "Ran without approval"),
        ("questions", "Questions"),
    ):
        if story[name]:
            _heading(title, len(story[name]), counts[name])
        for row in story[name]:
            _print_row(row)
    if story["final_message"]:
        say()
        say("Error" if story["run"]["error"] else "Final message", bold=True)
        for line in story["final_message"].splitlines():
            say(f"  {line}")


def print_timeline(rows: Iterable[Record]) -> None:
    for row in rows:
        is_persons = row["by"].startswith("usr_") and not row["ask_id"]
        named = row | {"verb": f"{row['by_name']}: {row['verb']}"} if is_persons else row
        _print_row(named, f"{local_time(row['ts'])}  ")
