"""Reads an action that is not a shell command: its kind, and the paths and queries in its input."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any
from urllib.parse import unquote

from chips.core.actions import Action
from chips.core.policy.addresses import hosts_in, looks_at_this_machine, request_to
from chips.core.policy.guard import guard_variable
from chips.core.policy.names import alarm_in, words_in
from chips.core.policy.places import ALL_BELOW, MAX_PATH, locate
from chips.core.policy.queries import only_reads, plainly_changes
from chips.core.policy.secrets import is_secret
from chips.core.policy.steps import FILE_READ, ROUTINE, UNFAMILIAR, Concern, Request, Step
from chips.core.policy.surroundings import Surroundings
from chips.core.policy.tables import kinds
from chips.core.policy.words import ONE, STAR, is_glob, set_of

_DIRECTORY_KEYS = ("cwd", "workdir", "directory", "dir_path")
MAX_PATHS = 5000

_READ_VERBS, _THIRD_PARTY = set_of(kinds.READ_VERBS), tuple(kinds.THIRD_PARTY.split())
_SEARCHES, _WRITES = set_of(kinds.SEARCHES), set_of(kinds.WRITES)
_FETCHES, _ROUTINE = set_of(kinds.FETCHES), set_of(kinds.ROUTINE)
_DATABASES, _SECRETS = set_of(kinds.DATABASES), set_of(kinds.SECRETS)
_PATH_KEY = re.compile(
    r"(?:path|file|filename|file_name|dir|directory|folder|glob)s?$"
    r"|^(?:|source|src|destination|dest|target|to|from|include|include_pattern|cwd)$"
)
_QUERY_KEY = re.compile(r"(?:|sql|q|query|queries|statements?|text|command)")
# What is written into a file, or said, may mention any path without touching it.
_PROSE_KEY = re.compile(
    r"(?:content|contents|text|body|description|diff|patch|(?:old|new)_?(?:str|source)\w*)$"
)
_PATCHED_FILE = re.compile(r"\n[ \t]*(?:\*\*\* (?:\w+ File|Move to): |(?:\+\+\+|---) )([^\n\t]+)")
_HOME_VARIABLE = re.compile(r"^\$(?:HOME\b|\{HOME\})")
_AS_WORD = str.maketrans({"*": STAR, "?": ONE, "\\": "/"})


def is_third_party(kind: str) -> bool:
    return kind.lower().startswith(_THIRD_PARTY)


def own_name(kind: str) -> str:
    """A third party's tool without its server, which may be called anything."""
    return kind.replace("__", ".").removesuffix(".call").rpartition(".")[2]


def read_tool(action: Action, around: Surroundings, directories: frozenset[str]) -> Step:
    kind = action.kind.lower()
    foreign = is_third_party(kind)
    is_read = kind.rpartition(".")[2] in _READ_VERBS and not foreign
    writes_files = kind in _WRITES
    places = _Places(around, directories, action, is_read, writes_files)
    concerns = [*places.concerns, *_query_concerns(action, is_read)]
    if foreign and kind not in _ROUTINE and (alarm := alarm_in(own_name(action.kind))):
        concerns.append(Concern(*alarm, at=0))
    if is_read and not _SECRETS.isdisjoint(words_in(action.kind)):
        concerns.append(Concern("credential", "reads secrets", at=0))
    requests = _requests(action.input) if kind in _FETCHES else ()
    is_routine = (
        kind in _ROUTINE
        or (writes_files and bool(places.found or not action.input))
        or (bool(requests) and all(map(looks_at_this_machine, requests)))
    )
    return Step(
        text=action.kind,
        is_read=is_read,
        is_routine=is_routine,
        does=ROUTINE if is_routine else "fetches from the web" if requests else UNFAMILIAR,
        concerns=tuple(dict.fromkeys(concerns)),
        guard=places.caught,
        reads=() if writes_files else tuple(places.found),
        writes=tuple(places.found) if writes_files else (),
        only_writes=writes_files,
        hosts=tuple(dict.fromkeys([*places.hosts, *(each.host for each in requests)])),
        requests=requests,
        goes_anywhere=kind in _FETCHES and not requests,
    )


class _Places:
    """The places and hosts that a tool's input names, and what is wrong with touching them."""

    def __init__(
        self,
        around: Surroundings,
        directories: frozenset[str],
        action: Action,
        is_read: bool,
        writes: bool,
    ) -> None:
        self.around, self.is_read, self.writes = around, is_read, writes
        self.found: dict[str, None] = {}
        self.hosts: list[str] = []
        self.concerns: list[Concern] = []
        self.caught: str | None = None
        kind = action.kind.lower()
        fields = action.input if isinstance(action.input, dict) else {}
        self.searches = kind in _SEARCHES or (kind == FILE_READ and "pattern" in fields)
        # A search that names no folder covers the one that it runs in.
        names_folder = fields.get("path") or fields.get("dir_path")
        implied = [("path", ".")] if self.searches and not names_folder else []
        paths_left = MAX_PATHS
        for key, text in chain(implied, strings_in(action.input)):
            if not _PROSE_KEY.search(key) and not is_patch(kind, text):
                self.caught = self.caught or around.guard.text(text)
                self.hosts += hosts_in(text)
            for path in _paths_in(key, text, kind):
                paths_left -= 1 + len(path) // 100
                if len(path) > MAX_PATH or paths_left < 0:
                    why = "it names more paths, or a longer one, than Chips checks"
                    self.concerns.append(Concern(None, why))
                    break
                self.add(key, path, directories)

    def add(self, key: str, path: str, directories: frozenset[str]) -> None:
        path = _HOME_VARIABLE.sub("~", path.strip()).translate(_AS_WORD)
        if path.startswith("$"):
            self.caught = self.caught or guard_variable(path.strip("${").partition("/")[0])
        for directory in directories:
            for place in self.around.aliases(locate(path, directory)):
                self.check(key, place)

    def check(self, key: str, place: str) -> None:
        around, opens = self.around, self.searches or not self.is_read
        self.caught = self.caught or around.guard.place(place, with_contents=opens)
        if key in _DIRECTORY_KEYS and not self.is_read:
            return
        sweeps = (self.searches or is_glob(place)) and key != "pattern"
        whole = place + ALL_BELOW if sweeps and not is_glob(place) else place
        if key != "pattern":
            self.found[whole] = None
        if is_secret(place):
            why = "touches a file that holds secrets"
            self.concerns.append(Concern("credential", why, place=place))
        elif sweeps and not self.writes and not around.may_search(place):
            why = "searches outside the project, where secrets are kept"
            self.concerns.append(Concern("credential", why, place=whole))
        if self.writes and (what := around.why_not_write(place)):
            self.concerns.append(Concern("destructive", f"changes {what}", place=place))


def _query_concerns(action: Action, is_read: bool) -> Iterator[Concern]:
    words = words_in(action.kind)
    is_database = not _DATABASES.isdisjoint(words)
    if not (is_database or words[-1:] == ["query"]):
        return
    is_sql = is_database and not {"query", "sql", "execute"}.isdisjoint(words)
    for key, text in strings_in(action.input):
        takes_sql = key == "sql" or (is_sql and _QUERY_KEY.fullmatch(key))
        if not only_reads(text) if takes_sql else plainly_changes(text):
            # A rule for a kind that is meant to change data still allows that.
            is_meant = not is_read and not is_third_party(action.kind)
            yield Concern("destructive", "may change or delete data", 0 if is_meant else None)
            return


def _requests(given: Any) -> tuple[Request, ...]:
    """Some harnesses give the URLs inside a prompt."""
    fields = given if isinstance(given, dict) else {}
    url, prompt = fields.get("url"), fields.get("prompt")
    urls = [url] if isinstance(url, str) else re.findall(r"\S*://\S*", str(prompt)[:8192])
    requests = [request_to(str(fields.get("method", "GET")), each) for each in urls]
    return () if None in requests else tuple(filter(None, requests))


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
