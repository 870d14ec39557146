"""Installing into Gemini CLI."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from chips.client.values import Record, text_in
from chips.hooks.harnesses import base as at
from chips.hooks.harnesses import setup
from chips.hooks.harnesses.gemini import stamps
from chips.hooks.harnesses.gemini.dialect import Gemini
from chips.hooks.harnesses.setup import Activity, Gap, Hook, Setup, values_in

_EXTENSION = {
    "name": "chips",
    "version": "1.0.0",
    "description": "Written by `chips connect`, to keep its hooks on in untrusted folders.",
}


def _folder() -> Path:
    return setup.folder_from("GEMINI_CLI_HOME", "~") / ".gemini"


def _system_folder() -> Path:
    return setup.system_folder("gemini-cli", "GeminiCli")


class GeminiSetup(Setup):
    harness = Gemini()
    level = 1
    comments_allowed = True
    timeout_units_per_second = 1000
    forwards_its_prompts = False
    managed_note = (
        "Gemini still lets an account switch hooks off in its own settings, and skips them in"
        " folders that are not trusted. `chips doctor` notices both."
    )

    def shared_file(self, managed: bool) -> Path | None:
        return (_system_folder() if managed else _folder()) / "settings.json"

    def entry(self, hook: Hook) -> Record:
        # A hook that times out lets the tool run, and the timer counts a laptop's sleep.
        timeout = 2**31 - 1 if hook.moment in at.WAITING_MOMENTS else hook.seconds * 1000
        return super().entry(hook) | {"name": f"chips-{hook.event}", "timeout": timeout}

    def own_files(self, hooks: list[Hook], connection: Record, managed: bool) -> dict[Path, str]:
        policy = stamps.policy(connection["stamp"])
        if managed:
            return {_system_folder() / "policies/chips.toml": policy}
        # In a folder that is not trusted, only extensions' hooks run. Elsewhere twins run once.
        extension = _folder() / "extensions/chips"
        return {
            extension / "hooks/hooks.json": setup.as_json({"hooks": self.groups(hooks)}),
            extension / "gemini-extension.json": setup.as_json(_EXTENSION),
            _folder() / "policies/chips.toml": policy,
        }

    def connection_fields(self, kept: Record) -> Record:
        fields = {"stamp": kept.get("stamp") or os.urandom(16).hex()}
        # Its sandbox on macOS cannot write in Chips's home, and must not: the keys are there.
        return fields | ({"state": setup.STATE_IN_CACHE} if sys.platform == "darwin" else {})

    def gaps(self, managed: bool) -> Iterator[Gap]:
        system = os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        if managed and system:
            yield Gap("GEMINI_CLI_SYSTEM_SETTINGS_PATH turns the hooks off.", "Unset it.")
        folders = (_folder(), Path(".gemini").absolute())
        paths = [folder / "settings.json" for folder in folders]
        paths += (Path(system or _system_folder() / "settings.json"),)
        for path in dict.fromkeys((*paths, _system_folder() / "system-defaults.json")):
            switches = values_in(path, "hooksConfig")
            if switches.get("enabled") is False:
                yield Gap(f"hooksConfig.enabled in {path} turns the hooks off.", "Set it to true.")
            if "chips-" in str(switches.get("disabled")):
                what = f"hooksConfig.disabled in {path} lists a hook of Chips's."
                yield Gap(what, "Run /hooks enable-all in Gemini.")
        if "DO_NOT_TRUST" in values_in(_folder() / "trustedFolders.json").values():
            yield from self._gaps_in_untrusted_folders(managed, paths)

    def _gaps_in_untrusted_folders(self, managed: bool, paths: list[Path]) -> Iterator[Gap]:
        what = "Gemini skips the hooks in the folders that you do not trust"
        extensions = _folder() / "extensions"
        overrides = values_in(extensions / "extension-enablement.json", "chips").get("overrides")
        if managed:
            yield Gap(f"{what}.", "Trust them with /permissions, or keep Gemini out of them.")
        elif not (extensions / "chips").exists():
            yield Gap(f"{what}.", "Run `chips connect gemini`.")
        elif "'!" in str(overrides):
            fix = "Run `gemini extensions enable chips`."
            yield Gap(f"{what}, since the extension “chips” is disabled.", fix)
        elif any(values_in(path, "security").get("allowedExtensions") for path in paths):
            fix = "Remove that setting, or trust those folders."
            yield Gap(f"{what}, since security.allowedExtensions keeps Chips's out.", fix)

    def activity(self, since: float) -> Iterator[Activity]:
        for path in setup.changed_since(_folder(), "tmp/*/chats/*.jsonl", since):
            conversation = text_in(next(setup.lines_with(path, b'"sessionId"'), {}), "sessionId")
            folder = path.parents[1].name
            with suppress(OSError):
                folder = (path.parents[1] / ".project_root").read_text().strip()
            yield Activity(conversation, folder, setup.last_time(path, b'"toolCalls":['))


SETUP = GeminiSetup()
