"""The shell's own commands, which can change what later words mean."""

import re
from collections.abc import Sequence
from itertools import pairwise

from chips.core.policy.guard import guard_variable
from chips.core.policy.shell.options import Options
from chips.core.policy.shell.study import Study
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
# No program takes its settings from a name in lower case, but for proxies, npm and zsh's paths.
_SCRATCH_NAME = re.compile(
    r"(?!\w*_proxy$|npm_|[cdfman]*path$)[a-z_][a-z0-9_]*|[A-Z]|FILE|DIR|LINE|NAME|REPLY"
)


def is_scratch_name(name: str) -> bool:
    return bool(_SCRATCH_NAME.fullmatch(name))


def study_assignment(name: str, value: str, study: Study) -> None:
    if _STEERS_THE_SHELL.fullmatch(name):
        study.doubt(f"setting {name[:40]} changes how the shell reads commands")
    elif _HOLDS_A_COMMAND.fullmatch(name):
        study.scripts.append(value.lstrip("|"))
    _doubt_subscripts([value], study)
    study.handled.append(value)


def _doubt_subscripts(words: Sequence[str], study: Study) -> None:
    if any(_SUBSCRIPT_THAT_RUNS.search(word.partition("[")[2]) for word in words):
        study.doubt("bash could run the command inside that subscript")


def study_builtin(name: str, words: Sequence[str], study: Study, at: int) -> None:
    if name in ("cd", "pushd", "popd"):
        _study_move(name, words, study)
    elif name in ("test", "["):
        _study_test(words, study)
    elif name in _LEAVING:
        study.is_read = all(word.replace(NUMBER, "0").isdecimal() for word in words)
        _doubt_subscripts(words, study)
    elif name == "printf":
        _study_printf(words, study)
    elif name == "read":
        found = _READ_OPTIONS.split(words, options_first=True)
        study.assigned += [(variable, UNKNOWN) for variable in found.operands or ["REPLY"]]
        study.is_read = all(map(is_scratch_name, found.operands))
        if not found.all_known or not all(map(_NAME.fullmatch, found.operands)):
            study.doubt("it is unclear which variable it sets")
    elif name in _DECLARING:
        _study_declaration(name, words, study, at)
    elif name == "printenv":
        study.is_read = True
        study.caught(next(filter(None, map(guard_variable, words)), None))
        if not words or not all(word in ("PATH", "HOME", "SHELL", "USER") for word in words):
            study.risk("credential", _SHOWS_ENVIRONMENT, at + len(words) if words else at)
    elif name == "set":
        study.is_read = all(map(_SAFE_SETTING.fullmatch, words))
        if not words:
            study.risk("credential", _SHOWS_ENVIRONMENT, at)
        elif not study.is_read and words[0] not in ("--", "-a", "+a", "-f", "+f"):
            study.doubt("it changes how the shell reads commands")
    elif name in ("source", "."):
        study.handled += words
        study.runs_file = next((word for word in words if word != "--"), UNKNOWN)
    elif name == "eval":
        study.doubt("eval runs text that is only known when it runs")
        study.scripts.append(" ".join(words))
    elif name == "trap":
        study.scripts += [word for word in words if not word.startswith("-")][:1]
    elif name in ("wait", "jobs"):
        study.is_read = not any(word.startswith("-") and word != "-l" for word in words)
        if not study.is_read:
            study.doubt("that option could set a variable or run a command")
        _doubt_subscripts(words, study)
    elif (name, *words) not in (("hash", "-r"), ("shopt", "-s", "nullglob")):
        study.doubt(f"{name} can change what later commands mean")
        if name == "alias":
            study.scripts += [word.partition("=")[2] for word in words]


def _study_move(name: str, words: Sequence[str], study: Study) -> None:
    targets = [word for word in words if word not in ("-P", "-L", "--")]
    study.is_read, study.habit = True, 1
    study.listed += targets
    if name == "cd" and not targets:
        study.moves_to = "~"
    elif name == "popd" or len(targets) != 1 or targets[0].startswith(("-", "+")):
        study.moves_to = UNKNOWN
    else:
        study.moves_to = targets[0]


def _study_printf(words: Sequence[str], study: Study) -> None:
    template, *values = [word for word in words if word != "--"] or [""]
    study.is_read = is_literal(template) or not (values or may_hide_option(template))
    if template.startswith("-v") or _STORES_COUNT.search(template.replace("%%", "")):
        study.doubt("printf sets a variable here")
    _doubt_subscripts(values, study)


def _study_test(words: Sequence[str], study: Study) -> None:
    # `test -v 'a[$(command)]'` runs the command.
    _doubt_subscripts(words, study)
    study.is_read = not any(SPLIT in word and UNKNOWN in word for word in words) and not any(
        may_be(word, "-v") and (is_glob(word) or "[" in after or not is_literal(after))
        for word, after in pairwise(words)
    )
    study.handled += [] if study.is_read else words


def _study_declaration(name: str, words: Sequence[str], study: Study, at: int) -> None:
    named = [word for word in words if word not in ("-x", "-r", "-g", "-p", "-f", "-v")]
    if not named or "-p" in words:
        study.risk("credential", _SHOWS_ENVIRONMENT, at + len(words))
    for word in named:
        variable, equals, value = word.partition("=")
        if not _NAME.fullmatch(variable) or value.startswith("("):
            study.doubt(f"this form of {name} could run a command")
        elif equals or name != "export":
            study.assigned.append((variable, value))
            study.guesses[value] = [
                guess.partition("=")[2] for guess in study.guesses.get(word, [word])
            ]
