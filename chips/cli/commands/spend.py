"""`chips spend`: what the agents cost."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import takewhile, zip_longest

import click

from chips.cli.device import Client, Record
from chips.cli.listing import filters, harness_option, space_option
from chips.cli.terminal.output import counted, json_option, money, note, print_json, table
from chips.client.errors import Failure
from chips.core.text import one_line

_DAY = click.DateTime(["%Y-%m-%d"])
_FIGURES = ("usd", "unpriced", "input_tokens", "output_tokens")
# What tells groups apart, then what else is shown of each. Every harness has its own space for a
# repository, so a project goes by its name.
_GROUPINGS = {
    "harness": ("harness_id", "harness_name"),
    "day": ("day",),
    "project": ("space_title",),
    "person": ("owner_id", "owner_name"),
    "model": ("model",),
}
_LABELS = {
    "harness": {"Harness": "harness_name"},
    "day": {"Day": "day"},
    "project": {"Project": "space_title"},
    "person": {"Person": "owner_name"},
    "model": {"Model": "model"},
    "run": {"Run": "run_id", "Harness": "harness_name", "Goal": "goal"},
}


@click.command()
@click.option("--by", type=click.Choice(list(_LABELS)), default="harness", show_default=True)
@click.option("--since", type=_DAY, metavar="DAY", help="The first UTC day. [default: 30 days ago]")
@click.option("--until", type=_DAY, metavar="DAY", help="The last UTC day. [default: today]")
@harness_option
@space_option
@json_option
def spend(
    by: str,
    since: datetime | None,
    until: datetime | None,
    harness: str | None,
    space: str | None,
    as_json: bool,
) -> None:
    """Total the cost by harness, day, project, person, model or run.

    A harness's cost is its owner's. By run, it lists the runs that started in those days, each
    with its whole cost.
    """
    end = until or datetime.now(UTC)
    first, last = (str(day.date()) for day in (since or end - timedelta(days=30), end))
    if first > last:
        raise Failure(f"--since {first} is after --until {last}.")
    client = Client.load()
    only = filters(client, harness, space)
    if by == "run":
        rows = _by_run(client.items("/runs", **only), first, last)
    else:
        days = client.get("/spend", since=first, until=last)["spend"]
        kept = [d for d in days if all(want in (None, d[name]) for name, want in only.items())]
        if by == "model":
            kept = [use for day in kept for use in day["models"]]
        rows = _grouped(kept, _GROUPINGS[by])
    rows.sort(key=lambda row: row["day"] if by == "day" else -(row["usd"] or 0))
    if as_json:
        return print_json(rows)
    return _print_totals(rows, _LABELS[by], f"Nothing was spent from {first} to {last}.")


def _by_run(newest_first: Iterable[Record], first: str, last: str) -> list[Record]:
    fields = ("run_id", "harness_id", "harness_name", "goal", "started_at", *_FIGURES[1:])
    return [
        {name: run[name] for name in fields} | {"usd": run["cost_usd"]}
        for run in takewhile(lambda run: run["started_at"] >= first, newest_first)
        if run["started_at"][:10] <= last and (run["cost_usd"] is not None or run["unpriced"])
    ]


def _total(rows: list[Record]) -> Record:
    total: Record = {name: sum(row[name] or 0 for row in rows) for name in _FIGURES}
    return total | {"usd": None} if total["unpriced"] and not total["usd"] else total


def _grouped(rows: list[Record], keys: tuple[str, ...]) -> list[Record]:
    """A group that was renamed goes by its latest name."""
    groups: dict[str | None, list[Record]] = {}
    for row in rows:
        groups.setdefault(row[keys[0]], []).append(row)
    return [{key: group[-1][key] for key in keys} | _total(group) for group in groups.values()]


def _print_totals(rows: list[Record], labels: dict[str, str], empty: str) -> None:
    def cells(row: Record) -> tuple[str, ...]:
        cost = money(row["usd"]) + "+" * bool(row["unpriced"] and row["usd"] is not None)
        named = (one_line(row[field] or "(other)", 60) for field in labels.values())
        return *named, f"{row['input_tokens']:,}", f"{row['output_tokens']:,}", cost

    total: Record = _total(rows) | dict(zip_longest(labels.values(), ["Total"], fillvalue=" "))
    headings = (*labels, "Tokens in", "Tokens out", "Cost")
    table(headings, map(cells, rows + [total] * (len(rows) > 1)), empty)
    if total["unpriced"]:
        unknown = counted(total["unpriced"], "report")
        note(f"Left out: {unknown} of use by a model with no price. See `chips prices set`.")
