"""The hooks that Chips puts in a harness's settings, and how to tell them from the user's."""

import shlex
from pathlib import Path
from typing import Any

from chips.client.connection import EIGHT_HOURS
from chips.client.errors import Failure
from chips.client.values import Record
from chips.hooks import lines
from chips.hooks.harnesses import base as at
from chips.hooks.harnesses.setup import Hook, Setup, is_ours
from chips.hooks.main import OVERTIME_SECONDS, REPORTING_SECONDS
from chips.install.settings_file import SettingsFile

_MARGIN_SECONDS = 30  # The hook must give up before the harness does, which would run the tool.
_LAST_MOMENT_SECONDS = 3  # All that harnesses allow a hook as they stop.


def hooks_for(setup: Setup, program: list[str], path: Path, fields: Record) -> list[Hook]:
    """`path` and `fields` are those of the connection."""
    name, hooks = setup.harness.name, []
    state = fields.get("state") or str(path.with_name("conversations"))
    expires_in = fields.get("expires_in", EIGHT_HOURS)
    why = (
        "The Chips hook could not run, so this call did not. The user can run"
        f" chips doctor, or chips disconnect {name} to work without Chips."
    )
    for event, moment in setup.harness.moments.items():
        words = [*program, name, event, "--connection", str(path)]
        line = f"{shlex.join(words)} || true"
        if moment in at.GATING_MOMENTS:
            # Python also exits with 2 when its script is gone.
            refused = f"[ $? = 2 ] && [ -f {shlex.quote(program[-1])} ]"
            line = f"{shlex.join(words)} || {{ {refused} || {setup.saying_why(why)}; exit 2; }}"
        elif moment == at.AFTER_TOOL and setup.spools:
            line = lines.spooling(state, otherwise=line)
        hooks.append(Hook(event, moment, words, line, _seconds_for(moment, expires_in)))
    return hooks


def _seconds_for(moment: str, expires_in: int) -> int:
    if moment in at.WAITING_MOMENTS:
        return expires_in + OVERTIME_SECONDS + _MARGIN_SECONDS
    if moment in (at.SESSION_END, at.INTERRUPT):
        return _LAST_MOMENT_SECONDS
    return REPORTING_SECONDS + 5


def words_in(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError:
        return []
    return words_in(words[-1]) if words[:-1] == ["/bin/sh", "-c"] else words


def program_in(command: str) -> list[str]:
    """The words that start the adapter in a hook's command, as any version wrote it."""
    words = words_in(command)
    for place, word in enumerate(words):
        if word.endswith("chips-hook"):
            has_python = place > 1 and words[place - 1].startswith("-")
            return words[place - 2 * has_python : place + 1]
    return []


def ours_in(group: Any) -> list[Record]:
    entries = group.get("hooks") if isinstance(group, dict) else None
    return [
        entry
        for entry in (entries if isinstance(entries, list) else ())
        if isinstance(entry, dict) and is_ours(str(entry.get("command")))
    ]


def installed(settings: SettingsFile, event: str) -> list[tuple[Record, Record]]:
    """Each of our entries for an event, after the group that it is in."""
    groups = settings.get("hooks").get(event)
    groups = groups if isinstance(groups, list) else []
    return [(group, entry) for group in groups for entry in ours_in(group)]


def has_ours(settings: SettingsFile) -> bool:
    return any(installed(settings, event) for event in settings.get("hooks"))


def with_ours(settings: SettingsFile, setup: Setup, hooks: list[Hook]) -> SettingsFile:
    before = settings.get("hooks")
    after = _theirs(before)
    for event, [ours] in setup.groups(hooks).items():
        if not isinstance(groups := before.get(event, []), list):
            raise Failure(f"hooks.{event} in {settings.path} is not a list, so it was left alone.")
        # In the place that it had: Codex trusts a hook by its position.
        place = next((index for index, group in enumerate(groups) if ours_in(group)), len(groups))
        theirs = after.get(event, [])
        after[event] = [*theirs[:place], ours, *theirs[place:]]
    settings = settings.having("hooks", after)
    if variables := setup.variables():
        settings = settings.having("env", variables | settings.get("env"))
    return settings


def without_ours(settings: SettingsFile, setup: Setup) -> SettingsFile:
    if (variables := setup.variables()) and has_ours(settings):
        theirs = settings.get("env").items()
        kept = {name: value for name, value in theirs if variables.get(name) != value}
        settings = settings.having("env", kept)
    return settings.having("hooks", _theirs(settings.get("hooks")))


def _theirs(hooks: Record) -> Record:
    kept = {}
    for event, groups in hooks.items():
        if not (isinstance(groups, list) and any(map(ours_in, groups))):
            kept[event] = groups
        elif theirs := [rest for group in groups for rest in _rest_of(group)]:
            kept[event] = theirs
    return kept


def _rest_of(group: Any) -> list[Any]:
    if not (ours := ours_in(group)):
        return [group]
    others = [entry for entry in group["hooks"] if entry not in ours]
    return [group | {"hooks": others}] if others else []
