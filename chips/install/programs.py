"""Running the machine's own programs."""

import subprocess
from pathlib import Path

from chips.client.errors import Failure


def run(*command: str | Path, must_work: bool = True) -> bool:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode and must_work:
        said = (done.stderr or done.stdout).strip()
        raise Failure(f"`{' '.join(map(str, command))}` failed: {said}")
    return not done.returncode
