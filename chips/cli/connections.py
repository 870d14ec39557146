"""Registering a harness, and the private file in which its token waits for the hooks."""

import json
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from chips.cli.device import Client, Record
from chips.cli.pairing import shown_once
from chips.cli.terminal.output import note
from chips.client.connection import Connection, Refused, Trouble, connection_path
from chips.client.errors import Failure
from chips.hooks.harnesses.known import HARNESSES
from chips.local.addresses import origin
from chips.local.files import private_file
from chips.local.logins import home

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


@contextmanager
def person(url: str | None, code: str | None, certfile: str | None) -> Iterator[Client]:
    """This terminal's device; or, given a code, one whose key is never written down."""
    if not (url and code):
        yield Client.load()
        return
    client = Client.pair(origin(url), code, f"chips connect on {machine()}", certfile)
    try:
        yield client
    finally:
        try:
            client.delete(f"/devices/{client.device_id}")
        except Failure:
            note(f"The device {client.device_id} is still listed, but its key is gone.")


def machine() -> str:
    return socket.gethostname().partition(".")[0]


def register(client: Client, name: str, level: int | None, space: str | None) -> Record:
    """A new harness, as the fields of a `Connection`."""
    space_id = client.space(space)["space_id"] if space else None
    made = client.post("/harnesses", {"name": name, "space_id": space_id, "level": level})
    return {
        "url": client.url,
        "harness_id": made["harness_id"],
        "harness_token": shown_once(made, "token")["token"],
        "space_id": made["space_id"],
        "certfile": client.certfile,
    }


def saved(name: str) -> Connection | None:
    try:
        return Connection.from_file(connection_path(name))
    except Trouble:
        return None


def save(name: str, fields: Record) -> Connection:
    path = Path(connection_path(name))
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    content = json.dumps(fields, indent=2, sort_keys=True).encode()
    if not path.exists() or path.read_bytes() != content:
        with private_file(path) as file:
            file.write(content)
    path.chmod(0o600)
    return Connection(fields, str(path))


def replace_token(harness_id: str, token: str) -> bool:
    """Give the token to that harness's hooks. Returns whether they are on this machine."""
    for name in HARNESSES:
        if (chips := saved(name)) and chips.harness_id == harness_id:
            save(name, chips.fields | {"harness_token": token})
            return True
    return False


def is_accepted(chips: Connection) -> bool:
    """Whether its token still works. Raises Trouble if Chips does not say."""
    try:
        chips.request("GET", "/me", None, chips.deadline())
    except Refused as refusal:
        if refusal.status != 401:
            raise
        return False
    return True


def retire(chips: Connection) -> None:
    try:
        chips.request("DELETE", f"/harnesses/{chips.harness_id}", None, chips.deadline())
    except Trouble as trouble:
        if not (isinstance(trouble, Refused) and trouble.status == 401):
            note(f"{trouble} Later, retire the harness: chips harnesses remove {chips.harness_id}")
