"""The `chips` command. Each subcommand is imported only when it runs, so that all start fast."""

from difflib import get_close_matches
from pkgutil import resolve_name
from typing import Any

import click

from chips.cli.output import Failure

# Section of the help → command → where it lives under chips.cli.
SECTIONS = {
    "Start": {
        "up": "up:up",
        "connect": "connect:connect",
        "disconnect": "connect:disconnect",
        "pair": "pairing:pair",
        "open": "pairing:open_app",
        "login": "pairing:login",
        "notify": "notify:notify",
    },
    "Decide": {
        "inbox": "inbox:inbox",
        "show": "asks:show",
        "approve": "asks:approve",
        "deny": "asks:deny",
        "answer": "asks:answer",
        "hand-on": "asks:hand_on",
        "ask": "ask:ask",
        "away": "away:away",
    },
    "Supervise": {
        "runs": "runs:runs",
        "say": "spaces:say",
        "policy": "policy:policy",
        "spend": "cost:spend",
        "prices": "cost:prices",
        "log": "log:log",
        "audit": "audit:audit",
    },
    "Team": {
        "people": "people:people",
        "spaces": "spaces:spaces",
        "devices": "people:devices",
        "harnesses": "harnesses:harnesses",
        "tokens": "harnesses:tokens",
    },
    "Operate": {
        "doctor": "doctor:doctor",
        "service": "autostart:service",
        "backup": "backup:backup",
        "restore": "backup:restore",
        "recover": "recover:recover",
    },
}
COMMANDS = {name: place for section in SECTIONS.values() for name, place in section.items()}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = resolve_name(f"chips.cli.{COMMANDS[cmd_name]}")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        close = [] if args[0] in COMMANDS else get_close_matches(args[0], COMMANDS, 1)
        if close and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, section in SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in section}
            with formatter.section(title):
                formatter.write_dl(
                    (name.ljust(width), command.get_short_help_str(limit=80))
                    for name, command in commands.items()
                    if command
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # As in `chips log | head`, which click ends quietly.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise Failure(f"{place}{error.strerror or error}.") from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="chips", message="chips %(version)s")
def main() -> None:
    """Agents ask, people decide. Start with `chips up`."""
