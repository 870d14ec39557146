"""Installing into Codex."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path

from chips.client.values import Record, text_in
from chips.hooks.harnesses import base as at
from chips.hooks.harnesses import setup
from chips.hooks.harnesses.codex.dialect import Codex
from chips.hooks.harnesses.setup import Activity, Gap, Hook, Setup

_REQUIREMENTS = """\
# Written by `chips connect codex --managed`.
allow_managed_hooks_only = true

[features]
hooks = true
"""


def _folder() -> Path:
    return setup.folder_from("CODEX_HOME", "~/.codex")


class CodexSetup(Setup):
    harness = Codex()
    managed_note = "No other hooks run now, since one could change a call after its yes."

    def shared_file(self, managed: bool) -> Path | None:
        return None if managed else _folder() / "hooks.json"

    def entry(self, hook: Hook) -> Record:
        # Codex uses the login shell, which may be fish.
        entry = super().entry(hook) | {"command": f"/bin/sh -c {shlex.quote(hook.line)}"}
        if hook.moment in at.GATING_MOMENTS:
            entry["onFailure"] = "block"
        if hook.moment in (at.BEFORE_TOOL, at.DESK_PROMPT):
            entry["statusMessage"] = "Chips: answer on your phone or in `chips inbox`"
        return entry

    def own_files(self, hooks: list[Hook], connection: Record, managed: bool) -> dict[Path, str]:
        if not managed:
            return {}
        lines = [_REQUIREMENTS]
        for hook in hooks:
            lines += (f"[[hooks.{hook.event}]]", f"[[hooks.{hook.event}.hooks]]")
            for name, value in self.entry(hook).items():
                lines.append(f"{name} = {json.dumps(value, ensure_ascii=False)}")
            lines.append("")
        return {Path("/etc/codex/requirements.toml"): "\n".join(lines)}

    def switch_on(self, hooks: list[Hook]) -> None:
        from chips.hooks.harnesses.codex.trust import set_trust

        written = {self.entry(hook)["command"] for hook in hooks}
        set_trust(written.__contains__, trusted=True)

    def switch_off(self) -> None:
        from chips.hooks.harnesses.codex.trust import set_trust

        set_trust(setup.is_ours, trusted=False)

    def gaps(self, managed: bool) -> Iterator[Gap]:
        from chips.hooks.harnesses.codex.trust import listed_hooks, will_run

        trust_them = "Run `chips connect codex` where `codex` is on the PATH, or /hooks in Codex."
        listed = listed_hooks()
        if listed is None:
            if not managed:
                yield Gap(
                    "Codex skips hooks until they are trusted, and cannot be asked.", trust_them
                )
        elif not (ours := [each for each in listed if setup.is_ours(text_in(each, "command"))]):
            yield Gap(
                "Codex does not load the hooks, so its tools run unasked.",
                "Update Codex, and remove `hooks = false` from [features] in its config.toml.",
            )
        elif not all(map(will_run, ours)):
            yield Gap("Codex skips hooks that it does not trust, so tools run unasked.", trust_them)

    def activity(self, since: float) -> Iterator[Activity]:
        for path in setup.changed_since(_folder(), "sessions/*/*/*/*.jsonl", since):
            about = next(setup.lines_with(path, b'"type":"session_meta"'), {}).get("payload")
            called = setup.last_time(path, b'_call_output","')
            yield Activity(text_in(about, "session_id", "id"), text_in(about, "cwd"), called)


SETUP = CodexSetup()
