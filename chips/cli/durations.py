"""How long an ask lasts, as people type it."""

import re
from typing import Any

import click

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
_LONGEST_ASK = 7 * 86400


class Duration(click.ParamType):  # type: ignore[type-arg]
    name = "time"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhd]?)", str(value).strip().lower())
        seconds = round(float(found[1]) * _UNITS[found[2]]) if found else 0
        if not 0 < seconds <= _LONGEST_ASK:
            self.fail("give a time such as 90s, 15m or 8h, from a second to 7d.", param, ctx)
        return seconds
