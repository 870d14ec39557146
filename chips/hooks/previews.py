"""The diff that a card shows for a file edit. The card has the whole input too."""

import os

from chips.client.values import Record, text_in
from chips.hooks.files import PATCH_HEADINGS

_LARGEST_TEXT = 1 << 20
_MOST_LINES_TO_ALIGN = 400  # Aligning can take cubic time.
_CONTEXT = 3


def diff_of(tool_input: Record, paths: list[str]) -> Record | None:
    title = paths[0] if len(paths) == 1 else f"{len(paths)} files"
    content = tool_input.get("content", tool_input.get("new_source"))
    if patch := text_in(tool_input, "command"):
        lines = _from_patch(patch)
    elif isinstance(content, str) and paths:
        before = "" if "new_source" in tool_input else text_of(paths[0])
        lines = _hunks(before or "", content)
        if before is None:
            title += " (replaces a file that is not shown)"
    else:
        edits = tool_input.get("edits")
        edits = edits if isinstance(edits, list) else [tool_input]
        lines = [
            line
            for edit in edits
            for line in _hunks(text_in(edit, "old_string"), text_in(edit, "new_string"), False)
        ]
        if any(edit.get("replace_all") or edit.get("allow_multiple") for edit in edits):
            title += " (at every occurrence)"
    body = "\n".join(lines)
    if not body or len(body) > _LARGEST_TEXT:
        return None
    return {"format": "diff", "title": title[-200:], "body": body}


def text_of(path: str) -> str | None:
    """A file's text: empty if there is no file, and None if it should not or cannot be shown."""
    if not os.path.lexists(path):
        return ""
    try:
        if _is_private(path) or not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_TEXT:
            return None
        with open(path, encoding="utf-8", newline="") as file:
            return file.read()
    except (OSError, ValueError):
        return None


def _is_private(path: str) -> bool:
    """Chips masks the secrets that it knows, but a hidden or private file is not even sent."""
    names = (os.path.basename(each) for each in (path, os.path.realpath(path)))
    return not os.stat(path).st_mode & 0o044 or any(name.startswith(".") for name in names)


def _from_patch(patch: str) -> list[str]:
    """The patches of `apply_patch` are diffs already, but for their headings."""
    return [
        f"@@ {line.removeprefix('*** ')} @@" if line.startswith(PATCH_HEADINGS) else line
        for line in patch.split("\n")
        if line not in ("*** Begin Patch", "*** End Patch")
    ]


def _hunks(before: str, after: str, numbered: bool = True) -> list[str]:
    old, new = _lines(before), _lines(after)
    start = max(_common_start(old, new) - _CONTEXT, 0)
    end = max(_common_start(old[start:][::-1], new[start:][::-1]) - _CONTEXT, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    groups = [[("replace", 0, len(old), 0, len(new))]]
    if old and len(old) + len(new) <= _MOST_LINES_TO_ALIGN:
        from difflib import SequenceMatcher

        matcher = SequenceMatcher(None, old, new)
        groups = [list(group) for group in matcher.get_grouped_opcodes(_CONTEXT)]
    lines = []
    for group in groups if before != after else ():
        (_, old_from, _, new_from, _), (_, _, old_to, _, new_to) = group[0], group[-1]
        places = f"-{_span(start, old_from, old_to)} +{_span(start, new_from, new_to)} @@"
        lines.append(f"@@ {places}" if numbered else "@@")
        for change, old_from, old_to, new_from, new_to in group:
            lines += [("-", " ")[change == "equal"] + line for line in old[old_from:old_to]]
            lines += ["+" + line for line in new[new_from:new_to] if change != "equal"]
    return lines


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _span(skipped: int, first: int, last: int) -> str:
    return f"{skipped + first + (last > first)},{last - first}"


def _common_start(old: list[str], new: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))
