"""Short ways to ask policy about an action."""

from pathlib import Path

import pytest

from chips.core.actions import Action, Rule, When
from chips.core.policy import Situation, judge, read_action

PROJECT = "/home/dev/shop"
CHIPS_HOME = "/srv/state/chips"
_OF_THE_ASK = {"risk", "cwd", "home", "project", "facts"}


def rule(decision, *prefixes, match="shell.exec", approvers=None, reason=None, **when):
    narrowed = When(starts_with=prefixes or None, **when) if prefixes or when else None
    return Rule(match=match, decision=decision, when=narrowed, approvers=approvers, reason=reason)


def reading_of(action, risk=(), cwd=PROJECT, home=CHIPS_HOME, project=None, facts=None):
    """`action` may be just a shell command."""
    if isinstance(action, str):
        action = Action(kind="shell.exec", input={"command": action})
    where = {"cwd": cwd, "project": project, "facts": facts}
    return read_action(action, tuple(risk), guarded_paths=(home,), **where)


def verdict_on(action, level=1, rules=(), **more):
    of_ask = {name: more.pop(name) for name in more.keys() & _OF_THE_ASK}
    return judge(reading_of(action, **of_ask), Situation(level=level, rules=tuple(rules), **more))


def tool(kind, **given):
    return Action(kind=kind, input=given)


def decision_on(action, level=1, rules=(), **more):
    return verdict_on(action, level, rules, **more).decision


def commands(listing):
    """One command a line, with ⏎ for a new line inside it."""
    lines = (line.strip() for line in listing.splitlines())
    return [line.replace("⏎", "\n") for line in lines if line and not line.startswith("# ")]


def each(listing):
    return pytest.mark.parametrize("command", commands(listing))


def labelled(name):
    text = (Path(__file__).parent / name).read_text(encoding="utf-8")
    return [tuple(line.split(" ", 1)) for line in commands(text)]
