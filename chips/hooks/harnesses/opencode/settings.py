"""Installing into OpenCode."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from chips.client.values import Record
from chips.hooks.harnesses import setup
from chips.hooks.harnesses.base import AFTER_TOOL
from chips.hooks.harnesses.opencode.dialect import OpenCode
from chips.hooks.harnesses.setup import Activity, Gap, Hook, Setup

_LAST_CALLS = """
    select session.id, session.directory, max(part.time_created) / 1000.0
    from session join part on part.session_id = session.id
    where session.parent_id is null and session.time_updated > ?
        and json_extract(part.data, '$.type') = 'tool'
    group by session.id
"""


class OpenCodeSetup(Setup):
    harness = OpenCode()
    managed_note = "`opencode --pure` still skips them, which `chips doctor` notices afterwards."

    def own_files(self, hooks: list[Hook], connection: Record, managed: bool) -> dict[Path, str]:
        words = {hook.event: hook.words for hook in hooks}
        words |= {h.event: ["/bin/sh", "-c", h.line] for h in hooks if h.moment == AFTER_TOOL}
        commands = json.dumps(words, indent=2)
        source = Path(__file__).with_name("plugin.js").read_text()
        plugin = source.replace("const COMMANDS = {};", f"const COMMANDS = {commands};")
        if not managed:
            folder = setup.folder_from("XDG_CONFIG_HOME", "~/.config") / "opencode"
            return {folder / "plugins/chips.js": plugin}
        folder = setup.system_folder("opencode", "opencode")
        # It reads opencode.json too, which is left to the machine's administrator.
        listing = setup.as_json({"plugin": [(folder / "chips.js").as_uri()]})
        return {
            folder / "chips.js": plugin,
            folder / "opencode.jsonc": f"// Written by `chips connect opencode`.\n{listing}",
        }

    def gaps(self, managed: bool) -> Iterator[Gap]:
        if setup.is_on(os.environ.get("OPENCODE_PURE")):
            yield Gap("OPENCODE_PURE turns all plugins off, as --pure does.", "Unset it.")

    def activity(self, since: float) -> Iterator[Activity]:
        import sqlite3

        path = setup.folder_from("XDG_DATA_HOME", "~/.local/share") / "opencode/opencode.db"
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database,
        ):
            yield from map(Activity._make, database.execute(_LAST_CALLS, [since * 1000]))


SETUP = OpenCodeSetup()
