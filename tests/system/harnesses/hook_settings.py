"""Changes to the hooks in a harness's settings, as a user or another tool might make them."""

import json
from contextlib import contextmanager

from chips.hooks.harnesses.known import dialect_of
from tests.system.harnesses.programs import Codex


@contextmanager
def hooks_of(machine):
    settings = json.loads(machine.settings.read_text())
    yield settings["hooks"]
    machine.settings.write_text(json.dumps(settings))
    # Gemini also finds the hooks in an extension.
    for copy in machine.home.glob(".gemini/extensions/*/hooks/hooks.json"):
        copy.unlink()


def events_at(machine, *moments):
    every = dialect_of(machine.program.name).moments
    return [event for event, moment in every.items() if moment in moments]


def trusting(program):
    """The command that runs it headless, even with hooks that it has not seen before."""
    flag = "--dangerously-bypass-hook-trust"
    needs_it = issubclass(program, Codex) and flag not in program.headless
    return (*program.headless, flag) if needs_it else program.headless
