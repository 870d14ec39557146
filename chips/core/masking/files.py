"""The values in a file of secrets, which are masked whatever they are called."""

import re
from collections.abc import Iterator

from chips.core.masking.spans import Span, could_be_secret, matches, pieces
from chips.core.policy.secrets import is_secret_file

HINTS = (">", "tee ", " file: ", "+++ ")

_LINE = re.compile(
    r"""^[-+ \t\ufeff]*+ (?: \#[ ]?(?=\w+=) )? (?:
        (?:export[ ]+)? ["']? (?P<name>[\w./@:-]+?) ["']? [ \t]*+ (?:=(?![=\s]*$)|:[ \t]|(?<=["']):)
            [ \t]*+ (?P<value>[^\r\n]*+)
      | (?P<alone>[^\s\#\[@]\S*+) [ \t\r]*$ )""",
    re.VERBOSE | re.MULTILINE,
)
_IN_QUOTES = re.compile(r"""'([^']*+)'|"((?:[^"\\]|\\.)*+)\"""")
_JSON_VALUE = re.compile(r'''"\s{0,40}:\s{0,40}"((?:[^"\\\n]|\\.)*+)"''')
_NETRC_PASSWORD = re.compile(r"password[ \t]+(\S+)")
_ADDRESS = re.compile(r"[a-z+]{2,20}://[^/?\s]*+[/?]")
_LONG_AND_RANDOM = re.compile(r"(?=[\w-]{0,60}\d)[\w-]{16,}")
_ENDS_A_BARE_VALUE = re.compile(r"\s[#;&|<>]|[;&|]\s")

_WRITTEN_TO = re.compile(r"""(?:>|\btee(?: -a)? )[ \t]{0,9}["']?([^\s"'`;&|<>()]{1,500})""")
_HEREDOC = re.compile(r"""<<-?[ \t]*["'\\]?(\w{1,50})""")
_PRINTS = re.compile(r"\b(?:echo|printf)(?: -[neE]+)* ")
_ARGUMENT = re.compile(r"""[ \t]*(?:'([^']*+)'|"((?:[^"\\]|\\.)*+)"|([^\s"'`;&|<>()]+))""")
_ESCAPED_LINE = re.compile(r"(?:[^\\]|\\[^n])+|\\n")
_HEADING = re.compile(r"^(?:(?:\*\*\*|@@) \w+ File: |\+\+\+ )(.{1,500}?)(?: @@)?\r?$", re.MULTILINE)


def in_secret_file(text: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    content = text[start:end]
    for span in _values(content):
        yield Span(start + span.start, start + span.end, span.kind)


def _values(text: str) -> Iterator[Span]:
    for line in _LINE.finditer(text):
        if line["alone"]:
            if line["alone"][-1] not in ":{" and not line["alone"].startswith('{"'):
                yield from _value(text, *line.span("alone"), shortest=6)
        elif quoted := _IN_QUOTES.match(text, *line.span("value")):
            yield from _value(text, *quoted.span(quoted.lastindex or 0))
        elif not (line["value"].isdigit() and "port" in line["name"].lower()):
            start, end = line.span("value")
            rest = _ENDS_A_BARE_VALUE.search(text, start, end)
            yield from _value(text, start, rest.start() if rest else end)
    for pattern in (_JSON_VALUE, _NETRC_PASSWORD):
        for match in pattern.finditer(text):
            yield from _value(text, *match.span(1))


def _value(text: str, start: int, end: int, shortest: int = 4) -> Iterator[Span]:
    value = text[start:end].rstrip(", ")
    if address := _ADDRESS.match(value):  # Where it leads stays in sight.
        for part in _LONG_AND_RANDOM.finditer(text, start + address.end(), end):
            yield Span(*part.span(), "secret")
    elif len(value) >= shortest and could_be_secret(value):
        yield from pieces(text, start, start + len(value), "secret")


def by_destination(text: str, lower: str) -> Iterator[Span]:
    """What a command or a patch writes to a file of secrets."""
    if " file: " in lower or "+++ " in lower:
        start = None
        for heading in _HEADING.finditer(text):
            if start is not None:
                yield from in_secret_file(text, start, heading.start())
            start = heading.end() if is_secret_file(heading[1]) else None
        if start is not None:
            yield from in_secret_file(text, start)
    if "<<" in text or "echo" in text or "printf" in text:
        yield from _written_by_commands(text)


def _written_by_commands(text: str) -> Iterator[Span]:
    done = 0
    for written in matches(_WRITTEN_TO, text):
        at = written.start()
        if at < done or not is_secret_file(written[1]):
            continue
        line_start = text.rfind("\n", done, at) + 1 or done
        line_end = text.find("\n", at, at + 1000)
        heredoc = _HEREDOC.search(text, line_start, line_end) if line_end > 0 else None
        if heredoc:
            closing = re.compile(rf"^\t*{heredoc[1]}\r?$", re.MULTILINE).search(text, line_end)
            done = closing.start() if closing else len(text)
            yield from in_secret_file(text, line_end, done)
            continue
        if printing := list(_PRINTS.finditer(text, done, at)):
            yield from _printed(text, printing[-1].end(), at)
        done = at


def _printed(text: str, start: int, end: int) -> Iterator[Span]:
    """The arguments of an `echo`, if nothing but they come before the file's name."""
    arguments = []
    while argument := _ARGUMENT.match(text, start, end):
        arguments.append(argument.span(argument.lastindex or 0))
        start = argument.end()
    if text[start:end].strip(" \t>|") in ("", "sudo"):
        for argument_start, argument_end in arguments:
            for line in _ESCAPED_LINE.finditer(text, argument_start, argument_end):
                yield from in_secret_file(text, *line.span())
