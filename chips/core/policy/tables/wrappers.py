"""The programs that run the rest of their arguments as another command."""

from attrs import frozen


@frozen
class Wrapper:
    options: str = ""
    skips: int = 0  # operands of its own, before the command
    # It adds nothing of its own, so the command inside is judged as if it stood alone.
    transparent: bool = False
    assigns: bool = False  # NAME=value may come before the command
    as_script: bool = False  # it joins the words and hands them to a shell
    in_container: bool = False  # the files that the command changes need not be the project's
    fetching: str = ""  # options with which it fetches a package, so that nothing in it is routine


_NODE_RUNNER = Wrapper(
    "-yq -p= --yes --no --no-install --quiet --package= --bun", fetching="-p --package"
)
_UV = Wrapper(
    "-qvnm -pw= --with= --from= --python= --project= --directory= --package= --extra= --group="
    " --env-file= --spec= --frozen --locked --no-sync --no-project --all-extras --dev --no-dev"
    " --quiet --isolated --active --offline --module --all-groups --no-group=",
    fetching="-w --with --from --spec",
)
_CONTAINER = Wrapper(
    "-itTd -ewu= --rm --no-deps --no-TTY --env= --workdir= --user= --build", 1, in_container=True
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
    ("caffeinate",): Wrapper("-dimsu -tw="),
    ("arch",): Wrapper("-c -:arm64 -:arm64e -:x86_64 -:x86_64h -:i386 -:32 -:64 -:arch= -d="),
    ("xcrun",): Wrapper("-:sdk= --sdk="),
    ("gtimeout",): Wrapper("-v -sk=", 1),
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
    **dict.fromkeys(
        [("bundle", "exec"), ("composer", "exec"), ("mise", "exec"), ("mise", "x")], Wrapper()
    ),
    **dict.fromkeys([("c8",), ("nyc",)], Wrapper("-r= --reporter= --all --check-coverage")),
    ("valgrind",): Wrapper("-qs --leak-check --tool --error-exitcode --track-origins"),
    ("rustup", "run"): Wrapper(skips=1),
    ("direnv", "exec"): Wrapper(skips=1),
    ("coverage", "run"): Wrapper("-mpa --source= --branch --append --parallel-mode --rcfile="),
    **{(tool, "exec"): _CONTAINER for tool in ("docker", "podman", "docker-compose")},
    **{
        (tool, "compose", verb): _CONTAINER
        for tool in ("docker", "podman")
        for verb in ("exec", "run")
    },
    ("docker-compose", "run"): _CONTAINER,
}
