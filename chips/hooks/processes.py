"""The processes around a hook: its fellow hooks, and the harness that started it."""

import os
import sys

_SHELLS = ("sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "tcsh", "nu", "env", "timeout")


def is_running(pid: int) -> bool:
    if sys.platform == "linux":
        return _described(pid) is not None
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def caller() -> int | None:
    """The nearest ancestor that is no shell. It is the harness, unless a script wraps the hook."""
    pid = os.getppid()
    while pid and (found := _described(pid)):
        name, parent = found
        if name not in _SHELLS:
            return pid
        pid = parent
    return None


def own_line() -> list[str]:
    """What tells this hook from one that other settings start for the same event."""
    try:
        with open(f"/proc/{os.getppid()}/cmdline", "rb", buffering=0) as file:
            return [*sys.orig_argv, os.fsdecode(file.read())]
    except OSError:
        return sys.orig_argv


def _described(pid: int) -> tuple[str, int] | None:
    """A live process's name and parent."""
    if sys.platform != "linux":
        import subprocess

        command = ["/bin/ps", "-o", "ppid=,comm=", "-p", str(pid)]
        words = subprocess.run(command, capture_output=True, text=True).stdout.split(None, 1)
        return (os.path.basename(words[1].strip()).lstrip("-"), int(words[0])) if words else None
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            start, _, rest = os.fsdecode(file.read()).rpartition(") ")
    except OSError:
        return None
    condition, parent, _ = rest.split(" ", 2)
    return None if condition == "Z" else (start.partition("(")[2], int(parent))
