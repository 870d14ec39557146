"""`chips policy export`, `diff`, `apply` and `check`: policy as a file."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import click

from chips.cli.confirming import confirm, yes_option
from chips.cli.device import Client
from chips.cli.terminal.output import counted, interactive, json_option, note, print_json, say
from chips.client.errors import Failure, Refused
from chips.client.values import Record
from chips.core.refusals import Refusal

_COLOURS = {"+": "green", "-": "red", "~": "yellow"}

file_argument = click.argument("file", type=click.File("rb"))


def _text_of(file: IO[bytes]) -> str:
    try:
        return file.read().decode()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Failure(f"{file.name}: Line {line}: This is not UTF-8. Save it as that.") from None


@contextmanager
def _naming(file: IO[bytes]) -> Iterator[None]:
    try:
        yield
    except (Refusal, Refused) as refusal:
        raise Failure(f"{file.name}: {refusal.message}") from None


def _show(changes: list[Record]) -> None:
    for change in changes:
        say(f"{change['sign']} {change['where']}: {change['words']}", fg=_COLOURS[change["sign"]])


@click.command()
@click.option("--all", "every", is_flag=True, help="With every harness that you may change.")
def export(every: bool) -> None:
    """Print the workspace's policy, and your harnesses', as TOML."""
    text = Client.load().get("/policy/file", all=every)["text"]
    sys.stdout.buffer.write(text.encode())


@click.command()
@file_argument
@click.option("--exit-code", is_flag=True, help="Exit with 1 if anything would change.")
@json_option
def diff(file: IO[bytes], exit_code: bool, as_json: bool) -> None:
    """Show what applying FILE would change."""
    with _naming(file):
        changes = Client.load().post("/policy/file/diff", {"text": _text_of(file)})["changes"]
    if as_json:
        print_json(changes)
    elif changes:
        _show(changes)
    else:
        note("Nothing would change.")
    if changes and exit_code:
        sys.exit(1)


@click.command()
@file_argument
@yes_option
def apply(file: IO[bytes], yes: bool) -> None:
    """Make the workspace match FILE, wholly or not at all."""
    client, body, shown = Client.load(), {"text": _text_of(file)}, []
    with _naming(file):
        if interactive() and not yes:
            _show(shown := client.post("/policy/file/diff", body)["changes"])
            if not shown:
                return say("Nothing to change.")
            confirm("Apply this?", yes)
        changes = client.post("/policy/file/apply", body)["changes"]
    if changes != shown:
        _show(changes)
    return say(f"Applied {counted(len(changes), 'change')}." if changes else "Nothing to change.")


@click.command()
@file_argument
def check(file: IO[bytes]) -> None:
    """Check FILE and test its examples, with no server."""
    from chips.core.policy_file.examples import failing_examples
    from chips.core.policy_file.reading import read_policy, with_its_line
    from chips.core.policy_file.shape import rules_in

    text = _text_of(file)
    with _naming(file):
        policy = read_policy(text)
    failures = list(failing_examples(policy))
    for failure in failures:
        say(f"{file.name}: {with_its_line(text, failure).message}", fg="red")
    examples = counted(len(policy.examples), "example")
    if failures:
        raise Failure(f"{len(failures)} of {examples} failed.")
    say(f"{counted(len(list(rules_in(policy))), 'rule')} read, and {examples} passed.")


COMMANDS = (export, diff, apply, check)
