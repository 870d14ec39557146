"""Whose policy a command is about, and the options that the policy commands share."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, get_args

import click
from attrs import frozen

from chips.cli.device import Client
from chips.client.errors import Failure, Refused
from chips.client.values import Record
from chips.core import wire
from chips.core.actions import Risk
from chips.core.refusals import Refusal
from chips.core.text import one_line

SHELL = "shell.exec"
_MOST_TRIES = 50

which_harness = click.option("--harness", metavar="NAME", help="Needed when there are several.")
which_space = click.option("--space", metavar="TITLE", help="For this space alone.")
risk_option = click.option(
    "--risk",
    multiple=True,
    type=click.Choice(get_args(Risk)),
    metavar="CLASS",
    help="A risk class, such as external or destructive.",
)


def read_json(ctx: click.Context, param: click.Parameter, text: str | None) -> Any:
    try:
        return None if text is None else wire.read_body(text.encode(errors="surrogateescape"))
    except Refusal:
        raise click.BadParameter('it must be JSON, such as \'{"path": "a.txt"}\'.') from None


def read_dollars(text: str) -> Decimal:
    number = text.strip().removeprefix("$")
    if not re.fullmatch(r"(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]*)(?:\.[0-9]+)?", number) or not number:
        raise click.BadParameter(f"{text!r} is not an amount of dollars, such as 50 or 12.50.")
    return Decimal(number.replace(",", ""))


@frozen
class Scope:
    """A harness's own policy or, with `space`, its policy there."""

    client: Client
    harness: Record
    space: Record | None = None

    @classmethod
    def named(cls, harness: str | None, space: str | None = None) -> "Scope":
        client = Client.load()
        return cls(client, one_harness(client, harness), client.space(space) if space else None)

    @property
    def policy(self) -> Record:
        own: Record = self.harness["policy"]
        if self.space:
            own = self.harness["spaces"].get(
                self.space["space_id"], self.harness["default_space_policy"]
            )
        return own

    @property
    def notes(self) -> Record:
        """What the server says of the policy: its rules in words, and the level that holds."""
        own: Record = self.harness["notes"]
        if self.space:
            own = self.harness["space_notes"].get(self.space["space_id"], own | {"rules": []})
        return own

    @property
    def words(self) -> list[str]:
        return [each["words"] for each in self.notes["rules"]]

    def __str__(self) -> str:
        where = f" in {self.space['label']}" if self.space else ""
        return f"{self.harness['label']}{where}"

    def send(self, event_type: str, **fields: Any) -> None:
        space_id = self.space and self.space["space_id"]
        harness_id = self.harness["harness_id"]
        self.client.send(event_type, harness_id=harness_id, space_id=space_id, **fields)

    def change(self, changes: Callable[[Record], Record], **fields: Any) -> None:
        """Apply `changes` to the policy as it stands, though others are changing it too."""
        for tries_left in reversed(range(_MOST_TRIES)):
            changed = changes(self.policy)
            if not (changed or fields):
                return
            policy = self.policy | changed
            try:
                self.send("policy.updated", policy=policy, replaces=self.policy, **fields)
                return
            except Refused as refusal:
                if not (refusal.error.get("stale") and tries_left):
                    raise
            finally:
                self.harness.update(self.client.get(f"/harnesses/{self.harness['harness_id']}"))

    def clear_budget(self) -> None:
        self.send("budget.cleared")

    def proposal(self, policy: Record) -> Record:
        """What to replay, to see how history would have gone under `policy`."""
        space_id = self.space and self.space["space_id"]
        return {"harness_id": self.harness["harness_id"], "space_id": space_id, "policy": policy}


def one_harness(client: Client, name: str | None) -> Record:
    if name:
        return client.harness(name)
    harnesses = client.harnesses()
    if not harnesses:
        raise Failure("There is no harness yet. See `chips connect`.")
    if len(harnesses) > 1:
        names = ", ".join(sorted(harness["label"] for harness in harnesses))
        raise Failure(f"Say which harness with --harness: {one_line(names)}.")
    return harnesses[0]


def space_finder(client: Client) -> Callable[[str], Record]:
    known = {space["space_id"]: space for space in client.get("/spaces")["spaces"]}
    return lambda space_id: known.get(space_id, {"space_id": space_id, "label": space_id})


def scopes_of(client: Client, harness: Record) -> list[Scope]:
    spaces = map(space_finder(client), sorted(harness["spaces"])) if harness["spaces"] else ()
    return [Scope(client, harness), *(Scope(client, harness, space) for space in spaces)]
