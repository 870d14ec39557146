"""The commands in a skill's text, which Claude Code runs as it loads the skill, with no hook.

Where several files could be the skill, the commands of all of them count.
"""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from chips.client.values import Record, text_in

_COMMANDS = re.compile(r"```!\s*\n?(.*?)\n?```|(?<!\S)!`([^`]+)`", re.DOTALL)
_HEAD = re.compile(r"\s*---\s*\n(.*?)\n---", re.DOTALL)
_PLACEHOLDER = re.compile(r"\$ARGUMENTS\[(\d+)\]|\$(\d+)(?!\w)|\$\{(CLAUDE_\w+)\}|\$(\w+)")
# Claude Code's own, which have no files.
_BUILT_IN = {"batch", "claude-api", "code-review", "dataviz", "debug", "init", "loop", "review"}
_BUILT_IN |= {"fewer-permission-prompts", "keybindings-help", "plugin-authoring", "run", "schedule"}
_BUILT_IN |= {"security-review", "simplify", "update-config", "verify", "workflow-authoring"}
_MANAGED = (
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)


class Skills:
    """Those within a conversation's reach: the user's, the project's, managed ones and plugins'."""

    def __init__(self, payload: Record, config: str) -> None:
        self._config = Path(config)
        self._cwd = Path(text_in(payload, "cwd") or ".").absolute()
        self._project = Path(os.environ.get("CLAUDE_PROJECT_DIR") or self._cwd)
        self._session = text_in(payload, "session_id")

    def commands_of(self, name: str, arguments: str) -> list[str] | None:
        """None if the skill's text cannot be found."""
        name = name.strip().removeprefix("/")
        found = list(self._called(name, "skills/*/SKILL.md", "commands/**/*.md"))
        commands = []
        for root, path, text in found:
            variables = {
                "CLAUDE_SKILL_DIR": str(path.parent),
                "CLAUDE_PLUGIN_ROOT": str(root),
                "CLAUDE_PROJECT_DIR": str(self._project),
                "CLAUDE_SESSION_ID": self._session,
            }
            filled = _filled_in(text, arguments, variables)
            commands += [(block or inline).strip() for block, inline in _COMMANDS.findall(filled)]
        return list(filter(None, dict.fromkeys(commands))) if found or name in _BUILT_IN else None

    def commands_of_subagent(self, name: str) -> list[str]:
        """Of the skills that its definition loads as it starts."""
        lists = (_field(text, "skills") for *_, text in self._called(name, "agents/**/*.md"))
        skills = dict.fromkeys(re.findall(r"\w[\w:./-]*", " ".join(lists)))
        return [command for skill in skills for command in self.commands_of(skill, "") or ()]

    def _called(self, name: str, *patterns: str) -> Iterator[tuple[Path, Path, str]]:
        """Each file that may have the name, with the folder that it is under, and its text."""
        scope, _, bare = name.rpartition(":")
        folders = self._cwd / scope, self._cwd, *self._cwd.parents, self._project, Path(_MANAGED)
        roots = [self._config, *(folder / ".claude" for folder in folders)]
        plugin = scope.partition(":")[0]
        roots += [
            root
            for root in self._config.glob("plugins/cache/*/*/*")
            if plugin in ("", root.parent.name)
        ]
        for root in dict.fromkeys(roots if bare else ()):
            for path in (path for pattern in patterns for path in root.glob(pattern)):
                with suppress(OSError):
                    text = path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
                    own_name = path.parent.name if path.name == "SKILL.md" else path.stem
                    if {own_name, _field(text, "name").strip("'\"")} & {name, bare}:
                        yield root, path, text


def _field(text: str, name: str) -> str:
    head = _HEAD.match(text)
    found = head and re.search(rf"^{name}:(.*(?:\n[ \t-].*)*)", head[1], re.MULTILINE)
    return found[1].strip() if found else ""


def _filled_in(text: str, arguments: str, variables: dict[str, str]) -> str:
    try:
        words = shlex.split(arguments)
    except ValueError:
        words = arguments.split()
    names = re.findall(r"\w+", _field(text, "arguments"))
    named = dict.fromkeys(names, "") | dict(zip(names, words, strict=False))
    named["ARGUMENTS"] = arguments

    def value(found: re.Match[str]) -> str:
        if place := found[1] or found[2]:
            return words[int(place)] if int(place) < len(words) else found[0]
        return variables.get(found[3], found[0]) if found[3] else named.get(found[4], found[0])

    return _PLACEHOLDER.sub(value, text)
