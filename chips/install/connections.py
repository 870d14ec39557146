"""The file in which a harness's token waits for its hooks, with what `connect` did for them."""

import json
import socket
from pathlib import Path

from chips.client.connection import Connection, connection_path
from chips.client.errors import Failure, Refused
from chips.client.values import Record
from chips.hooks.harnesses.known import names, setup_of
from chips.install.changes import Changes, all_or_nothing

MANAGED_FOLDER = Path("/etc/chips/harnesses")


def path_of(name: str, managed: bool = False) -> Path:
    return MANAGED_FOLDER / f"{name}.json" if managed else Path(connection_path(name))


def saved(name: str, managed: bool = False) -> Connection | None:
    try:
        return Connection.from_file(str(path_of(name, managed)))
    except Failure:
        return None


def write(changes: Changes, path: Path, fields: Record) -> Connection:
    """Managed hooks run in every account, so each must be able to read their token."""
    mode = 0o644 if path.parent == MANAGED_FOLDER else 0o600
    changes.write(path, json.dumps(fields, indent=2, sort_keys=True), mode)
    return Connection(fields, str(path))


def save(name: str, fields: Record) -> Connection:
    with all_or_nothing() as changes:
        return write(changes, path_of(name), fields)


def replace_token(harness_id: str, token: str) -> bool:
    """Give the token to that harness's hooks. Returns whether they are this account's."""
    for name in names():
        if (chips := saved(name)) and chips.harness_id == harness_id:
            save(name, chips.fields | {"harness_token": token})
            return True
    return False


def is_accepted(chips: Connection) -> bool:
    """Whether its token still works. Fails if Chips does not say."""
    try:
        chips.request("GET", "/me")
    except Refused as refusal:
        if refusal.status != 401:
            raise
        return False
    return True


def machine() -> str:
    return socket.gethostname().partition(".")[0]


def harness_meant(typed: str, live: list[Record]) -> str:
    """For a name such as `claude-code`, the id of this machine's, or else of the only one."""
    name = typed.strip().lower()
    if name not in names() or any(each["name"].casefold() == name for each in live):
        return typed
    ids = {each["harness_id"] for each in live}
    for chips in (saved(name), saved(name, managed=True)):
        if chips and chips.harness_id in ids:
            return chips.harness_id
    title = setup_of(name).harness.title
    found = [each for each in live if each["name"].startswith(f"{title} on ")]
    if len(found) > 1:
        choices = ", ".join(f"“{each['name']}”" for each in found[:5])
        raise Failure(f"{title} is connected on several machines. Say which: {choices}.")
    return str(found[0]["harness_id"]) if found else typed
