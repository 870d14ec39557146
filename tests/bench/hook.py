"""How long the agent waits for the hooks round a call that policy allows."""

import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

from chips.hooks import lines
from chips.hooks.harnesses.base import AFTER_TOOL, BEFORE_TOOL, PROMPT, SESSION_START
from chips.hooks.harnesses.known import setup_of
from chips.install.hook_entries import hooks_for
from tests.bench.report import figure, table
from tests.bench.systems import new_home
from tests.support.servers import ProcessServer

CHECKOUT = Path(__file__).parents[2]
BARE = "A bare Python: `python -c pass`"
_MODEL_SECONDS = 0.03  # Far less than any model takes to choose its next call.


class _Agent:
    """Runs the lines that `chips connect` installs, on recorded input, as its harness would."""

    def __init__(self, name, harness, folder):
        fields = {"url": harness.server.url, "harness_id": harness.id}
        path = folder / f"{name}.json"
        path.write_text(json.dumps(fields | {"harness_token": harness.token}))
        self.name, self.folder, self.setup = name, folder, setup_of(name)
        hooks = hooks_for(self.setup, lines.program(), path, fields)
        self.hooks = {hook.moment: hook for hook in reversed(hooks)}
        self.calls = 0
        self.run(SESSION_START, PROMPT)

    def payload(self, moment, **changes):
        recorded = CHECKOUT / f"tests/hooks/payloads/{self.name}/{self.hooks[moment].event}.json"
        payload = json.loads(recorded.read_bytes())
        own = "timestamp" if "timestamp" in payload else "tool_use_id"
        here = {"cwd": str(self.folder), "session_id": self.name, own: str(self.calls)}
        return json.dumps(payload | here | changes).encode()

    def run(self, *moments, **changes):
        self.calls += 1
        shell = "bash" if self.setup.harness.hook_shell() == "bash" else "/bin/sh"
        entries = {each: self.setup.entry(self.hooks[each]) for each in moments}
        awaited, others = [], []
        for moment, entry in entries.items():
            process = [shell, "-c", entry["command"]], self.payload(moment, **changes)
            (others if entry.get("async") else awaited).append(process)
        times = _timed(*awaited)
        _timed(*others)
        return times


def _timed(*processes, **variables):
    """Milliseconds on the clock and of CPU, for the processes one after another."""
    env = {"PATH": os.environ["PATH"], **variables}
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), perf_counter()
    for command, stdin in processes:
        subprocess.run(command, input=stdin, env=env, capture_output=True, check=True)
    wall, after = perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * wall, 1000 * (sum(after[:2]) - sum(before[:2]))


def measure(bench):
    home = new_home(bench)
    project = home.with_name("project")
    project.mkdir()
    write = {"file_path": "large", "content": "A line of twenty b.\n" * 100_000}
    with ProcessServer(home, bench.postgres.new_database()) as server:
        harness = server.owner.register(level=3)
        claude, *_ = agents = [
            _Agent(n, harness, project) for n in ("claude-code", "codex", "gemini")
        ]
        example = {
            "CHIPS_URL": server.url,
            "CHIPS_HARNESS_ID": harness.id,
            "CHIPS_HARNESS_TOKEN": harness.token,
            "CHIPS_SPACE_ID": harness.space_id,
            "CHIPS_RUN_ID": harness.start_run(),
        }
        call = BEFORE_TOOL, AFTER_TOOL
        trials = {
            BARE: lambda: _timed(([sys.executable, "-c", "pass"], b"")),
            **{f"{a.setup.harness.title}, both hooks": lambda a=a: a.run(*call) for a in agents},
            "Claude Code, a call straight after another": lambda: (
                claude.run(*call) and claude.run(*call)
            ),
            "Claude Code, round a 2 MB write": lambda: claude.run(
                *call, tool_name="Write", tool_input=write
            ),
            "The curl-and-jq example": lambda: _timed(
                ([CHECKOUT / "docs/examples/hook.sh"], claude.payload(BEFORE_TOOL)), **example
            ),
        }
        times = {title: [] for title in trials}
        for title, trial in trials.items():
            for _ in range(10 * bench.rounds):
                sleep(_MODEL_SECONDS)
                bare = trials[BARE]()
                times[title].append((*trial(), *bare))
        shutil.rmtree(project / "conversations", ignore_errors=True)  # Which ends the reporters.
    rows = []
    for title, samples in times.items():
        wall, cpu, bare_wall, bare_cpu = map(median, zip(*samples, strict=True))
        rows.append([title, *map(figure, (wall, wall / bare_wall, cpu, cpu / bare_cpu))])
    method = (
        "A call that policy allows. Medians, each beside starts of a bare Python taken in turn."
    )
    table("Hooks", method, ["Hook", "ms", "Starts", "CPU, ms", "Starts"], rows)
