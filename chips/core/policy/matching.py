"""Whether a rule fits a step. Allowing needs certainty; denying looks through disguises."""

import glob
import shlex
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from chips.core.actions import Rule, When
from chips.core.policy.arguments import Fit, has_arguments
from chips.core.policy.conditions import (
    Aspect,
    catches_target,
    covers_target,
    names_concern,
    same_json,
)
from chips.core.policy.steps import (
    FILE_READ,
    FILE_WRITE,
    SHELL,
    Invocation,
    Reading,
    Step,
    common_kind,
)
from chips.core.policy.words import is_literal, program_name

_ANYTHING = When()
OPERATORS = frozenset({"&&", "||", "|", ";", "&", ">", ">>"})


@lru_cache(maxsize=4096)
def words_of(prefix: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(prefix)) if len(prefix) <= 1000 else ()
    except ValueError:
        return ()


def fits_kind(rule: Rule, kind: str) -> bool:
    match = common_kind(rule.match)
    if match == kind and "[" not in match:
        return True
    if rule.decision == "allow":
        return fnmatchcase(kind, match)
    return fnmatchcase(kind.lower(), match.lower())


def _aspect(rule: Rule, kind: str) -> Aspect | None:
    """None when the rule is not about this kind. Paths are the same whichever tool touches them."""
    if fits_kind(rule, kind):
        return "both"
    if not (rule.when and rule.when.paths):
        return None
    reads, writes = fits_kind(rule, FILE_READ), fits_kind(rule, FILE_WRITE)
    if kind in (FILE_READ, FILE_WRITE) or not (reads or writes):
        return None
    return "both" if reads and writes else "reads" if reads else "writes"


def in_play(rules: Sequence[Rule], reading: Reading) -> list[Rule]:
    """The rules that could fit some step, so that many parts and many rules stay cheap."""
    if not rules:
        return []
    names: set[str] = set()
    for step in reading.steps:
        if call := step.call:
            names.update([name for name, _ in call.programs], call.suspects)
            names.update(
                [program_name(call.words[at]) for at in call.openings if at < len(call.words)]
            )
    return [
        rule
        for rule in rules
        if _aspect(rule, reading.kind)
        and (
            not (rule.when and rule.when.starts_with)
            or not names.isdisjoint(map(_program_of, rule.when.starts_with))
        )
    ]


@lru_cache(maxsize=4096)
def _program_of(prefix: str) -> str:
    return program_name(next(iter(words_of(prefix)), ""))


def catches(rule: Rule, reading: Reading, step: Step) -> Fit:
    """How surely a deny or ask rule applies."""
    when = rule.when or _ANYTHING
    if not _conditions_hold(when, reading, step):
        return Fit.NO
    fit = Fit.YES
    if _has_target(when):
        fit = catches_target(when, _aspect(rule, reading.kind) or "both", reading, step)
    if when.command is not None and not _is_whole_command(when, reading):
        wanted = words_of(when.command)
        is_simple = OPERATORS.isdisjoint(wanted)
        fit = min(fit, _runs(step.call, wanted, exactly=True)) if is_simple else Fit.NO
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
        _is_whole_command(when, reading) or is_this_part(when.command, step)
    ):
        return False
    if when.starts_with is not None:
        end = max(_prefix_ends(when.starts_with, step.call), default=0)
        if not end or (not exact and _destroys_more(step, end)):
            return False
    else:  # A tool has one word, its kind, which the rule may spell out.
        end = int(reading.kind != SHELL and rule.match == glob.escape(reading.kind))
    if when.paths and not (end or step.is_read or step.only_writes):
        return False  # Paths alone say nothing of what an unnamed program or tool does.
    if _has_target(when) and not covers_target(
        when, _aspect(rule, reading.kind) or "both", reading, step
    ):
        return False
    named = set(when.risk or ())
    for concern in step.concerns:
        is_spelled = concern.at is not None and concern.at < end
        if exact or is_spelled or names_concern(when, reading, step, concern):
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


def _has_target(when: When) -> bool:
    return bool(when.paths or when.hosts or when.endpoints or when.arguments)


def _destroys_more(step: Step, end: int) -> bool:
    """A prefix that says what may be destroyed, as `rm -rf build` does, admits nothing else."""
    assert step.call
    verbs = [
        c.at for c in step.concerns if c.risk == "destructive" and c.at is not None and not c.place
    ]
    if not verbs:
        return False
    words = step.call.words
    spelled = sum(not word.startswith("-") for word in words[max(verbs) + 1 : end])
    # What is elsewhere is first given its remote or its kind: `git push -f origin`.
    is_elsewhere = any(concern.risk == "external" for concern in step.concerns)
    return spelled > is_elsewhere and any(
        not word.startswith("-") or word == "--" or not is_literal(word) for word in words[end:]
    )


def _conditions_hold(when: When, reading: Reading, step: Step) -> bool:
    if when is _ANYTHING:
        return True
    action = reading.action
    if when.risk is not None or when.external is not None or when.irreversible is not None:
        risks = {*reading.risk, *step.excused, *(concern.risk for concern in step.concerns)}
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
    return when.input is None or same_json(when.input, {} if action.input is None else action.input)


def _is_whole_command(when: When, reading: Reading) -> bool:
    return when.command is not None and when.command.strip(" \n") == reading.command


def is_this_part(command: str, step: Step) -> bool:
    call = step.call
    if call is None or any(concern.risk is None for concern in step.concerns):
        return False
    # `rm -rf build` is another act after `cd /`.
    if call.in_context and (step.concerns or call.stem_end is None):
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
