"""All printing. Text from an agent is shown, never obeyed: no escapes, overrides or markup."""

import io
import shutil
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import click

from chips.client.errors import Failure
from chips.client.values import indented
from chips.core.text import visible

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")

_GUTTER = "  "
_NARROWEST_COLUMN = 12


def escape_what_cannot_be_shown() -> None:
    """A character that the terminal's encoding lacks is printed as an escape, such as \\u2026."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def interactive() -> bool:
    """Whether a person is there to read a prompt and answer it."""
    return sys.stdin.isatty() and sys.stdout.isatty()


def say(text: str = "", **style: Any) -> None:
    """Print one line of the result. `style` is as for `click.style`."""
    click.echo(click.style(visible(text), **style) if style else visible(text))


def note(text: str = "", **style: Any) -> None:
    """Print one line for the person, on stderr, where no script takes it for the result."""
    click.echo(click.style(visible(text), **style) if style else visible(text), err=True)


def show_failure(failure: Failure) -> None:
    note(f"chips: {failure.message}", fg="red")


def print_json(value: Any) -> None:
    click.echo(indented(value))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "None.") -> None:
    """Print aligned columns. On a narrow terminal, prose is cut with an ellipsis; ids never are."""
    from rich.cells import cell_len, set_cell_size

    cells = [["" if cell is None else visible(str(cell)) for cell in row] for row in rows]
    if not cells:
        return note(empty)
    cells.insert(0, [heading.upper() for heading in headings])
    columns = list(zip(*cells, strict=True))
    widths = [max(map(cell_len, column)) for column in columns]
    if sys.stdout.isatty():
        prose = [i for i, column in enumerate(columns) if any(" " in cell for cell in column[1:])]
        widths = _narrowed(widths, prose)

    def fit(cell: str, width: int) -> str:
        too_long = cell_len(cell) > width
        return set_cell_size(cell, width - 1) + "…" if too_long else set_cell_size(cell, width)

    heading, *lines = (_GUTTER.join(map(fit, row, widths)).rstrip() for row in cells)
    return click.echo("\n".join([click.style(heading, dim=True), *lines]))


def _narrowed(widths: list[int], shrinkable: list[int]) -> list[int]:
    room = shutil.get_terminal_size().columns - len(_GUTTER) * (len(widths) - 1)
    widths = [min(width, room) if i in shrinkable else width for i, width in enumerate(widths)]
    while shrinkable and sum(widths) > room:
        widest = max(shrinkable, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST_COLUMN:
            break
        widths[widest] -= 1
    return widths


def details(rows: Iterable[tuple[str, object]]) -> None:
    """Print labelled values, leaving out those that have none."""
    kept = [(label, value) for label, value in rows if value not in (None, "")]
    width = max((len(label) for label, _ in kept), default=0)
    for label, value in kept:
        click.echo(click.style(visible(label).ljust(width), dim=True) + _GUTTER, nl=False)
        say(str(value))


def money(usd: Decimal | int | None) -> str:
    if usd is None:
        return "unpriced"
    if 0 < usd < Decimal("0.0001"):
        return "<$0.0001"
    return f"${usd:.4f}".removesuffix("00") if usd < 1 else f"${usd:,.2f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def local_time(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M:%S")


def seconds_until(moment: str) -> float:
    return (datetime.fromisoformat(moment) - datetime.now(UTC)).total_seconds()


def span(seconds: float) -> str:
    """A length of time in its largest unit, such as `14m`."""
    for unit, size in (("d", 86_400), ("h", 3_600), ("m", 60)):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f}{unit}"
    return f"{max(seconds, 0):.0f}s"


def ago(moment: str) -> str:
    return f"{span(-seconds_until(moment))} ago"
