"""Why a rule could never work as it was meant. Such a rule is refused."""

import re
from collections.abc import Iterator

from chips.core.actions import Argument, Rule, When
from chips.core.policy.matching import OPERATORS, fits_kind, words_of
from chips.core.policy.steps import FILE_READ, FILE_WRITE, SHELL, common_kind

_QUOTED = re.compile(r"""'[^']*'|"[^"$`]*"|\\.""")
_HOST = r"(?:[\w*?.-]+|\[[0-9a-f:]+\])"
_ENDPOINT = re.compile(rf"(?:[a-z]+|\*) +{_HOST}(?:/[^\s?#]*)?", re.IGNORECASE)


def fault_in(rule: Rule) -> str | None:
    when = rule.when or When()
    faults = (_in_rule(rule), _in_commands(rule, when), _in_targets(rule, when))
    return next((fault for each in faults for fault in each), None)


def _in_rule(rule: Rule) -> Iterator[str]:
    if not rule.match.strip():
        yield "`match` is empty: give a kind, or * for every kind."
    if rule.match != rule.match.strip() or re.fullmatch(r"\w+\(.*\)", rule.match):
        yield f"`match` is a glob on the kind alone, such as {SHELL}. Put the rest in `when`."
    if (rule.escalate_after is None) != (not rule.escalate_to):
        yield "`escalate_after` and `escalate_to` go together."
    if rule.decision != "ask" and (
        rule.quorum or rule.not_requester or rule.remind_after or rule.escalate_to
    ):
        yield "Only an `ask` rule takes `quorum`, `not_requester`, a reminder or an escalation."
    named = {*(rule.approvers or ()), *(rule.escalate_to or ())}
    are_people = rule.approvers and not any(each == "any" or ":" in each for each in named)
    if are_people and len(named) < (rule.quorum or 1):
        yield f"A quorum of {rule.quorum} needs that many approvers, a role or a group."
    if when := rule.when:
        if () in (
            when.starts_with,
            when.risk,
            when.paths,
            when.hosts,
            when.endpoints,
            when.arguments,
        ):
            yield "An empty list in `when` fits nothing: fill it, or leave it out."
        for name, flag in (("external", when.external), ("irreversible", when.irreversible)):
            if flag is False and when.risk == (name,):
                yield f"No action has the risk {name} and is not {name}."


def _in_commands(rule: Rule, when: When) -> Iterator[str]:
    if (when.starts_with is not None or when.command is not None) and not fits_kind(rule, SHELL):
        yield f"`starts_with` and `command` fit only shell commands, so `match` must fit {SHELL}."
    if when.command is not None and not when.command.strip():
        yield "`command` is empty."
    if common_kind(rule.match) == SHELL:
        if when.input is not None and not (
            isinstance(when.input, dict) and "command" in when.input
        ):
            yield "A shell command's `input` is an object with a `command`."
        if when.arguments and rule.decision == "allow":
            yield "`arguments` cannot allow a shell command. Use `starts_with`."
    for prefix in when.starts_with or ():
        bare = _QUOTED.sub("", prefix)
        if not words_of(prefix):
            yield "A prefix in `starts_with` is empty, over 1,000 characters or has an open quote."
        elif "*" in bare:
            yield f"A prefix is whole words, not a glob: write {prefix!r} without the *."
        elif "$" in bare or "`" in bare:
            yield f"A prefix is plain words, so {prefix!r} cannot hold a variable or a command."
        elif not OPERATORS.isdisjoint(bare.split()) or re.search(r"[;|&<>]", bare):
            yield f"Each part of a command is judged alone, so {prefix!r} must be one command."


def _in_targets(rule: Rule, when: When) -> Iterator[str]:
    if (when.hosts or when.endpoints) and rule.match in (FILE_READ, FILE_WRITE, "file.*"):
        yield "A file tool names no host. Match shell.exec, web.fetch or *."
    if when.paths and rule.match.startswith("web."):
        yield "A web tool names no path. Use `hosts` or `endpoints`."
    for path in when.paths or ():
        if "://" in path or re.search(r"[$\\]|\{.*,.*\}|^!", path):
            yield f"{path!r} is not a path such as docs/, src/**/*.py or ~/notes."
    for host in when.hosts or ():
        if not re.fullmatch(_HOST, host.strip(), re.IGNORECASE):
            yield f"{host!r} is not a bare host such as api.example.com, with no scheme or port."
    for endpoint in when.endpoints or ():
        if not _ENDPOINT.fullmatch(endpoint.strip()):
            yield f"An endpoint is written as `POST api.example.com/orders/*`, unlike {endpoint!r}."
    for argument in when.arguments or ():
        yield from _in_argument(argument)


def _in_argument(argument: Argument) -> Iterator[str]:
    over, under = argument.over, argument.under
    tests = (argument.equals, argument.matches, over if under is None else under)
    if sum(test is not None for test in tests) != 1:
        yield f"{argument.name!r} needs one test: `equals`, `matches`, or `over` and `under`."
    elif over is not None and under is not None and over >= under:
        yield f"No number is over {over} and under {under}."
