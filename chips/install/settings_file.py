"""A harness's JSON settings. Only a member that changes is rewritten: the rest keeps its bytes."""

import json
import re
from pathlib import Path
from typing import NamedTuple, Self

from chips.client.errors import Failure
from chips.client.values import Record
from chips.hooks.harnesses.setup import without_comments

_REMARK = re.compile(r"[ \t]*//[^\r\n]*")
_GAP = re.compile(r"[\s,:]*")
_EMPTY = "{}\n"


class _Member(NamedTuple):
    name: str
    start: int
    value_start: int
    end: int


class SettingsFile:
    def __init__(self, path: Path, text: str, comments_allowed: bool) -> None:
        self.path = path
        self.text = text if text.strip() else _EMPTY
        self._comments_allowed = comments_allowed
        self._bare = without_comments(self.text) if comments_allowed else self.text
        self._values = json.loads(self._bare)
        if not isinstance(self._values, dict):
            raise ValueError("it is not a JSON object")

    @classmethod
    def read(cls, path: Path, comments_allowed: bool) -> Self:
        try:
            text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
            return cls(path, text, comments_allowed)
        except (ValueError, RecursionError) as error:
            message = (
                f"{path} cannot be read ({error}), so it was left alone. Fix it and try again."
            )
            raise Failure(message) from None

    def get(self, name: str) -> Record:
        """A member that is an object, or is missing."""
        if [member.name for member in self._members()].count(name) > 1:
            raise Failure(f"{self.path} has “{name}” twice, so it was left alone. Merge the two.")
        if not isinstance(values := self._values.get(name, {}), dict):
            raise Failure(f"“{name}” in {self.path} is not an object, so it was left alone.")
        return dict(values)

    def having(self, name: str, values: Record) -> "SettingsFile":
        """With these values as that member, or without the member if there are none."""
        if values == self.get(name):
            return self
        return SettingsFile(self.path, self._text_with(name, values), self._comments_allowed)

    def _text_with(self, name: str, values: Record) -> str:
        text, members = self.text, self._members()
        newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', self._bare, re.MULTILINE)
        indent = indented[1] if indented else "  "
        value = json.dumps(values, indent=indent, ensure_ascii=False)
        value = value.replace("\n", newline + indent)
        inside = self._bare.index("{") + 1
        own = next((member for member in members if member.name == name), None)
        if not own:
            if remark := _REMARK.match(text, inside):
                inside = remark.end()
            ending = "," if members else newline
            return f'{text[:inside]}{newline}{indent}"{name}": {value}{ending}{text[inside:]}'
        if text[own.start : own.end] != self._bare[own.start : own.end]:
            raise Failure(
                f"{self.path} has comments inside “{name}” that would be lost, so it was left"
                " alone. Move them out and try again."
            )
        if values:
            return text[: own.value_start] + value + text[own.end :]
        before, after = text[: own.start].rstrip(" \t"), text[own.end :]
        # The line break goes too, unless it is all that ends a comment.
        if "//" not in before.rstrip().rpartition("\n")[2] or after.lstrip(",").startswith(newline):
            before = before.removesuffix(newline)
        if own is not members[-1]:
            return before + _without_comma(after, self._bare[own.end :].index(","))
        if own is members[0]:
            return before + after.removeprefix(newline)
        return _without_comma(before, self._bare[: own.start].rindex(",")) + after

    def _members(self) -> list[_Member]:
        members, decoder = [], json.JSONDecoder()
        start = self._past_gap(self._bare.index("{") + 1)
        while self._bare[start] != "}":
            name, name_end = decoder.raw_decode(self._bare, start)
            value_start = self._past_gap(name_end)
            end = decoder.raw_decode(self._bare, value_start)[1]
            members.append(_Member(name, start, value_start, end))
            start = self._past_gap(end)
        return members

    def _past_gap(self, position: int) -> int:
        gap = _GAP.match(self._bare, position)
        return gap.end() if gap else position


def _without_comma(text: str, position: int) -> str:
    return text[:position] + text[position + 1 :]
