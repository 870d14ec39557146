"""`chips prices`: what each model's tokens cost."""

import re
from decimal import Decimal
from typing import Any

import click

from chips.cli.device import Client, Record
from chips.cli.listing import ListsByDefault, show_list
from chips.cli.terminal.output import json_option, say
from chips.client.errors import Failure

_RATES = ("input", "output", "cache_read", "cache_write", "cache_write_1h")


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
        ("Model", "Input", "Output", "Cache read", "Cache write", "For an hour", "Source"),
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
@click.option("--cache-write-1h", type=Rate(), help="[default: as cache write]")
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
