"""`chips spend` and `chips prices`: what the agents cost."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import takewhile
from typing import Any

import click

from chips.cli.client import Client, Record
from chips.cli.listing import ListsByDefault, filters, harness_option, show_list, space_option
from chips.cli.output import Failure, counted, json_option, money, note, print_json, say, table
from chips.core.text import one_line

_DAY = click.DateTime(["%Y-%m-%d"])
_FIGURES = ("usd", "unpriced", "input_tokens", "output_tokens")
_GROUPINGS = {"harness": ("harness_id", "harness_name"), "day": ("day",)}
_LABELS = {
    "harness": {"Harness": "harness_name"},
    "day": {"Day": "day"},
    "run": {"Run": "run_id", "Harness": "harness_name", "Goal": "goal"},
}
_RATES = ("input", "output", "cache_read", "cache_write")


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
    """Total the cost by harness, day or run.

    By run, it lists the runs that started in those days, each with its whole cost.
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
    groups: dict[tuple[str, ...], list[Record]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    return [dict(zip(keys, key, strict=True)) | _total(group) for key, group in groups.items()]


def _print_totals(rows: list[Record], labels: dict[str, str], empty: str) -> None:
    def cells(row: Record) -> tuple[str, ...]:
        cost = money(row["usd"]) + "+" * bool(row["unpriced"] and row["usd"] is not None)
        named = (one_line(row.get(field) or "", 60) for field in labels.values())
        return *named, f"{row['input_tokens']:,}", f"{row['output_tokens']:,}", cost

    total: Record = _total(rows) | {next(iter(labels.values())): "Total"}
    headings = (*labels, "Tokens in", "Tokens out", "Cost")
    table(headings, map(cells, rows + [total] * (len(rows) > 1)), empty)
    if total["unpriced"]:
        unknown = counted(total["unpriced"], "report")
        note(f"Left out: {unknown} of use by a model with no price. See `chips prices set`.")


class Rate(click.ParamType[Decimal]):
    name = "usd"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Decimal:
        number = str(value).strip().removeprefix("$")
        if not re.fullmatch(r"[0-9]*\.?[0-9]+", number):
            self.fail(f"{value!r} is not dollars per million tokens, such as 3.75.", param, ctx)
        return Decimal(number)


@click.group(cls=ListsByDefault)
def prices() -> None:
    """See and set what models cost, in dollars per million tokens."""


def _show_prices(rows: list[Record], as_json: bool) -> None:
    show_list(
        rows,
        as_json,
        ("Model", "Input", "Output", "Cache read", "Cache write", "Source"),
        lambda row: (row["model"], *map(row.get, _RATES), row.get("source", "workspace")),
        "This workspace sets no prices. For a built-in one: `chips prices show MODEL`.",
    )


@prices.command("list")
@json_option
def list_prices(as_json: bool) -> None:
    """The workspace's own prices, which come before the built-in ones."""
    _show_prices(Client.load().get("/prices")["prices"], as_json)


@prices.command()
@click.argument("model")
@json_option
def show(model: str, as_json: bool) -> None:
    """The price that a model would get now."""
    if not (rows := Client.load().get("/prices", model=model)["prices"]):
        raise Failure(f"{model} has no price. Give it one with `chips prices set`.")
    _show_prices(rows, as_json)


@prices.command("set")
@click.argument("model")
@click.option("--input", type=Rate(), required=True)
@click.option("--output", type=Rate(), required=True)
@click.option("--cache-read", type=Rate(), help="[default: as input]")
@click.option("--cache-write", type=Rate(), help="[default: as input]")
def set_price(model: str, **rates: Decimal | None) -> None:
    """Price a model from now on. Past use keeps the price that it had."""
    Client.load().post("/prices", {"model": model, **rates})
    say(f"Priced {model}.")


@prices.command()
@click.argument("model")
def remove(model: str) -> None:
    """Drop the workspace's price for a model."""
    Client.load().delete(f"/prices/{model}")
    say(f"Removed the workspace's price for {model}.")
