"""Between a rule and the options that spell it on the command line."""

import re
import shlex
from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeVar

import click

from chips.cli.policy_scope import SHELL, read_dollars, read_json, risk_option
from chips.client.values import Record
from chips.core import wire
from chips.core.refusals import Refusal

COMMANDS = ()

F = TypeVar("F", bound=Callable[..., Any])

_TEST = re.compile(r"\s*([^<>=~]+?)\s*([<>=~])\s*(.*?)\s*", re.DOTALL)
_SPAN = re.compile(r"([0-9]+(?:\.[0-9]+)?) *(s|m|h|d)[a-z]*")
_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400}
# The lists in `when` that an option gives one item of.
_LISTS = {"paths": "--path", "hosts": "--host", "endpoints": "--endpoint", "risk": "--risk"}


def _read_tests(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> list[Record]:
    return [_read_test(text) for text in texts]


def _read_test(text: str) -> Record:
    found = _TEST.fullmatch(text)
    if not found or found[3][:1] in ("", "="):
        raise click.BadParameter(
            f"{text!r} is not like 'usd>100', 'usd<5', 'env=prod' or 'to~*.org'."
        )
    name, sign, value = found.groups()
    if sign == "~":
        return {"name": name, "matches": value}
    if sign == "=":
        try:
            return {"name": name, "equals": wire.read_body(value.encode(errors="surrogateescape"))}
        except Refusal:
            return {"name": name, "equals": value}
    number = -read_dollars(value[1:]) if value[0] == "-" else read_dollars(value)
    return {"name": name, "over" if sign == ">" else "under": number}


def _read_span(ctx: click.Context, param: click.Parameter, text: str | None) -> Decimal | None:
    if text is None:
        return None
    if not (found := _SPAN.fullmatch(text.strip().lower())):
        raise click.BadParameter(f"{text!r} is not a time such as 90s, 10m or 2h.")
    return Decimal(found[1]) * _SECONDS_IN[found[2]]


_OPTIONS = (
    click.argument("prefixes", metavar="[PREFIX]", nargs=-1),
    click.option(
        "--kind", metavar="GLOB", help=f"Such as 'file.*'.  [default with a command: {SHELL}]"
    ),
    click.option("--exact", "command", metavar="COMMAND", help="This command and no other."),
    click.option("--input", metavar="JSON", callback=read_json, help="This input exactly."),
    click.option("--path", "paths", metavar="GLOB", multiple=True, help="Such as docs/ or '*.md'."),
    click.option("--host", "hosts", metavar="HOST", multiple=True, help="Such as '*.example.com'."),
    click.option(
        "--endpoint",
        "endpoints",
        metavar="REQUEST",
        multiple=True,
        help="Such as 'POST example.com/orders/*'.",
    ),
    click.option(
        "--arg",
        "arguments",
        metavar="TEST",
        multiple=True,
        callback=_read_tests,
        help="Of the input: 'usd>100', 'env=prod' or 'to~*.org'.",
    ),
    risk_option,
    click.option("--external", is_flag=True, help="Actions marked external."),
    click.option("--irreversible", is_flag=True, help="Actions marked irreversible."),
    click.option("--over", metavar="USD", help="Actions that spend more than this."),
    click.option(
        "--approver",
        "approvers",
        multiple=True,
        help="owner, any, role:NAME, group:NAME, or a person.",
    ),
    click.option("--reason", help="Told to the agent and the approver."),
)
_ASKING_OPTIONS = (
    click.option("--quorum", type=click.IntRange(1, 100), metavar="N", help="How many must agree."),
    click.option("--not-requester", is_flag=True, help="The harness's owner may not say yes."),
    click.option("--remind-after", metavar="TIME", callback=_read_span, help="Such as 10m."),
    click.option(
        "--escalate-after", metavar="TIME", callback=_read_span, help="Then ask more people."
    ),
    click.option("--escalate-to", metavar="WHO", multiple=True, help="Those further people."),
)


def rule_options(decision: str) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(_OPTIONS + (_ASKING_OPTIONS if decision == "ask" else ())):
            command = option(command)
        return command

    return decorate


def rule_from(decision: str, typed: Record) -> Record:
    prefixes, kind, over = typed.pop("prefixes"), typed.pop("kind"), typed.pop("over")
    if len(prefixes) > 1:
        # As several prefixes, `allow npm test` would allow all of npm.
        raise click.UsageError(f"Give one prefix, in quotes: '{' '.join(prefixes)}'.")
    exactly = {name: typed.pop(name) for name in ("command", "input")}
    exactly["money_usd_over"] = None if over is None else read_dollars(over)
    when = _given({"starts_with": prefixes})
    when |= {name: value for name, value in exactly.items() if value is not None}
    when |= _given(
        {name: typed.pop(name) for name in (*_LISTS, "arguments", "external", "irreversible")}
    )
    names_command = "starts_with" in when or "command" in when
    names_place = not when.keys().isdisjoint(("paths", "hosts", "endpoints"))
    if kind is None and not (names_command or names_place) and (decision == "allow" or not when):
        raise click.UsageError("Give a command's PREFIX, --exact, --path, --host or --kind.")
    match = kind if kind is not None else SHELL if names_command else "*"
    return {"match": match, "decision": decision} | _given({"when": when} | typed)


def _given(options: Record) -> Record:
    return {k: list(v) if isinstance(v, tuple) else v for k, v in options.items() if v}


def options_for(rule: Record) -> str:
    """For a rule that a standing answer could leave."""
    when = rule.get("when", {})
    words = [rule["decision"], *when.get("starts_with", ())]
    words += ["--exact", when["command"]] if "command" in when else []
    words += ["--kind", rule["match"]] if len(words) == 1 or rule["match"] != SHELL else []
    words += ["--input", wire.dumps(when["input"])] if "input" in when else []
    words += [
        word
        for name, option in _LISTS.items()
        for each in when.get(name, ())
        for word in (option, each)
    ]
    words += [f"--{flag}" for flag in ("external", "irreversible") if when.get(flag)]
    return shlex.join(words)
