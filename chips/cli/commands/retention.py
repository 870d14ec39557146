"""`chips retention`."""

import re

import click

from chips.cli.confirming import confirm, yes_option
from chips.cli.device import Client
from chips.cli.erasing import dry_run_option, erase, events_in, say_new_head
from chips.cli.terminal.output import counted, json_option, print_json, say
from chips.client.errors import Failure

_PERIOD = re.compile(r"(\d{1,5}) *(?:(d)(?:ays?)?|(w)(?:eeks?)?|(y)(?:ears?)?|)")
_DAYS_IN = {"w": 7, "y": 365}


def _days_in(typed: str) -> int | None:
    if typed in ("off", "none", "never", "forever"):
        return None
    period = _PERIOD.fullmatch(typed)
    if not period or not int(period[1]):
        raise Failure("Give a day or more, such as 90d, 12w or 1y, or `off` to keep everything.")
    return int(period[1]) * _DAYS_IN.get(period[3] or period[4], 1)


def _in_words(days: int | None) -> str:
    if days is None:
        return "Chips keeps everything."
    return f"Chips drops inputs, previews and messages after {counted(days, 'day')}."


@click.command()
@click.argument("period", nargs=-1, metavar="[PERIOD | off]")
@dry_run_option
@yes_option
@json_option
def retention(period: tuple[str, ...], dry_run: bool, yes: bool, as_json: bool) -> None:
    """Show or set how long inputs, previews and messages are kept.

    PERIOD is such as 90d. Older text is dropped now, and then daily. Who decided what, when, and
    the cost stay for good.
    """
    client = Client.load()
    days = (
        _days_in(" ".join(period).strip().lower()) if period else client.get("/retention")["days"]
    )
    found = erase(client, older_than_days=days, dry_run=True) if period and days else {"count": 0}
    if period and not dry_run:
        if found["count"]:
            confirm(f"Drop the text of {events_in(found)} now? This cannot be undone.", yes)
        client.send("retention.set", days=days)
        if found["count"]:
            found = erase(client, older_than_days=days, dry_run=False)
    if as_json:
        print_json({"days": days} | found)
    elif period and dry_run:
        say(f"It would drop the text of {events_in(found) if found['count'] else 'no event'} now.")
    else:
        say(_in_words(days))
        if found["count"]:
            say(f"Dropped the text of {events_in(found)}.")
            say_new_head(found)
