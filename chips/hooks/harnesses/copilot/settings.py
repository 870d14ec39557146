"""Installing into GitHub Copilot CLI."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path

from chips.client.values import Record, text_in
from chips.hooks.harnesses import base as at
from chips.hooks.harnesses import setup
from chips.hooks.harnesses.copilot.dialect import Copilot, refusal
from chips.hooks.harnesses.copilot.transcripts import sessions_folder
from chips.hooks.harnesses.setup import Activity, Gap, Hook, Setup, values_in
from chips.hooks.repository import Repository

_PROJECTS_FILES = [
    f"{folder}/{name}"
    for folder in (".github/copilot", ".claude")
    for name in ("settings.json", "settings.local.json")
]


def _folder() -> Path:
    return Path(sessions_folder()).parent


class CopilotSetup(Setup):
    harness = Copilot()
    level = 1
    forwards_its_prompts = False
    spools = False  # What a subagent's subagent sends does not name its conversation.
    managed_note = "An account's own hooks still run, and one could change a call after its yes."

    def entry(self, hook: Hook) -> Record:
        # A hook that times out lets the tool run, and a laptop may sleep while a card waits.
        waits = hook.moment in at.WAITING_MOMENTS
        seconds = int(setup.LONGEST_TIMER_SECONDS) if waits else hook.seconds
        # Otherwise it starts in the project's folder, which may be gone, through a bash that
        # reads the account's BASH_ENV.
        start = {"exec": "/bin/sh", "args": ["-c", hook.line], "cwd": "/"}
        return {"type": "command", **start, "timeoutSec": seconds}

    def saying_why(self, reason: str) -> str:
        return f"echo {shlex.quote(json.dumps(refusal(reason)))}"

    def own_files(self, hooks: list[Hook], connection: Record, managed: bool) -> dict[Path, str]:
        folder = Path("/etc/github-copilot/policy.d") if managed else _folder() / "hooks"
        values = {"version": 1, "hooks": {hook.event: [self.entry(hook)] for hook in hooks}}
        return {folder / "chips.json": setup.as_json(values)}

    def gaps(self, managed: bool) -> Iterator[Gap]:
        own = [_folder() / name for name in ("settings.json", "config.json")]
        projects = [Path(Repository(".").root, name) for name in _PROJECTS_FILES]
        for path in () if managed else (*own, *projects):
            if values_in(path).get("disableAllHooks"):
                fix = "Remove it, or run `sudo chips connect copilot --managed`."
                yield Gap(f"disableAllHooks in {path} turns the hooks off.", fix)

    def activity(self, since: float) -> Iterator[Activity]:
        for path in setup.changed_since(Path(sessions_folder()), "*/events.jsonl", since):
            start = next(setup.lines_with(path, b'"type":"session.start"'), {})
            folder = text_in(start.get("data", {}).get("context"), "cwd")
            called = setup.last_time(path, b'"type":"tool.execution_start"')
            yield Activity(path.parent.name, folder, called)


SETUP = CopilotSetup()
