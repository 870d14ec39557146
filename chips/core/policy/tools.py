"""Reads an action that is not a shell command: its kind, and the paths in its input."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any
from urllib.parse import unquote

from chips.core.actions import Action
from chips.core.policy.guard import Guard, guard_variable
from chips.core.policy.places import MAX_PATH, is_inside, locate
from chips.core.policy.secrets import is_secret
from chips.core.policy.steps import Concern, Step
from chips.core.policy.words import ONE, STAR, is_glob

_DIRECTORY_KEYS = ("cwd", "workdir", "directory", "dir_path")
MAX_PATHS = 5000

_READ_VERBS = frozenset({"read", "list", "get", "search", "view", "lookup", "query"})
_MCP = re.compile(r"mcp[._:]")
_SEARCHES_FILES = re.compile(r"(?:file|fs)\.search|grep|grep_search|search_file_content")
_PATH_KEY = re.compile(
    r"(?:path|file|filename|file_name|dir|directory|folder|glob)s?$"
    r"|^(?:|source|src|destination|dest|target|to|from|include|cwd)$"
)
# What is written into a file, or said, may mention any path without touching it.
_PROSE_KEY = re.compile(r"(?:content|contents|text|body|description|diff|patch|(?:old|new)_\w+)$")
_PATCHED_FILE = re.compile(r"\n[ \t]*(?:\*\*\* (?:\w+ File|Move to): |(?:\+\+\+|---) )([^\n\t]+)")
_HOME_VARIABLE = re.compile(r"^\$(?:HOME\b|\{HOME\})")
_AS_WORD = str.maketrans({"*": STAR, "?": ONE, "\\": "/"})


def read_tool(action: Action, guard: Guard, directories: frozenset[str], project: str) -> Step:
    kind = action.kind.lower()
    is_read = kind.rpartition(".")[2] in _READ_VERBS and not _MCP.match(kind)
    fields = action.input if isinstance(action.input, dict) else {}
    searches = bool(_SEARCHES_FILES.fullmatch(kind)) or (
        kind == "file.read" and "pattern" in fields
    )
    # A search that names no folder covers the one that it runs in.
    implied = (
        [("path", ".")] if searches and not (fields.get("path") or fields.get("dir_path")) else []
    )
    caught, concerns = None, set()
    paths_left = MAX_PATHS
    for key, text in chain(implied, strings_in(action.input)):
        paths = _paths_in(key, text, kind)
        if not _PROSE_KEY.search(key) and not is_patch(kind, text):
            caught = caught or guard.text(text)
        for path in paths:
            paths_left -= 1 + len(path) // 100
            if len(path) > MAX_PATH or paths_left < 0:
                concerns.add(
                    Concern(None, "it names more paths, or a longer one, than Chips checks")
                )
                break
            path = _HOME_VARIABLE.sub("~", path.strip()).translate(_AS_WORD)
            if path.startswith("$"):
                caught = caught or guard_variable(path.strip("${").partition("/")[0])
            for place in (locate(path, directory) for directory in directories):
                caught = caught or guard.place(place, with_contents=searches or not is_read)
                if is_secret(place):
                    concerns.add(Concern("credential", "touches a file that holds secrets"))
                elif (
                    (searches or is_glob(place))
                    and key != "pattern"
                    and not is_inside(place, project)
                ):
                    concerns.add(
                        Concern("credential", "searches outside the project, where secrets are")
                    )
    ordered = tuple(sorted(concerns, key=lambda concern: concern.why))
    return Step(text=action.kind, is_read=is_read, concerns=ordered, guard=caught)


def directories_in(given: Any) -> list[str]:
    """The working directories that a tool's own input names."""
    fields = given if isinstance(given, dict) else {}
    return [path for key in _DIRECTORY_KEYS if isinstance(path := fields.get(key), str)]


def strings_in(given: Any) -> Iterator[tuple[str, str]]:
    """Every string in a JSON value, with the key that it stands under."""
    waiting = [("", given)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, str):
            yield key, value
        elif isinstance(value, dict):
            waiting.extend((name[-40:].lower(), item) for name, item in value.items())
        elif isinstance(value, list | tuple):
            waiting.extend((key, item) for item in value)


def is_patch(kind: str, text: str) -> bool:
    return ("patch" in kind and "\n" in text) or text.startswith("*** Begin Patch")


def _paths_in(key: str, text: str, kind: str) -> Iterator[str]:
    if is_patch(kind, text):
        yield from (found[1] for found in _PATCHED_FILE.finditer("\n" + text))
    elif text[:5].lower() == "file:" and not _PROSE_KEY.search(key):
        yield unquote(text[5 : MAX_PATH + 6].removeprefix("//localhost"))
    elif "\n" not in text and (_PATH_KEY.search(key) or _looks_like_path(key, text)):
        yield text


def _looks_like_path(key: str, text: str) -> bool:
    return text.startswith(("/", "~/")) and len(text) <= MAX_PATH and not _PROSE_KEY.search(key)
