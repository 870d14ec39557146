"""Whether a rule fits a step. Allowing needs certainty; denying looks through disguises."""

import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from chips.core.actions import Rule, When
from chips.core.policy.arguments import Fit, has_arguments
from chips.core.policy.steps import SHELL, Invocation, Reading, Step
from chips.core.policy.words import is_literal, program_name

_ANYTHING = When()
_OPERATORS = frozenset({"&&", "||", "|", ";", "&", ">", ">>"})


@lru_cache(maxsize=4096)
def words_of(prefix: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(prefix)) if len(prefix) <= 1000 else ()
    except ValueError:
        return ()


def fits_kind(rule: Rule, kind: str) -> bool:
    match = SHELL if rule.match == "Bash" else rule.match
    if rule.decision == "allow":
        return fnmatchcase(kind, match)
    return fnmatchcase(kind.lower(), match.lower())


def in_play(rules: Sequence[Rule], reading: Reading) -> list[Rule]:
    """The rules that could fit some step, so that many parts and many rules stay cheap."""
    if not rules:
        return []
    names: set[str] = set()
    for call in (step.call for step in reading.steps if step.call):
        names.update(name for name, _ in call.programs)
        names.update(program_name(call.words[at]) for at in call.openings if at < len(call.words))
        names |= call.suspects
    return [
        rule
        for rule in rules
        if fits_kind(rule, reading.kind)
        and (
            not (rule.when and rule.when.starts_with)
            or not names.isdisjoint(map(_program_of, rule.when.starts_with))
        )
    ]


@lru_cache(maxsize=4096)
def _program_of(prefix: str) -> str:
    return program_name(next(iter(words_of(prefix)), ""))


def is_blanket(rule: Rule) -> bool:
    """Whether it allows without naming a command, a tool or anything that they work on."""
    when = rule.when or _ANYTHING
    narrowed = when.starts_with or when.command is not None or when.input is not None
    wide = fits_kind(rule, SHELL) or rule.match.startswith(("*", "?"))
    return rule.decision == "allow" and wide and not narrowed


def fault_in(rule: Rule) -> str | None:
    """Why a rule could never work as meant, or None."""
    when = rule.when or _ANYTHING
    if not rule.match.strip():
        return "`match` is empty: give a kind, or * for every kind."
    if (when.starts_with is not None or when.command is not None) and not fits_kind(rule, SHELL):
        return f"`starts_with` and `command` fit only shell commands, so `match` must fit {SHELL}."
    if (rule.escalate_after is None) != (not rule.escalate_to):
        return "`escalate_after` and `escalate_to` go together."
    if rule.decision != "ask" and (
        rule.quorum or rule.not_requester or rule.remind_after or rule.escalate_to
    ):
        return "Only an `ask` rule takes `quorum`, `not_requester`, a reminder or an escalation."
    if when.starts_with == () or when.risk == ():
        return "An empty list in `when` fits nothing: fill it, or leave it out."
    if when.command is not None and not when.command.strip():
        return "`command` is empty."
    for prefix in when.starts_with or ():
        words = words_of(prefix)
        if not words:
            return "A prefix in `starts_with` is empty, over 1,000 characters or has an open quote."
        if prefix.rstrip().endswith((" *", ":*")) or words == ("*",):
            return f"A prefix is whole words, not a glob: write {prefix!r} without the *."
        if not _OPERATORS.isdisjoint(prefix.split()):
            return f"Each part of a command is judged alone, so {prefix!r} must be one command."
    return None


def catches(rule: Rule, reading: Reading, step: Step) -> Fit:
    """How surely a deny or ask rule applies."""
    when = rule.when or _ANYTHING
    if not _conditions_hold(when, reading, step):
        return Fit.NO
    fit = Fit.YES
    if when.command is not None and not _is_whole_command(when, reading):
        wanted = words_of(when.command)
        fit = _runs(step.call, wanted, exactly=True) if _OPERATORS.isdisjoint(wanted) else Fit.NO
    if when.starts_with is not None:
        fits = (_runs(step.call, words_of(prefix)) for prefix in when.starts_with)
        fit = min(fit, max(fits, default=Fit.NO))
    return fit


def covers(rule: Rule, reading: Reading, step: Step) -> bool:
    """Whether an allow rule fits, and names everything about the step that matters."""
    when = rule.when or _ANYTHING
    if not _conditions_hold(when, reading, step):
        return False
    exact = when.input is not None or when.command is not None
    if when.command is not None and not (
        _is_whole_command(when, reading) or _is_this_part(when.command, step)
    ):
        return False
    ends = [0] if when.starts_with is None else list(_prefix_ends(when.starts_with, step.call))
    if not ends:
        return False
    end = max(ends)
    named = set(when.risk or ())
    for concern in step.concerns:
        if exact or (concern.at is not None and concern.at < end):
            named.update([concern.risk] if concern.risk else [])
        elif concern.risk not in (when.risk or ()):
            return False
    action = reading.action
    return (
        named.issuperset(reading.risk)
        and (not action.external or when.external is True)
        and (not action.irreversible or when.irreversible is True)
        and (action.money_usd is None or when.money_usd_over is not None)
    )


def _conditions_hold(when: When, reading: Reading, step: Step) -> bool:
    if when is _ANYTHING:
        return True
    action = reading.action
    if when.risk is not None or when.external is not None or when.irreversible is not None:
        risks = {*reading.risk, *(concern.risk for concern in step.concerns)}
        if when.risk is not None and risks.isdisjoint(when.risk):
            return False
        if when.external not in (None, action.external or "external" in risks):
            return False
        if when.irreversible not in (None, action.irreversible or "irreversible" in risks):
            return False
    if when.money_usd_over is not None and (
        action.money_usd is None or action.money_usd <= when.money_usd_over
    ):
        return False
    return when.input is None or _same_json(
        when.input, {} if action.input is None else action.input
    )


def _same_json(one: Any, other: Any) -> bool:
    """Equality in which `true` is not 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same_json(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same_json, one, other))
    return isinstance(one, bool) == isinstance(other, bool) and bool(one == other)


def _is_whole_command(when: When, reading: Reading) -> bool:
    return when.command is not None and when.command.strip(" \n") == reading.command


def _is_this_part(command: str, step: Step) -> bool:
    call = step.call
    if call is None or any(concern.risk is None for concern in step.concerns):
        return False
    # `rm -rf build` is another act after `cd /`.
    if call.in_context and (step.concerns or call.stem is None):
        return False
    return call.words == words_of(command) and step.text == command.strip()


def _prefix_ends(prefixes: Sequence[str], call: Invocation | None) -> Iterator[int]:
    if call is None:
        return
    for prefix in map(words_of, prefixes):
        for start in call.openings:
            end = start + len(prefix)
            if end > max(start, call.reach) and call.words[start:end] == prefix:
                yield end


def _runs(call: Invocation | None, wanted: tuple[str, ...], exactly: bool = False) -> Fit:
    if call is None or not wanted:
        return Fit.NO
    name, fit = program_name(wanted[0]), Fit.NO
    for program, arguments in call.programs:
        if program == name:
            if exactly and len(_operands(arguments)) > len(_operands(wanted[1:])):
                continue
            fit = max(fit, has_arguments(arguments, wanted[1:]))
    if name in call.suspects and call.suspects.issuperset(_operands(wanted[1:])):
        fit = max(fit, Fit.MAYBE)
    return fit


def _operands(arguments: Sequence[str]) -> list[str]:
    return [word for word in arguments if is_literal(word) and not word.startswith("-")]
