"""Which files a call touches, and what only this machine can tell policy about them."""

import os

from chips.client.values import Record

_PATH_FIELDS = ("file_path", "notebook_path", "absolute_path", "filePath", "path", "dir_path")
_PATTERN_FIELDS = ("glob", "include", "include_pattern", "paths")
PATCH_HEADINGS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_MOST_WORDS = 200
_LONGEST_PATH = 4096
_NOT_IN_A_WORD = str.maketrans(dict.fromkeys(";|&<>()=", " ") | dict.fromkeys("'\"\0", ""))


def paths_in(tool_input: Record, cwd: str) -> list[str]:
    """Every path and path pattern that the input names, made absolute."""
    named: list[object] = []
    for field in (*_PATH_FIELDS, *_PATTERN_FIELDS):
        value = tool_input.get(field)
        named += value if isinstance(value, list) else [value]
    if isinstance(patch := tool_input.get("command"), str):
        lines = (line.strip() for line in patch.split("\n"))
        named += [line.partition(": ")[2] for line in lines if line.startswith(PATCH_HEADINGS)]
    given = (name.strip().replace("\0", "") for name in named if name and isinstance(name, str))
    return [os.path.join(cwd, os.path.expanduser(name)) for name in given]


def words_of(command: str) -> list[str]:
    """Roughly, since a word too many or too few only changes what policy knows of links."""
    words = command.translate(_NOT_IN_A_WORD).split(None, _MOST_WORDS)[:_MOST_WORDS]
    return [word for word in dict.fromkeys(words) if len(word) < _LONGEST_PATH // 2]


def facts_about(paths: list[str], words: list[str], cwd: str, notes: list[str]) -> Record:
    """`paths` are absolute, and `words` are a command's."""
    found = {word: os.path.join(cwd, os.path.expanduser(word)) for word in words}
    # A file that is not there yet can still be written through a linked folder.
    named = [path for word, path in found.items() if "/" in word or os.path.lexists(path)]
    links = [
        {"path": plain, "target": target}
        for path in dict.fromkeys([cwd, *paths[:_MOST_WORDS], *named])
        if (target := os.path.realpath(path)) != (plain := os.path.normpath(path))
        and max(len(plain), len(target)) <= _LONGEST_PATH
    ]
    facts = {
        "home": os.path.expanduser("~"),
        "temp": os.environ.get("TMPDIR", "").strip(),
        "notes": notes,
        "links": links,
    }
    known: Record = {name: value for name, value in facts.items() if value}
    if "checkout" in words:  # Only there does it matter whether a word is a file or a branch.
        known["files"] = [word for word, path in found.items() if os.path.lexists(path)]
    return known
