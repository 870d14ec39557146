"""A harness's JSON settings. Only `hooks` is ever rewritten: the rest keeps its bytes."""

import json
import re
from pathlib import Path
from typing import Any, Self

from attrs import frozen

from chips.client.errors import Failure
from chips.local.files import private_file

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_REMARK = re.compile(r"[ \t]*//[^\r\n]*")
_GAP = re.compile(r"[\s,:]*")
_EMPTY = "{}\n"


@frozen
class _Member:
    name: str
    start: int
    value_start: int
    end: int


@frozen
class SettingsFile:
    path: Path
    text: str
    bare: str  # The text with its comments blanked, so that positions hold in both.
    values: dict[str, Any]

    @classmethod
    def read(cls, path: Path, comments_allowed: bool) -> Self:
        try:
            text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
            text = text if text.strip() else _EMPTY
            bare = _STRING_OR_COMMENT.sub(_blank, text) if comments_allowed else text
            values = json.loads(bare)
            _check_shape(values)
        except (ValueError, RecursionError) as error:
            message = (
                f"{path} cannot be read ({error}), so it was left alone. Fix it and try again."
            )
            raise Failure(message) from None
        settings = cls(path, text, bare, values)
        if [member.name for member in settings._members()].count("hooks") > 1:
            raise Failure(f"{path} has “hooks” twice, so it was left alone. Merge the two.")
        return settings

    @property
    def hooks(self) -> dict[str, Any]:
        return dict(self.values.get("hooks", {}))

    def with_hooks(self, hooks: dict[str, Any]) -> str:
        """The file's text with these hooks in place of its own."""
        if hooks == self.hooks:
            return self.text
        text, members = self.text, self._members()
        newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', self.bare, re.MULTILINE)
        indent = indented[1] if indented else "  "
        value = json.dumps(hooks, indent=indent, ensure_ascii=False).replace("\n", newline + indent)
        inside = self.bare.index("{") + 1
        own = next((member for member in members if member.name == "hooks"), None)
        if not own:
            if remark := _REMARK.match(text, inside):
                inside = remark.end()
            ending = "," if members else newline
            return f'{text[:inside]}{newline}{indent}"hooks": {value}{ending}{text[inside:]}'
        if text[own.start : own.end] != self.bare[own.start : own.end]:
            raise Failure(
                f"{self.path} has comments inside “hooks” that would be lost, so it was left alone."
                " Move them out and try again."
            )
        if hooks:
            return text[: own.value_start] + value + text[own.end :]
        before, after = text[: own.start].rstrip(" \t"), text[own.end :]
        # The line break goes too, unless it is all that ends a comment.
        if "//" not in before.rstrip().rpartition("\n")[2] or after.lstrip(",").startswith(newline):
            before = before.removesuffix(newline)
        if own is not members[-1]:
            return before + _without_comma(after, self.bare[own.end :].index(","))
        if own is members[0]:
            return before + after.removeprefix(newline)
        return _without_comma(before, self.bare[: own.start].rindex(",")) + after

    def write(self, text: str) -> None:
        if text == self.text:
            return
        target = self.path.resolve()  # People link this file into their dotfiles.
        mode = target.stat().st_mode if target.exists() else 0o600
        target.parent.mkdir(parents=True, exist_ok=True)
        with private_file(target) as file:
            file.write(text.encode(errors="backslashreplace"))
        target.chmod(mode)

    def _members(self) -> list[_Member]:
        members, decoder = [], json.JSONDecoder()
        start = self._past_gap(self.bare.index("{") + 1)
        while self.bare[start] != "}":
            name, name_end = decoder.raw_decode(self.bare, start)
            value_start = self._past_gap(name_end)
            end = decoder.raw_decode(self.bare, value_start)[1]
            members.append(_Member(name, start, value_start, end))
            start = self._past_gap(end)
        return members

    def _past_gap(self, position: int) -> int:
        gap = _GAP.match(self.bare, position)
        return gap.end() if gap else position


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\r\n]", " ", found[1]) if found[1] else found[0]


def _without_comma(text: str, position: int) -> str:
    return text[:position] + text[position + 1 :]


def _check_shape(values: Any) -> None:
    if not isinstance(values, dict):
        raise ValueError("it is not a JSON object")
    if not isinstance(values.get("hooks", {}), dict):
        raise ValueError("“hooks” is not an object")
