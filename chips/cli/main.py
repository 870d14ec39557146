"""The `chips` command. Each subcommand is imported only when it runs, so that all start fast."""

from difflib import get_close_matches
from importlib.util import find_spec
from pkgutil import iter_modules, resolve_name
from typing import Any

import click

from chips.cli import commands
from chips.cli.terminal.output import escape_what_cannot_be_shown, show_failure
from chips.client.errors import Failure

COMMANDS = [module.name.replace("_", "-") for module in iter_modules(commands.__path__)]
SECTIONS = {
    "Start": ("up", "connect", "disconnect", "pair", "open", "login", "notify"),
    "Decide": ("inbox", "show", "reveal", "approve", "deny", "answer", "hand-on", "ask", "away"),
    "Supervise": ("runs", "say", "policy", "spend", "prices", "log", "audit"),
    "Team": ("people", "groups", "spaces", "devices", "harnesses", "tokens", "auditors"),
    "Operate": (
        *("doctor", "service", "backup", "restore", "recover"),
        *("redact", "retention", "uninstall"),
    ),
}
NEEDS_THE_WHOLE = (
    "Only Chips's client is installed here, and this needs the whole of Chips."
    " In a clone, run `pip install .`; from git, leave out `#subdirectory=chips/client`."
)


def _is_only_the_client() -> bool:
    return find_spec("chips.server") is None


class Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        escape_what_cannot_be_shown()
        return super().main(*args, **options)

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
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            if _is_only_the_client() and any(args[0] in names for names in SECTIONS.values()):
                raise Failure(NEEDS_THE_WHOLE)
            if close := get_close_matches(args[0], COMMANDS, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {close[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, section in SECTIONS.items():
            rows = [
                (name.ljust(width), command.get_short_help_str(limit=80))
                for name in section
                if (command := self.get_command(ctx, name))
            ]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
        if _is_only_the_client():
            formatter.write_paragraph()
            formatter.write_text("This is Chips's client. The other commands need the whole.")

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # As in `chips log | head`, which click ends quietly.
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            show_failure(Failure(f"{place}{error.strerror or error}."))
        except ModuleNotFoundError:
            if not _is_only_the_client():
                raise
            show_failure(Failure(NEEDS_THE_WHOLE))
        except Failure as failure:
            show_failure(failure)
        raise click.exceptions.Exit(1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="chips", message="chips %(version)s")
def main() -> None:
    """Agents ask, people decide. Start with `chips up`."""
