"""Chips as a user installs it, outside the checkout."""

import os
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).parents[3]
CLIENT = CHECKOUT / "chips/client"


class Install:
    def __init__(self, folder):
        self.folder = folder
        self.python = folder / "venv/bin/python"
        self.env = {"HOME": str(folder), "PATH": f"{self.python.parent}:{os.defpath}"}
        if not self.python.exists():
            venv.create(folder / "venv", symlinks=True)

    def add(self, *arguments):
        pip = [sys.executable, "-m", "pip", "--python", self.python, "install", "--quiet"]
        subprocess.run([*pip, *arguments], check=True, cwd=self.folder)
        return self

    def spawn(self, *command, **variables):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            command, cwd=self.folder, env=self.env | variables, text=True, bufsize=1, **pipes
        )

    def run(self, *command, input="", **variables):
        """The exit status, and all that was printed."""
        process = self.spawn(*command, **variables)
        printed = "".join(process.communicate(input, timeout=60))
        return process.returncode, printed
