"""Runs a shell script with mounts of its own, so that the machine is left as it was."""

import os
import shlex
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[3]


def run_apart(script, *, binds, offline, **options):
    """`binds` gives what to mount at each place. Its processes end with it."""
    steps = [shlex.join(["mount", "--bind", str(what), place]) for place, what in binds.items()]
    steps += ["PATH=$PATH:/usr/sbin:/sbin ip link set lo up"] if offline else []
    apart = ["unshare", "--mount", "--pid", "--kill-child", "--mount-proc", *["--net"] * offline]
    assert os.geteuid() == 0, "These tests need root."
    command = [*apart, "sh", "-ec", "\n".join([*steps, script])]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert ran.returncode == 0, ran.stdout[-2000:] + ran.stderr[-4000:]
    return ran.stdout
