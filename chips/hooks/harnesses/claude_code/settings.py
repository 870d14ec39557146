"""Installing into Claude Code."""

import os
from collections.abc import Iterator
from pathlib import Path

from chips.client.values import Record, text_in
from chips.hooks.harnesses import base as at
from chips.hooks.harnesses import setup
from chips.hooks.harnesses.claude_code.dialect import ClaudeCode
from chips.hooks.harnesses.setup import Activity, Gap, Hook, Setup, values_in
from chips.hooks.repository import Repository

_SWITCHES = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
_WRAPPER = "CLAUDE_CODE_SHELL_PREFIX"  # Runs in place of each hook.
_USE_MANAGED = "or run `sudo chips connect claude-code --managed`, whose hooks it leaves on"


def _folder() -> Path:
    return setup.folder_from("CLAUDE_CONFIG_DIR", "~/.claude")


def _system_folder() -> Path:
    return setup.system_folder("claude-code", "ClaudeCode")


class ClaudeCodeSetup(Setup):
    harness = ClaudeCode()
    managed_note = "No other hooks run now, since one could change a call after its yes."

    def shared_file(self, managed: bool) -> Path | None:
        return None if managed else _folder() / "settings.json"

    def entry(self, hook: Hook) -> Record:
        if hook.moment == at.AFTER_TOOL:  # The agent goes on, and its next hook waits instead.
            return super().entry(hook) | {"async": True}
        gates = hook.moment in at.GATING_MOMENTS
        return super().entry(hook) | ({"onFailure": "block"} if gates else {})

    def variables(self) -> dict[str, str]:
        # Otherwise it ends the turn after eight of your replies in a row.
        return {"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP": "0"}

    def own_files(self, hooks: list[Hook], connection: Record, managed: bool) -> dict[Path, str]:
        if not managed:
            return {}
        values = {
            "allowManagedHooksOnly": True,
            "disableAllHooks": False,
            # Managed variables win over those of the user's and the project's settings.
            "env": self.variables() | dict.fromkeys(_SWITCHES, "0") | {_WRAPPER: ""},
            "hooks": self.groups(hooks),
        }
        return {_system_folder() / "managed-settings.d/chips.json": setup.as_json(values)}

    def gaps(self, managed: bool) -> Iterator[Gap]:
        for path in _administrators_files():
            values = values_in(path)
            locked = values.get("strictPluginOnlyCustomization")
            switches = {"disableAllHooks": values.get("disableAllHooks")}
            if not managed:
                switches["allowManagedHooksOnly"] = values.get("allowManagedHooksOnly")
                switches["strictPluginOnlyCustomization"] = (
                    "hooks" in locked if isinstance(locked, list) else locked
                )
            for name in filter(switches.get, switches):
                other_way = "" if name == "disableAllHooks" else f", {_USE_MANAGED}"
                what = f"{name} in {path} turns the hooks off."
                yield Gap(what, f"Have an administrator remove it{other_way}.")
        if managed:
            return
        for path in _users_files():
            switches = {name: values_in(path, "env").get(name) for name in _SWITCHES}
            for name, value in (switches | values_in(path)).items():
                if name in (*_SWITCHES, "disableAllHooks") and setup.is_on(value):
                    what = f"{name} in {path} turns the hooks off."
                    yield Gap(what, f"Remove it, {_USE_MANAGED}.")
        for name in _SWITCHES:
            if setup.is_on(os.environ.get(name)):
                yield Gap(f"{name} turns the hooks off.", f"Unset it, {_USE_MANAGED}.")

    def activity(self, since: float) -> Iterator[Activity]:
        for path in setup.changed_since(_folder(), "projects/*/*.jsonl", since):
            folder = text_in(next(setup.lines_with(path, b'"cwd"'), {}), "cwd")
            yield Activity(path.stem, folder, setup.last_time(path, b'"type":"tool_use"'))


def _administrators_files() -> list[Path]:
    system = _system_folder()
    additions = sorted(system.glob("managed-settings.d/*.json"))
    return [system / "managed-settings.json", *additions, _folder() / "remote-settings.json"]


def _users_files() -> list[Path]:
    """The user's own, and those of this project and of every other that Claude Code knows."""
    known = values_in(setup.folder_from("CLAUDE_CONFIG_DIR", "~") / ".claude.json", "projects")
    projects = (".", Repository(".").root, *known)
    names = ("settings.json", "settings.local.json")
    found = (Path(project, ".claude", name).absolute() for project in projects for name in names)
    return list(dict.fromkeys((_folder() / "settings.json", *found)))


SETUP = ClaudeCodeSetup()
