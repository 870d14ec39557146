"""The shell's own commands, which can change what later words mean."""

import re
from collections.abc import Sequence
from itertools import pairwise

from chips.core.policy.addresses import hosts_in, is_loopback
from chips.core.policy.guard import guard_variable
from chips.core.policy.names import names_production
from chips.core.policy.shell.findings import Findings
from chips.core.policy.shell.options import Options
from chips.core.policy.shell.tasks import examine_script
from chips.core.policy.tables.routine import STEERING_VARIABLES
from chips.core.policy.words import (
    NUMBER,
    SPLIT,
    UNKNOWN,
    is_glob,
    is_literal,
    may_be,
    may_hide_option,
)

_LEAVING = ("exit", "return", "break", "continue")
_DECLARING = ("export", "local", "readonly", "declare", "typeset", "unset")
_REWIRING = (
    *("alias", "hash", "enable", "fc", "bind", "complete", "compgen", "let", "mapfile"),
    *("readarray", "getopts", "history", "shopt", "setopt", "emulate", "zmodload", "autoload"),
)
BUILTINS = frozenset(
    {"cd", "pushd", "popd", "test", "[", "printf", "read", "set", "eval", "trap", "wait", "jobs"}
    | {"source", ".", "printenv", *_LEAVING, *_DECLARING, *_REWIRING}
)

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_SUBSCRIPT_THAT_RUNS = re.compile(r"\$[({]|`")
_READ_OPTIONS = Options("-rs -dnNtp=")
_SAFE_SETTING = re.compile(r"[-+][euxvE]*o?|pipefail|errexit|nounset|xtrace")
_STORES_COUNT = re.compile(r"%[-+ #0-9.*'hlLjzt]*n")
_SHOWS_ENVIRONMENT = "shows the environment, which holds secrets"
# Setting one of these changes how the shell reads what follows, or makes it run the value.
_STEERS_THE_SHELL = re.compile(
    r"BASH\w*|PS[0-4]|PROMPT_COMMAND|SHELLOPTS|POSIXLY_CORRECT|GLOBIGNORE|EXECIGNORE|CDPATH|ZDOTDIR"
    r"|S?RANDOM|SECONDS|LINENO|OPTIND|HISTCMD|MAILCHECK|PWD|GIT_CONFIG_(?:COUNT|PARAM|KEY|VALUE)\w*"
)
_HOLDS_A_COMMAND = re.compile(
    r"\w*(?:PAGER|EDITOR|ASKPASS|_COMMAND)|VISUAL|BROWSER|GIT_SSH|GIT_EXTERNAL_DIFF|LESSOPEN"
)
_STEERS_PROGRAMS = re.compile(
    "|".join(STEERING_VARIABLES.replace("*", r"\w*").split()) + "|(?:https?|all)_proxy"
)
# No program takes its settings from a name in lower case, but for proxies, npm and zsh's paths.
_SCRATCH_NAME = re.compile(
    r"(?!\w*_proxy$|npm_|[cdfman]*path$)[a-z_][a-z0-9_]*|[A-Z]|FILE|DIR|LINE|NAME|REPLY"
)


def is_scratch_name(name: str) -> bool:
    return bool(_SCRATCH_NAME.fullmatch(name))


def examine_assignment(name: str, value: str, findings: Findings) -> None:
    if _STEERS_THE_SHELL.fullmatch(name):
        findings.doubt(f"setting {name[:40]} changes how the shell reads commands")
    elif _HOLDS_A_COMMAND.fullmatch(name):
        findings.scripts.append(value.lstrip("|"))
    _doubt_subscripts([value], findings)
    findings.handled.append(value)
    if _STEERS_PROGRAMS.fullmatch(name):
        findings.unusual("sets a variable that steers other programs")
    elif (
        name != "NODE_ENV" and "/" not in value and " " not in value and names_production(value)
    ) or (
        not is_scratch_name(name) and "://" in value and not all(map(is_loopback, hosts_in(value)))
    ):
        findings.unusual("points other programs at production, or at another machine")


def _doubt_subscripts(words: Sequence[str], findings: Findings) -> None:
    if any(_SUBSCRIPT_THAT_RUNS.search(word.partition("[")[2]) for word in words):
        findings.doubt("bash could run the command inside that subscript")


def examine_builtin(name: str, words: Sequence[str], findings: Findings, at: int) -> None:
    findings.is_routine = True
    if name in ("cd", "pushd", "popd"):
        _examine_move(name, words, findings)
    elif name in ("test", "["):
        _examine_test(words, findings)
    elif name in _LEAVING:
        findings.is_read = all(word.replace(NUMBER, "0").isdecimal() for word in words)
        _doubt_subscripts(words, findings)
    elif name == "printf":
        _examine_printf(words, findings)
    elif name == "read":
        found = _READ_OPTIONS.split(words, options_first=True)
        findings.assigned += [(variable, UNKNOWN) for variable in found.operands or ["REPLY"]]
        findings.is_read = all(map(is_scratch_name, found.operands))
        if not found.all_known or not all(map(_NAME.fullmatch, found.operands)):
            findings.doubt("it is unclear which variable it sets")
    elif name in _DECLARING:
        _examine_declaration(name, words, findings, at)
    elif name == "printenv":
        findings.is_read = True
        findings.caught(next(filter(None, map(guard_variable, words)), None))
        if not words or not all(word in ("PATH", "HOME", "SHELL", "USER") for word in words):
            findings.risk("credential", _SHOWS_ENVIRONMENT, at + len(words) if words else at)
    elif name == "set":
        findings.is_read = all(map(_SAFE_SETTING.fullmatch, words))
        if not words:
            findings.risk("credential", _SHOWS_ENVIRONMENT, at)
        elif not findings.is_read and words[0] not in ("--", "-a", "+a", "-f", "+f"):
            findings.doubt("it changes how the shell reads commands")
    elif name in ("source", "."):
        script = [word for word in words if word != "--"] or [UNKNOWN]
        findings.runs_file = script[0]
        examine_script(script, findings, at + 1, stem=2)
    elif name == "eval":
        findings.doubt("eval runs text that is only known when it runs")
        findings.scripts.append(" ".join(words))
    elif name == "trap":
        findings.scripts += [word for word in words if not word.startswith("-")][:1]
    elif name in ("wait", "jobs"):
        findings.is_read = not any(word.startswith("-") and word != "-l" for word in words)
        if not findings.is_read:
            findings.doubt("that option could set a variable or run a command")
        _doubt_subscripts(words, findings)
    elif (name, *words) not in (("hash", "-r"), ("shopt", "-s", "nullglob")):
        findings.doubt(f"{name} can change what later commands mean")
        if name == "alias":
            findings.scripts += [word.partition("=")[2] for word in words]


def _examine_move(name: str, words: Sequence[str], findings: Findings) -> None:
    targets = [word for word in words if word not in ("-P", "-L", "--")]
    findings.is_read, findings.stem = True, 1
    findings.listed += targets
    if name == "cd" and not targets:
        findings.moves_to = "~"
    elif name == "popd" or len(targets) != 1 or targets[0].startswith(("-", "+")):
        findings.moves_to = UNKNOWN
    else:
        findings.moves_to = targets[0]


def _examine_printf(words: Sequence[str], findings: Findings) -> None:
    template, *values = [word for word in words if word != "--"] or [""]
    findings.is_read = is_literal(template) or not (values or may_hide_option(template))
    if template.startswith("-v") or _STORES_COUNT.search(template.replace("%%", "")):
        findings.doubt("printf sets a variable here")
    _doubt_subscripts(values, findings)


def _examine_test(words: Sequence[str], findings: Findings) -> None:
    # `test -v 'a[$(command)]'` runs the command.
    _doubt_subscripts(words, findings)
    findings.is_read = not any(SPLIT in word and UNKNOWN in word for word in words) and not any(
        may_be(word, "-v") and (is_glob(word) or "[" in after or not is_literal(after))
        for word, after in pairwise(words)
    )
    findings.handled += [] if findings.is_read else words


def _examine_declaration(name: str, words: Sequence[str], findings: Findings, at: int) -> None:
    named = [word for word in words if word not in ("-x", "-r", "-g", "-p", "-f", "-v")]
    if not named or "-p" in words:
        findings.risk("credential", _SHOWS_ENVIRONMENT, at + len(words))
    for word in named:
        variable, equals, value = word.partition("=")
        if not _NAME.fullmatch(variable) or value.startswith("("):
            findings.doubt(f"this form of {name} could run a command")
        elif equals or name != "export":
            findings.assigned.append((variable, value))
            findings.guesses[value] = [
                guess.partition("=")[2] for guess in findings.guesses.get(word, [word])
            ]
