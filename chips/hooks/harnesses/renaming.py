"""A tool's input under the names that cards and policy know, and back again."""

from chips.client.errors import Failure
from chips.client.values import Record


def to_common(tool_input: Record, names: dict[str, str]) -> Record:
    # The tool would ignore such a field, while the card showed it as what will happen.
    if strays := sorted(tool_input.keys() & names.values()):
        raise Failure(f"This tool has no parameter “{strays[0]}”.")
    return {names.get(name, name): value for name, value in tool_input.items()}


def to_native(tool_input: Record, names: dict[str, str]) -> Record:
    native = {common: name for name, common in names.items()}
    return {native.get(name, name): value for name, value in tool_input.items()}
