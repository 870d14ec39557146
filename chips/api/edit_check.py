"""Checks an edit against its ask's JSON Schema, in a process of its own.

The schema is the agent's, and a pattern or a loop of references in it can take for ever. Only a
process can be stopped, and this way the server never loads the validator.
"""

import sys
from typing import Any

import trio

from chips.core.text import one_line
from chips.core.wire import dumps, loads

MOST_SECONDS = 10.0
FIELD = "updated_input"

# The registry is empty and cannot retrieve, so a reference to any address is an error.
_VALIDATOR = """
import itertools, json, sys
import jsonschema, referencing

schema, edit = json.load(sys.stdin)
draft = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
draft.check_schema(schema)
errors = draft(schema, registry=referencing.Registry()).iter_errors(edit)
print(json.dumps([[list(e.absolute_path), e.message[:300]] for e in itertools.islice(errors, 10)]))
"""


async def misfits(schema: dict[str, Any], edit: Any) -> list[tuple[str, str]]:
    """Each place where the edit does not fit, and why. A schema that fails fits nothing."""
    with trio.move_on_after(MOST_SECONDS):
        checked = await trio.run_process(
            [sys.executable, "-P", "-c", _VALIDATOR],
            stdin=dumps([schema, edit]).encode(),
            capture_stdout=True,
            capture_stderr=True,
            check=False,
        )
        if checked.returncode:
            return [(FIELD, "Its input schema is not valid, or refers to another document")]
        return [
            (one_line(".".join([FIELD, *map(str, path)])), one_line(message, 300))
            for path, message in loads(checked.stdout)
        ]
    return [(FIELD, "Checking it against the input schema took too long")]
