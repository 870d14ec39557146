"""How Chips is installed into a harness: the base of each package's `settings.py`.

A set-up only describes. `chips.install` does the writing, and no tool call imports either.
"""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from chips.client.values import Record
from chips.hooks.harnesses import base

LONGEST_TIMER_SECONDS = (2**31 - 1) / 1000  # Node fires a longer one at once.
# For hooks that cannot write beside their token.
STATE_IN_CACHE = "~/.cache/chips/conversations"

_OURS = re.compile(r"chips-hook['\"]* [a-z-]+ \w+ --connection ")
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)


class Hook(NamedTuple):
    event: str
    moment: str
    words: list[str]  # The bare command.
    line: str  # For a POSIX shell. Where it gates a call, any failure of it is a refusal.
    seconds: int  # The shortest timeout that it can work with.


class Gap(NamedTuple):
    """A way for tools to run unasked although the hooks are in place."""

    what: str
    fix: str


class Activity(NamedTuple):
    """The last tool call of a conversation, by the harness's own records."""

    conversation: str
    folder: str
    time: float


class Setup:
    harness: base.Harness
    level = 2
    comments_allowed = False
    timeout_units_per_second = 1
    forwards_its_prompts = True
    spools = True  # See `chips.hooks.spool`.
    # What someone who connects it with --managed must know.
    managed_note = ""

    def shared_file(self, managed: bool) -> Path | None:
        """The JSON file whose `hooks` Chips shares with the user, if there is one."""
        return None

    def entry(self, hook: Hook) -> Record:
        return {"type": "command", "command": hook.line, "timeout": hook.seconds}

    def saying_why(self, reason: str) -> str:
        """The shell's words that give the agent the reason for a refusal."""
        return f'echo "{reason}" >&2'

    def variables(self) -> dict[str, str]:
        """What the shared file's `env` needs."""
        return {}

    def own_files(self, hooks: list[Hook], connection: Record, managed: bool) -> dict[Path, str]:
        """The files that are Chips's alone, with their text."""
        return {}

    def connection_fields(self, kept: Record) -> Record:
        """What its hooks need beside the token."""
        return {}

    def switch_on(self, hooks: list[Hook]) -> None:
        """What the harness wants done once its user's files are written. `gaps` has the result."""

    def switch_off(self) -> None:
        """Undo `switch_on`, while the files are still there."""

    def gaps(self, managed: bool) -> Iterator[Gap]:
        raise NotImplementedError

    def activity(self, since: float) -> Iterator[Activity]:
        """At least the conversations that have called a tool since then."""
        raise NotImplementedError

    def groups(self, hooks: list[Hook]) -> Record:
        """A `hooks` object, in the shape that most harnesses read."""
        return {hook.event: [{"hooks": [self.entry(hook)]}] for hook in hooks}


def is_ours(command: str) -> bool:
    """Whether some version of `chips connect` wrote this hook."""
    return bool(_OURS.search(command))


def folder_from(variable: str, default: str) -> Path:
    return Path(base.folder_from(variable, default))


def system_folder(on_linux: str, on_macos: str) -> Path:
    if sys.platform == "darwin":
        return Path("/Library/Application Support", on_macos)
    return Path("/etc", on_linux)


def as_json(value: Record) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def is_on(switch: object) -> bool:
    return str(switch or "").strip().lower() not in ("", "0", "false", "no", "off")


def without_comments(text: str) -> str:
    """JSON with its comments blanked, so that positions hold in both."""
    return _STRING_OR_COMMENT.sub(
        lambda found: re.sub(r"[^\r\n]", " ", found[1]) if found[1] else found[0], text
    )


def values_in(path: Path, *names: str) -> Record:
    """The object at `names` in a JSON file. What Chips cannot read, the harness cannot either."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        values = json.loads(without_comments(path.read_text("utf-8-sig")))
        for name in names:
            values = values[name]
        if isinstance(values, dict):
            return values
    return {}


def changed_since(folder: Path, pattern: str, since: float) -> Iterator[Path]:
    for path in folder.glob(pattern):
        with suppress(OSError):
            if path.stat().st_mtime > since:
                yield path


def lines_with(transcript: Path, mark: bytes) -> Iterator[Record]:
    """Those of a transcript's lines that hold `mark`, which spares parsing the rest."""
    with suppress(OSError), transcript.open("rb") as lines:
        for line in lines:
            with suppress(ValueError):
                if mark in line and isinstance(record := json.loads(line), dict):
                    yield record


def last_time(transcript: Path, mark: bytes) -> float:
    """When the last line that holds `mark` was written, or 0."""
    latest = 0.0
    for line in lines_with(transcript, mark):
        with suppress(ValueError):
            latest = datetime.fromisoformat(str(line.get("timestamp"))).timestamp()
    return latest
