"""One result of `chips doctor`."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    status: Literal["ok", "advice", "fault"]
    what: str
    fix: str = ""


def fine(what: str) -> Finding:
    return Finding("ok", what)


def advice(what: str, fix: str) -> Finding:
    return Finding("advice", what, fix)


def fault(what: str, fix: str) -> Finding:
    return Finding("fault", what, fix)
