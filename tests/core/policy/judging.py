"""Short ways to ask policy about an action."""

from pathlib import Path

from chips.core.actions import Action, Rule, When
from chips.core.policy import Situation, judge, read_action

PROJECT = "/home/dev/shop"
CHIPS_HOME = "/srv/state/chips"


def rule(decision, *prefixes, match="shell.exec", approvers=None, reason=None, **when):
    narrowed = When(starts_with=prefixes or None, **when) if prefixes or when else None
    return Rule(match=match, decision=decision, when=narrowed, approvers=approvers, reason=reason)


def verdict_on(action, level=1, rules=(), risk=(), cwd=PROJECT, home=CHIPS_HOME, **situation):
    """`action` may be just a shell command."""
    if isinstance(action, str):
        action = Action(kind="shell.exec", input={"command": action})
    reading = read_action(action, tuple(risk), guarded_paths=(home,), cwd=cwd)
    return judge(reading, Situation(level=level, rules=tuple(rules), **situation))


def decision_on(action, level=1, rules=(), **more):
    return verdict_on(action, level, rules, **more).decision


def commands(listing):
    """One command a line, with ⏎ for a new line inside it."""
    lines = (line.strip() for line in listing.splitlines())
    return [line.replace("⏎", "\n") for line in lines if line and not line.startswith("# ")]


def labelled(name):
    text = (Path(__file__).parent / name).read_text(encoding="utf-8")
    return [tuple(line.split(" ", 1)) for line in commands(text)]
