"""What a call that policy allows costs the agent, from starting its hook to that hook's exit."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

from tests.bench.report import figure, table
from tests.bench.systems import new_home
from tests.support.servers import ProcessServer

CHECKOUT = Path(__file__).parents[2]
ADAPTER = Path(sys.executable).with_name("chips-hook")


def _payload(event, folder, **changes):
    recorded = CHECKOUT / "tests/hooks/payloads/claude-code" / f"{event}.json"
    return json.dumps(json.loads(recorded.read_bytes()) | {"cwd": str(folder)} | changes).encode()


def measure(bench):
    home = new_home(bench)
    project = home.with_name("project")
    project.mkdir()
    write = {"file_path": "large", "content": "A line of twenty b.\n" * 100_000}
    hooks = {
        "`chips-hook`, before the tool": (ADAPTER, _payload("PreToolUse", project)),
        "`chips-hook`, after it": (ADAPTER, _payload("PostToolUse", project)),
        "`chips-hook`, before a 2 MB write": (
            ADAPTER,
            _payload("PreToolUse", project, tool_name="Write", tool_input=write),
        ),
        "The curl-and-jq example": (
            CHECKOUT / "docs/examples/hook.sh",
            _payload("PreToolUse", project),
        ),
    }
    times = {title: [] for title in hooks}
    with ProcessServer(home, bench.postgres.new_database()) as server:
        harness = server.owner.register(level=3)
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(home.parent),
            "CHIPS_URL": server.url,
            "CHIPS_HARNESS_ID": harness.id,
            "CHIPS_HARNESS_TOKEN": harness.token,
            "CHIPS_SPACE_ID": harness.space_id,
            "CHIPS_RUN_ID": harness.start_run(),
        }
        for _ in range(10 * bench.rounds):
            for title, (program, payload) in hooks.items():
                began = perf_counter()
                subprocess.run([program], input=payload, env=env, capture_output=True, check=True)
                times[title].append(1000 * (perf_counter() - began))
    rows = [[title, figure(median(found))] for title, found in times.items()]
    table("Hooks", "A call that policy allows, taking turns.", ["Hook", "Median, ms"], rows)
