"""The programs that run the rest of their arguments as another command."""

import re
from collections.abc import Sequence

from attrs import frozen

from chips.core.policy.shell.options import Arguments, options_of
from chips.core.policy.words import SPLIT, UNKNOWN, is_glob


@frozen
class Wrapper:
    options: str = ""
    skips: int = 0  # operands of its own, before the command
    # It adds nothing of its own, so the command inside is judged as if it stood alone.
    transparent: bool = False
    assigns: bool = False  # NAME=value may come before the command
    as_script: bool = False  # it joins the words and hands them to a shell


_NODE_RUNNER = Wrapper("-yq -p= --yes --no --no-install --quiet --package= --bun")
_UV = Wrapper(
    "-qvnm -pw= --with= --from= --python= --project= --directory= --package= --extra= --group="
    " --env-file= --spec= --frozen --locked --no-sync --no-project --all-extras --dev --no-dev"
    " --quiet --isolated --active --offline --module"
)
WRAPPERS: dict[tuple[str, ...], Wrapper] = {
    ("command",): Wrapper("-p", transparent=True),
    ("builtin",): Wrapper(transparent=True),
    ("time",): Wrapper("-pv -f=", transparent=True, assigns=True),
    ("env",): Wrapper("-i0 -u= --ignore-environment --unset=", transparent=True, assigns=True),
    ("nice",): Wrapper("-# -n= --adjustment=", transparent=True),
    ("stdbuf",): Wrapper("-ioe=", transparent=True),
    ("timeout",): Wrapper(
        "-v -sk= --signal= --kill-after= --foreground --preserve-status", 1, transparent=True
    ),
    ("xargs",): Wrapper(
        "-0rtx -nLPdIs= --null --no-run-if-empty --max-args= --max-procs= --delimiter=",
        transparent=True,
    ),
    ("sudo",): Wrapper("-EHnSkbis -ugp= --user= --preserve-env --non-interactive", assigns=True),
    ("doas",): Wrapper("-n -u="),
    ("exec",): Wrapper("-cl -a="),
    ("nohup",): Wrapper(),
    ("setsid",): Wrapper("-fwc"),
    ("ionice",): Wrapper("-t -cn="),
    ("taskset",): Wrapper("-ac", 1),
    ("chroot",): Wrapper(skips=1),
    ("flock",): Wrapper("-nsxo -w=", 1),
    ("busybox",): Wrapper(),
    ("caffeinate",): Wrapper("-dimsu"),
    ("noglob",): Wrapper(),
    ("nocorrect",): Wrapper(),
    ("xvfb-run",): Wrapper("-a"),
    ("cross-env",): Wrapper(assigns=True),
    ("watch",): Wrapper("-dtegc -n= --interval=", as_script=True),
}
# Project tools with many more options than these. An unknown one only widens the search.
RUNNERS: dict[tuple[str, ...], Wrapper] = {
    **dict.fromkeys([("npx",), ("bunx",), ("npm", "exec"), ("npm", "x")], _NODE_RUNNER),
    **{(tool, verb): _NODE_RUNNER for tool in ("pnpm", "yarn") for verb in ("exec", "dlx")},
    **dict.fromkeys([("uvx",), ("uv", "run"), ("uv", "tool", "run"), ("pipx", "run")], _UV),
    **{(tool, "run"): Wrapper() for tool in ("poetry", "pipenv", "pdm", "hatch", "rye", "pixi")},
    **{(tool, "run"): Wrapper("-np= --name=") for tool in ("conda", "mamba", "micromamba")},
    ("bundle", "exec"): Wrapper(),
}
_ALL = WRAPPERS | RUNNERS
_FIRST_WORDS = frozenset(key[0] for key in _ALL)
ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*\+?=")


@frozen
class Unwrapped:
    key: tuple[str, ...]
    wrapper: Wrapper
    own: Arguments
    assignments: list[str]
    command: list[str]
    certain: bool


def unwrap(name: str, arguments: Sequence[str]) -> Unwrapped | None:
    if name not in _FIRST_WORDS:
        return None
    keys = ((name, *arguments[:length]) for length in range(3))
    if not (key := next((key for key in keys if key in _ALL), None)):
        return None
    wrapper = _ALL[key]
    own = options_of(wrapper.options).split(arguments[len(key) - 1 :], options_first=True)
    skipped, rest = own.operands[: wrapper.skips], own.operands[wrapper.skips :]
    count = 0
    while wrapper.assigns and count < len(rest) and ASSIGNMENT.match(rest[count]):
        count += 1
    certain = own.all_known and not (
        any(UNKNOWN in word or is_glob(word) for word in skipped)
        or any(SPLIT in word for word in rest[:count])
    )
    return Unwrapped(key, wrapper, own, rest[:count], rest[count:], certain)


def filled(command: list[str], placeholder: str, value: str) -> list[str]:
    value = value if len(value) <= 200 else UNKNOWN
    return [word.replace(placeholder, value) if placeholder else word for word in command]


def fill_xargs(own: Arguments, command: list[str], fed: str) -> list[str]:
    """The command as xargs will run it, with a word that stands for what it reads."""
    if replaced := own.values("-I"):
        return filled(command, replaced[-1], fed.replace(SPLIT, ""))
    return [*(command or ["echo"]), fed + SPLIT if UNKNOWN in fed else fed]
