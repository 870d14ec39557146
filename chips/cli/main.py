"""The `chips` command. Each subcommand is imported only when it runs, so that all start fast."""

from difflib import get_close_matches
from pkgutil import iter_modules, resolve_name
from typing import Any

import click

from chips.cli import commands
from chips.cli.terminal.output import show_failure
from chips.client.errors import Failure

COMMANDS = [module.name.replace("_", "-") for module in iter_modules(commands.__path__)]
SECTIONS = {
    "Start": ("up", "connect", "disconnect", "pair", "open", "login", "notify"),
    "Decide": ("inbox", "show", "approve", "deny", "answer", "hand-on", "ask", "away"),
    "Supervise": ("runs", "say", "policy", "spend", "prices", "log", "audit"),
    "Team": ("people", "spaces", "devices", "harnesses", "tokens"),
    "Operate": ("doctor", "service", "backup", "restore", "recover"),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        command: click.Command = resolve_name(f"{commands.__name__}.{name}:{name}")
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
            listed = {name: self.get_command(ctx, name) for name in section}
            with formatter.section(title):
                formatter.write_dl(
                    (name.ljust(width), command.get_short_help_str(limit=80))
                    for name, command in listed.items()
                    if command
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # As in `chips log | head`, which click ends quietly.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            show_failure(Failure(f"{place}{error.strerror or error}."))
        except Failure as failure:
            show_failure(failure)
        raise click.exceptions.Exit(1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="chips", message="chips %(version)s")
def main() -> None:
    """Agents ask, people decide. Start with `chips up`."""
