"""A developer's machine: a fresh HOME, a project, one real harness and nothing inherited."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

from chips.client.values import decode
from chips.local.logins import Login, private_half, use_login
from tests.hooks.agents import Running, cards, pending
from tests.support.callers import Harness
from tests.support.servers import until
from tests.system.harnesses.scripted_model import Refusal, ScriptedModel


class Machine:
    def __init__(self, program, server, home):
        self.program, self.server, self.home = program, server, home
        self.project, self.chips_home = home / "shop", home / "chips home"
        self.project.mkdir(parents=True)
        (home / "tmp").mkdir()
        self.model = ScriptedModel()
        programs = Path(os.environ["HARNESS_COPIES"], "node_modules/.bin")
        self.env = {
            "PATH": f"{programs}:{Path(shutil.which('node')).parent}:/usr/bin:/bin",
            "HOME": str(home),
            "TMPDIR": str(home / "tmp"),
            "LANG": "C.UTF-8",
            **program.prepare(home, self.project, self.model.url),
        }
        self._started = []

    def pair(self):
        owner = self.server.owner
        with mock.patch.dict(os.environ, CHIPS_HOME=str(self.chips_home)):
            use_login(Login(self.server.url, owner.device_id, private_half(owner.key)))

    def chips(self, *words):
        return self.start_chips(*words).said()

    def start_chips(self, *words):
        """The harness is not told CHIPS_HOME: its hooks must do without."""
        env = self.env | {"CHIPS_HOME": str(self.chips_home)}
        return self._spawn([sys.executable, "-m", "chips", *words], env)

    def connect(self, *options):
        said = self.chips("connect", self.program.name, *options)
        assert said.status == 0, said.stderr
        fields = decode(self.token_file.read_bytes())
        self.harness = Harness(self.server, fields["harness_id"], fields["harness_token"], None)
        return said

    def faults(self):
        """What `chips doctor` says needs fixing."""
        said = self.chips("doctor", "--json")
        found = [each for each in said.json["checks"] if each["status"] == "fault"]
        assert said.status == bool(found)
        return " ".join(f"{each['what']} {each['fix']}" for each in found)

    @property
    def token_file(self):
        return self.chips_home / f"harnesses/{self.program.name}.json"

    @property
    def settings(self):
        return self.home / self.program.settings

    def start(self, *calls, command=None):
        """Run the harness without a terminal. The model makes these calls, one a reply."""
        self.model.turns = [[call] if call else [] for call in calls]
        return self._spawn(command or self.program.headless, self.env)

    def _spawn(self, command, env):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self._started.append(
            Running(command, env=env, cwd=self.project, text=True, start_new_session=True, **pipes)
        )
        return self._started[-1]

    def sit_down(self, command, *calls):
        """Run the harness in a terminal."""
        self.model.turns = [[call] for call in calls]
        size = "-x", "160", "-y", "50"
        self._tmux("new-session", "-d", *size, "-c", str(self.project), shlex.join(command))

    def screen(self):
        return self._tmux("capture-pane", "-p")

    def until_shown(self, text):
        deadline = time.monotonic() + 40
        while text not in (screen := self.screen()):
            assert time.monotonic() < deadline, screen
            time.sleep(0.1)

    def press(self, key, until_true):
        """A dialog ignores keys in its first moments, so press until it has listened."""

        def pressed():
            self._tmux("send-keys", key)
            time.sleep(0.7)
            return until_true()

        until(pressed)

    def _tmux(self, *words):
        command = ["tmux", "-S", str(self.home / "tmux"), *words]
        options = {"env": self.env, "cwd": self.home, "capture_output": True, "text": True}
        return subprocess.run(command, **options).stdout

    def card(self, kind="approvals"):
        until(lambda: pending(self.harness, kind), 60)  # Some terminals are slow to start.
        return cards(self.harness, 1, kind)[0]

    def decide(self, decision="approved", **fields):
        decided = self.server.owner.decide(self.card()["approval_id"], decision, **fields)
        assert decided.status == 201, decided.content

    def listed(self, kind, **query):
        return self.harness.get(f"/{kind}", harness_id=self.harness.id, **query)[kind]

    def error_when_the_api_refuses(self):
        agent = self.start()
        self.model.turns = [Refusal("Your credit balance is too low")] * 3
        agent.said()
        return until(lambda: self.listed("runs", state="failed"))[0]["error"]

    def made(self):
        return {path.name for path in self.project.iterdir() if not path.name.startswith(".")}

    def model_heard(self, text):
        return any(text in request for request in self.model.heard)

    def close(self):
        self._tmux("kill-server")
        for process in self._started:
            with process, suppress(ProcessLookupError):
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        self.model.shutdown()
        self.model.server_close()
