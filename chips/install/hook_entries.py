"""The hooks that Chips puts in a harness's settings, and how to tell them from the user's."""

import re
import shlex
import shutil
import sysconfig
from pathlib import Path
from typing import Any

from chips.client.connection import connection_path
from chips.client.errors import Failure
from chips.hooks.harnesses import base as at
from chips.hooks.harnesses.base import Harness
from chips.hooks.harnesses.codex.dialect import Codex
from chips.hooks.harnesses.gemini.dialect import Gemini
from chips.hooks.main import OVERTIME_SECONDS, REPORTING_SECONDS
from chips.install.settings_file import SettingsFile

Hooks = dict[str, Any]

_MARGIN_SECONDS = 30  # The hook must give up before the harness does, which would run the tool.
_LAST_MOMENT_SECONDS = 3  # All that harnesses allow a hook as they stop.
_OURS = re.compile(r"chips-hook['\"]* (?:claude-code|codex|gemini) \w+ --connection ")


def settings_of(harness: Harness, path: str | None = None) -> SettingsFile:
    return SettingsFile.read(Path(path or harness.settings_path()), isinstance(harness, Gemini))


def hook_program() -> str:
    """An absolute path, since a harness that an editor starts has another PATH."""
    found = shutil.which("chips-hook", path=sysconfig.get_path("scripts"))
    if not (found := found or shutil.which("chips-hook")):
        raise Failure("chips-hook is not installed beside chips. Install Chips again.")
    return str(Path(found).absolute())


def timeout_for(harness: Harness, event: str, expires_in: int) -> int:
    moment = harness.moments[event]
    if moment in at.WAITING_MOMENTS:
        seconds = expires_in + OVERTIME_SECONDS + _MARGIN_SECONDS
    elif moment in (at.SESSION_END, at.INTERRUPT):
        seconds = _LAST_MOMENT_SECONDS
    else:
        seconds = REPORTING_SECONDS + 5
    return seconds * harness.timeout_units_per_second


def entry_for(harness: Harness, event: str, expires_in: int) -> dict[str, Any]:
    words = [hook_program(), harness.name, event, "--connection", connection_path(harness.name)]
    gate = harness.moments[event] == at.BEFORE_TOOL
    command = f"{shlex.join(words)} || true"
    if gate:
        why = (
            "The Chips hook could not run, so this call did not. The user can run"
            f" chips doctor, or chips disconnect {harness.name} to work without Chips."
        )
        command = f'{shlex.join(words)} || {{ [ $? = 2 ] || echo "{why}" >&2; exit 2; }}'
        if isinstance(harness, Codex):  # It uses the login shell, which may be fish.
            command = f"/bin/sh -c {shlex.quote(command)}"
    entry = {"type": "command", "command": command}
    if isinstance(harness, Gemini):
        entry["name"] = f"chips-{event}"
    elif gate:
        entry["onFailure"] = "block"
    if harness.moments[event] in (at.BEFORE_TOOL, at.DESK_PROMPT) and isinstance(harness, Codex):
        entry["statusMessage"] = "Chips: answer on your phone or in `chips inbox`"
    return entry | {"timeout": timeout_for(harness, event, expires_in)}


def ours_in(group: Any) -> list[dict[str, Any]]:
    entries = group.get("hooks") if isinstance(group, dict) else None
    return [
        entry
        for entry in (entries if isinstance(entries, list) else ())
        if isinstance(entry, dict) and _OURS.search(str(entry.get("command")))
    ]


def with_ours(settings: SettingsFile, harness: Harness, expires_in: int) -> Hooks:
    hooks = without_ours(settings.hooks)
    for event in harness.moments:
        before = settings.hooks.get(event, [])
        if not isinstance(before, list):
            raise Failure(f"hooks.{event} in {settings.path} is not a list, so it was left alone.")
        # In the place that it had: Codex trusts a hook by its position.
        place = next((index for index, group in enumerate(before) if ours_in(group)), len(before))
        groups = list(hooks.get(event, []))
        groups.insert(place, {"hooks": [entry_for(harness, event, expires_in)]})
        hooks[event] = groups
    return hooks


def without_ours(hooks: Hooks) -> Hooks:
    kept = {}
    for event, groups in hooks.items():
        if not (isinstance(groups, list) and any(map(ours_in, groups))):
            kept[event] = groups
        elif theirs := [rest for group in groups for rest in _theirs(group)]:
            kept[event] = theirs
    return kept


def _theirs(group: Any) -> list[Any]:
    if not (ours := ours_in(group)):
        return [group]
    others = [entry for entry in group["hooks"] if entry not in ours]
    return [group | {"hooks": others}] if others else []
