"""Reads a policy file, and says on which line a mistake is."""

import re
import tomllib
from decimal import Decimal
from difflib import get_close_matches
from typing import Any, Literal, get_args, get_origin

import attrs

from chips.core.actions import Rule, When
from chips.core.names import plain, unknown_in
from chips.core.policy import fault_in
from chips.core.policy_file.lines import line_of
from chips.core.policy_file.shape import SHELL, Mistake, PolicyFile, rules_in
from chips.core.refusals import InvalidEvent, Refusal, TooLarge
from chips.core.schema import bare, parse, sendable
from chips.core.text import one_line
from chips.core.wire import read_body

MAX_CHARACTERS = 256 * 1024

_NUMBER = r"[0-9]{1,15}(?:\.[0-9]{1,2})?"
_SETTINGS = ("highest_level", "budget_usd")
_RULE_FIELDS = {
    name: hint for name, hint in (sendable(Rule) | sendable(When)).items() if name != "when"
}


def read_policy(text: str) -> PolicyFile:
    try:
        file = _structured(_document(text))
        _require_sense(file)
    except Mistake as mistake:
        raise with_its_line(text, mistake) from None
    return file


def _structured(document: dict[str, Any]) -> PolicyFile:
    _require_json_values(document, "")
    groups = document.get("groups", {})
    if not isinstance(groups, dict):
        raise Mistake("groups", 'Write [groups], and under it lines such as sre = ["NAME"].')
    for name in groups.keys() & _SETTINGS:
        if not isinstance(groups[name], list):
            raise Mistake(f"groups.{name}", _unknown(name, []))
    document["groups"] = [{"name": name, "members": who} for name, who in groups.items()]
    try:
        return parse(PolicyFile, _as_sent(PolicyFile, document, ""))[0]
    except InvalidEvent as refusal:
        path, message = (refusal.details["issues"][0][key] for key in ("path", "message"))
        raise Mistake(path, f"{_field_at(path)} {message}.") from None


def _field_at(path: str) -> str:
    field = re.sub(r"\[\d+\]", "", path).rpartition(".")[2]
    return f"A group's {field}" if path.startswith("groups[") else field


def _tidy(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _document(text: str) -> dict[str, Any]:
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(f"A policy file holds at most {MAX_CHARACTERS:,} characters.")
    text = _tidy(text)
    try:
        document = tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).rpartition(" (at ")
        lines = text.rstrip("\n").split("\n")
        line = min(int(found[0]) if (found := re.search(r"\d+", place)) else len(lines), len(lines))
        shown = one_line(lines[line - 1].strip(), 80)
        raise _on_line(line, f"This is not TOML. {cause}: {shown}") from None
    except (RecursionError, ValueError, ArithmeticError):
        raise TooLarge("The file holds a value that is nested too deep, or too large.") from None
    if not document:
        raise _on_line(1, "The file is empty. For no policy at all, write highest_level = 3.")
    return document


def _on_line(line: int, message: str, kind: type[Refusal] = InvalidEvent) -> Refusal:
    return kind(f"Line {line}: {message}", line=line)


def with_its_line(text: str, mistake: Mistake) -> Refusal:
    return _on_line(_line_at(text, mistake.path), mistake.message, mistake.kind)


def _line_at(text: str, path: str) -> int:
    text = _tidy(text)
    keys: list[Any] = [
        int(index) if index else name
        for index, name in re.findall(r"\[(\d+)\]|([^.\[]+)", path)
        if name != "when"
    ]
    if keys[:1] == ["groups"] and keys[1:] and isinstance(keys[1], int):
        keys[1:] = [list(tomllib.loads(text)["groups"])[keys[1]]]
    return line_of(text, keys)


def _require_json_values(value: Any, path: str) -> None:
    if path.count(".") + path.count("[") > 50:
        raise Mistake(path, "This is nested too deep.")
    if isinstance(value, dict):
        for name, item in value.items():
            _require_json_values(item, f"{path}.{name}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            _require_json_values(item, f"{path}[{index}]")
    elif not (value.is_finite() if isinstance(value, Decimal) else isinstance(value, str | int)):
        raise Mistake(path, f"{value} is no text, amount or flag. If it is text, put it in quotes.")


def _as_sent(hint: Any, value: Any, path: str) -> Any:
    """As the API takes it. In a file, one item needs no list, and a rule's `when` is not nested."""
    if get_origin(hint) is tuple:
        items = value if isinstance(value, list) else [value]
        inner = bare(get_args(hint)[0])
        return [_as_sent(inner, item, f"{path}[{index}]") for index, item in enumerate(items)]
    if isinstance(value, str) and get_origin(hint) is Literal:
        return next((each for each in get_args(hint) if str(each) == plain(value)), value)
    if isinstance(value, str) and hint in (int, Decimal) and re.fullmatch(_NUMBER, value):
        return Decimal(value)
    if not (attrs.has(hint) and isinstance(value, dict)):
        return value
    known = _RULE_FIELDS if hint is Rule else sendable(hint)
    fields = {}
    for name, item in value.items():
        field = name.removesuffix("_json")
        if known.get(field) is Any and field not in value:
            fields[field] = _from_json(item, f"{path}.{name}")
        elif name in known:
            fields[name] = _as_sent(known[name], item, f"{path}.{name}")
        else:
            raise Mistake(f"{path}.{name}", _unknown(name, list(known)))
    return _nested(fields) if hint is Rule else fields


def _unknown(name: str, known: list[str]) -> str:
    shown = one_line(name, 60)
    if name in _SETTINGS:
        return f"{shown} does not belong in this table. Move it above the first table."
    if close := get_close_matches(name.lower(), known, 1):
        return f"{shown} is not known here. Did you mean {close[0]}?"
    return f"{shown} is not known here. These are: {', '.join(known)}."


def _from_json(text: Any, path: str) -> Any:
    try:
        return read_body(str(text).encode(errors="surrogatepass"))
    except Refusal:
        raise Mistake(path, f"{_field_at(path)} must be JSON, in quotes.") from None


def _nested(fields: dict[str, Any]) -> dict[str, Any]:
    when = {name: fields.pop(name) for name in sendable(When) if name in fields}
    implied = {"match": SHELL} if when.keys() & {"starts_with", "command"} else {}
    return implied | fields | ({"when": when} if when else {})


def _require_sense(file: PolicyFile) -> None:
    groups = [group.name for group in file.groups]
    _require_each_once("groups", groups)
    _require_each_once("spaces", [space.title for space in file.spaces])
    _require_each_once("harnesses", [harness.name for harness in file.harnesses])
    for index, harness in enumerate(file.harnesses):
        _require_each_once(f"harnesses[{index}].spaces", [each.title for each in harness.spaces])
    for path, rule in rules_in(file):
        if fault := fault_in(rule):
            raise Mistake(path, f"This rule cannot work: {fault.rstrip('.')}.")
        for field in ("approvers", "escalate_to"):
            for name in getattr(rule, field) or ():
                if fault := unknown_in(name, groups):
                    hint = " It must be under [groups]." * name.startswith("group:")
                    raise Mistake(f"{path}.{field}", fault + hint)


def _require_each_once(path: str, names: list[str]) -> None:
    seen = set()
    for index, name in enumerate(names):
        if plain(name) in seen:
            raise Mistake(f"{path}[{index}]", f"“{one_line(name, 60)}” is here a second time.")
        seen.add(plain(name))
