"""What the commands that change a policy share: whose it is, and trying the change first."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from chips.cli.commands.policy.workspace import WorkspaceScope
from chips.cli.policy_scope import Scope, which_harness, which_space
from chips.cli.terminal.output import counted, note, say, table
from chips.client.values import Record
from chips.core.text import one_line

COMMANDS = ()

AnyScope = Scope | WorkspaceScope
F = TypeVar("F", bound=Callable[..., Any])

for_workspace = click.option("--workspace", is_flag=True, help="For every harness. Admins only.")
dry_run = click.option(
    "--dry-run", is_flag=True, help="Change nothing, and show how past asks would have gone."
)
_MOST_SHOWN = 20
_ANSWERS = {"yes": "approved", "no": "denied", None: ""}


def scope_options(command: F) -> F:
    return which_harness(which_space(for_workspace(dry_run(command))))


def scope_of(harness: str | None, space: str | None, workspace: bool) -> AnyScope:
    if workspace and harness:
        raise click.UsageError("Give --workspace or --harness, not both.")
    return WorkspaceScope.load(space) if workspace else Scope.named(harness, space)


def show_replay(scope: AnyScope, changes: Callable[[Record], Record]) -> None:
    proposal = scope.proposal(scope.policy | changes(scope.policy))
    replay = scope.client.post("/policy/replay", proposal)
    say(
        f"{scope}: of the last {counted(replay['asks'], 'ask')}, {replay['cards_today']} would"
        f" raise a card today, and {replay['cards_proposed']} after this change.",
        bold=True,
    )
    if denied := replay["allows_denied"]:
        say(f"It would allow {counted(denied, 'ask')} that a person denied or edited.", fg="red")
    if shown := replay["changes"][:_MOST_SHOWN]:
        rows = (
            (
                each["today"],
                each["proposed"],
                _ANSWERS[each.get("answer")],
                one_line(each["headline"]),
            )
            for each in shown
        )
        table(("Today", "After", "Was", "Ask"), rows)
    if replay["changed"] > len(shown):
        say(f"And {replay['changed'] - len(shown)} more.")
    note("Nothing was changed.")
