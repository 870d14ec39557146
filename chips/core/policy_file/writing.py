"""Writes a policy file, with comments that teach its format."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import tomlkit

from chips.core.actions import Rule
from chips.core.policy import LEVELS
from chips.core.policy_file.shape import SHELL, PolicyFile
from chips.core.schema import to_json
from chips.core.wire import dumps

_OPENING = """\
# The policy of a Chips workspace.
#
#   chips policy check FILE   tests the examples, with no server
#   chips policy diff FILE    shows what would change
#   chips policy apply FILE   makes it so

# No harness goes above this level."""
_BUDGET = "# Dollars for each harness, each month. Past that, everything asks."
_GROUPS = '# People by name. A rule names a group as "group:NAME".'
_RULES = "# Rules for every harness. The strictest that fits wins: deny, then ask, then allow."
_SAMPLE_RULE = """\
# [[rules]]
# decision = "ask"
# starts_with = ["make deploy"]
# approvers = ["role:admin"]
# quorum = 2             # different people
# not_requester = true   # and never the harness's owner
# remind_after = 600     # seconds"""
_SPACES = "# What also holds for every harness in one space."
_HARNESSES = """\
# Each gives a harness's whole policy or, for a member's, all that admins set on it.
# A harness that is not here is left as it is."""
_EXAMPLES = """\
# Examples and their verdicts. Chips does not store them, so an export has none.
# [[examples]]
# command = "make deploy"
# expect = "ask\""""


def write_policy(file: PolicyFile) -> str:
    return "\n".join(_lines(file)) + "\n"


def _lines(file: PolicyFile) -> Iterator[str]:
    yield _OPENING
    yield from (f"#   {level} {words}" for level, words in enumerate(LEVELS))
    yield from _pairs(highest_level=file.highest_level)
    yield from ("", _BUDGET, *(_pairs(budget_usd=file.budget_usd) or ["# budget_usd = 200"]))
    yield from ("", _GROUPS, "[groups]")
    yield from _pairs(**{group.name: group.members for group in file.groups})
    yield from ("", _RULES)
    yield from list(_rules("rules", file.rules))[1:] or [_SAMPLE_RULE]
    for index, space in enumerate(file.spaces):
        yield from ("", *([_SPACES] if index == 0 else []), "[[spaces]]")
        yield from _pairs(title=space.title, highest_level=space.highest_level)
        yield from _rules("spaces.rules", space.rules)
    for index, harness in enumerate(file.harnesses):
        yield from ("", *([_HARNESSES] if index == 0 else []), "[[harnesses]]")
        yield from _pairs(name=harness.name, level=harness.level, budget_usd=harness.budget_usd)
        yield from _rules("harnesses.rules", harness.rules)
        for local in harness.spaces:
            yield from ("", "[[harnesses.spaces]]", *_pairs(title=local.title, level=local.level))
            yield from _rules("harnesses.spaces.rules", local.rules)
    yield from ("", _EXAMPLES)


def _rules(table: str, rules: tuple[Rule, ...]) -> Iterator[str]:
    for rule in rules:
        fields = to_json(rule)
        when = fields.pop("when", None) or {}
        opening = {"decision": fields.pop("decision"), "match": fields.pop("match")}
        if opening["match"] == SHELL and when.keys() & {"starts_with", "command"}:
            del opening["match"]
        for holder in (when, *when.get("arguments", ())):
            for name in ("input", "equals"):  # TOML has no null, and a list or object may hold one.
                if isinstance(holder.get(name), dict | list | tuple):
                    holder[f"{name}_json"] = dumps(holder.pop(name))
        yield from ("", f"[[{table}]]", *_pairs(**opening, **when, **fields))


def _pairs(**fields: Any) -> list[str]:
    return [
        f"{tomlkit.key(name).as_string()} = {_value(value)}"
        for name, value in fields.items()
        if value is not None
    ]


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pairs(**value)) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    return str(value) if isinstance(value, Decimal) else tomlkit.item(value).as_string()
