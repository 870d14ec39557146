"""The ways in which each harness can skip hooks that are properly installed."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from chips.client.errors import Failure
from chips.hooks.harnesses.base import Harness
from chips.hooks.harnesses.codex.dialect import Codex
from chips.hooks.harnesses.gemini.dialect import Gemini
from chips.hooks.repository import Repository
from chips.hooks.shells import start_up_noise
from chips.install.findings import Finding, advice, fault, fine
from chips.install.hook_entries import ours_in, settings_of
from chips.install.settings_file import SettingsFile

_CODEX_SECONDS = 15
_SYSTEM = "/Library/Application Support/{0}" if sys.platform == "darwin" else "/etc/{1}"


def loopholes_of(harness: Harness, settings: SettingsFile) -> Iterator[Finding]:
    if isinstance(harness, Codex):
        yield from _codex()
    elif isinstance(harness, Gemini):
        yield from _gemini(harness, settings)
    else:
        yield from _claude_code(harness, settings)
    with suppress(OSError, subprocess.TimeoutExpired):
        if noise := start_up_noise(harness):
            yield fault(
                f"{harness.hook_shell()} prints “{noise[:60]}” as it starts, which hides what hooks"
                " answer: edits and steers cannot get through.",
                "Have its start-up files print only when the shell is interactive.",
            )


def _other_settings(harness: Harness, *paths: Path) -> Iterator[SettingsFile]:
    for path in paths:
        with suppress(Failure, OSError):  # What Chips cannot read, the harness cannot either.
            yield settings_of(harness, str(path))


def _claude_code(harness: Harness, own: SettingsFile) -> Iterator[Finding]:
    project = Path(Repository(".").root, ".claude")
    managed = Path(_SYSTEM.format("ClaudeCode", "claude-code"), "managed-settings.json")
    paths = {own.path, project / "settings.json", project / "settings.local.json", managed}
    for settings in _other_settings(harness, *sorted(paths)):
        for switch in ("disableAllHooks", "allowManagedHooksOnly"):
            if settings.values.get(switch):
                yield fault(f"{switch} in {settings.path} turns the hooks off.", "Remove it.")
    if os.environ.get("CLAUDE_CODE_SIMPLE"):
        yield fault("CLAUDE_CODE_SIMPLE turns the hooks off, as --bare does.", "Unset it.")


def _gemini(harness: Harness, own: SettingsFile) -> Iterator[Finding]:
    system = Path(_SYSTEM.format("GeminiCli", "gemini-cli"), "settings.json")
    paths = {own.path, Path(".gemini/settings.json").absolute(), system}
    for settings in _other_settings(harness, *sorted(paths)):
        switches = settings.values.get("hooksConfig")
        switches = switches if isinstance(switches, dict) else {}
        if switches.get("enabled") is False:
            what = f"hooksConfig.enabled in {settings.path} turns the hooks off."
            yield fault(what, "Set it to true.")
        if "chips-" in str(switches.get("disabled")):
            what = f"hooksConfig.disabled in {settings.path} lists a hook of Chips's."
            yield fault(what, "Run /hooks enable-all in Gemini.")
    yield advice(
        "Gemini cannot forward its own prompts, so it may ask at the desk after you approve.",
        "Start it with `--approval-mode yolo` to be asked only by Chips.",
    )


def _codex() -> Iterator[Finding]:
    trust_them = "Start Codex, run /hooks, and trust and enable those of Chips."
    listed = _hooks_as_codex_sees_them()
    if listed is None:
        yield advice("Codex could not be asked whether it trusts the hooks.", trust_them)
    elif not (ours := ours_in({"hooks": listed})):
        yield fault(
            "Codex does not load the hooks, so its tools run unasked.",
            "Update Codex, and remove `hooks = false` from [features] in its config.toml.",
        )
    elif all(each["enabled"] and each["trustStatus"] in ("trusted", "managed") for each in ours):
        yield fine("Codex trusts them.")
    else:
        yield fault("Codex skips hooks that it does not trust, so tools run unasked.", trust_them)


def _hooks_as_codex_sees_them() -> list[Any] | None:
    """Trust is a hash that only Codex knows how to work out."""
    if not (program := shutil.which("codex")):
        return None
    messages = (
        {
            "id": 1,
            "method": "initialize",
            "params": {"clientInfo": {"name": "chips", "version": "1"}},
        },
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {}},
    )
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        suppress(OSError, ValueError, LookupError),
        subprocess.Popen([program, "app-server"], stderr=subprocess.DEVNULL, **pipes) as codex,
    ):
        assert codex.stdin and codex.stdout
        limit = threading.Timer(_CODEX_SECONDS, codex.terminate)
        limit.daemon = True
        limit.start()
        codex.stdin.write("".join(f"{json.dumps(each)}\n" for each in messages).encode())
        codex.stdin.flush()
        for answer in map(json.loads, codex.stdout):
            if answer.get("id") == 2:
                return [hook for folder in answer["result"]["data"] for hook in folder["hooks"]]
    return None
