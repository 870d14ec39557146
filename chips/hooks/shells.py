"""A shell that prints as it starts puts its words before a hook's JSON, which is then ignored."""

import subprocess

from chips.hooks.harnesses.base import Harness


def start_up_noise(harness: Harness) -> str:
    command = [harness.hook_shell(), "-c", "true"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
    return done.stdout.decode(errors="replace").strip()
