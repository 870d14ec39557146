"""A CHIPS_HOME to type commands in, and an agent to answer."""

import json
import os
import subprocess
import sys
from pathlib import Path

from attrs import define
from click.testing import CliRunner

from chips.cli.main import main
from tests.support.callers import Harness


@define
class Terminal:
    home: Path

    @property
    def environment(self):
        others = {name: value for name, value in os.environ.items() if "CHIPS_" not in name}
        return others | {"CHIPS_HOME": str(self.home)}

    def attempt(self, *args):
        env = dict.fromkeys(os.environ) | self.environment
        return CliRunner().invoke(main, list(map(str, args)), env=env, catch_exceptions=False)

    def __call__(self, *args):
        result = self.attempt(*args)
        assert result.exit_code == 0, result.output
        return result.stdout

    def json(self, *args):
        return json.loads(self(*args, "--json"))

    def refusal(self, *args):
        """The line with which the command fails."""
        result = self.attempt(*args)
        assert result.exit_code == 1 and result.stdout == "", result.output
        return result.stderr.splitlines()[-1]

    def spawn(self, *args, variables=None, **options):
        command = [sys.executable, "-m", "chips", *map(str, args)]
        return subprocess.Popen(command, env=self.environment | (variables or {}), **options)


@define
class Agent:
    """A harness in the middle of a run."""

    name: str
    harness: Harness
    run_id: str | None = None

    @classmethod
    def of(cls, person, name, **fields):
        return cls(name, person.register(name, **fields)).start_run()

    def start_run(self, **fields):
        self.run_id = self.harness.start_run(**fields)
        return self

    def send(self, event_type, **fields):
        answer = self.harness.send(event_type, run_id=self.run_id, **fields)
        assert answer.status == 201, answer.content
        return answer

    def ask(self, *command, **fields):
        return self.harness.ask(self.run_id, *command, **fields)["approval_id"]

    def approval(self, approval_id, wait=0):
        return self.harness.wait(approval_id, wait)
