"""sed, awk and find: each takes a little language, of which a part only reads."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from chips.core.policy.places import ALL_BELOW
from chips.core.policy.shell.findings import DELETES, Findings
from chips.core.policy.shell.options import Options
from chips.core.policy.shell.reads import names_under
from chips.core.policy.shell.wrappers import filled
from chips.core.policy.words import (
    NUMBER,
    ONE,
    SPLIT,
    STAR,
    UNKNOWN,
    is_literal,
    may_be,
    may_hide_option,
    set_of,
)

_SED_OPTIONS = Options(
    "-nErsuz -i~ -ef= --quiet --silent --regexp-extended --expression= --file= --in-place"
)


def _sed_pattern(delimiter: str) -> str:
    # Seds disagree on a delimiter inside brackets, so none is admitted there.
    brackets = rf"\[\^?+\]?+(?:\[:\w+:\]|\[(?![:.=])|(?!{delimiter})[^\[\]\n])*+\]"
    return rf"(?:\\.|{brackets}|(?!{delimiter})[^\\\[\n])*+{delimiter}"


_SED_ADDRESS = rf"(?:[0-9]++(?:~[0-9]++)?|\$|\+[0-9]++|/{_sed_pattern('/')}I?)"
_SED_COMMAND = re.compile(
    rf"[\s;]*+(?:{_SED_ADDRESS}(?: *, *{_SED_ADDRESS})?)? *+!? *+(?:[{{}}]|\Z"
    r"|(?:[pdqQ=nNlgGhHxPD]|[:btT] ?\w*+"
    rf"|[sy](?P<d>[/|#,@:!~%+=_]){_sed_pattern('(?P=d)')}"
    r"(?:\\[\s\S]|(?!(?P=d))[^\\\n])*+(?P=d)[gpiImM0-9]*+) *+(?=[;}\n]|\Z)"
    r"|(?P<other>[aic](?:\\[\s\S]|[^\\\n])*+|[rw] [^\n]*+))"
)
_AWK_OPTIONS = Options("-Fv=")
_AWK_DOES_MORE = re.compile(r"system|getline|ENVIRON|ARG[VC]|SYMTAB|extension|@|\\\n")
_AWK_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_FIND_FLAGS = set_of(
    """( ) ! , -not -a -and -o -or -print -print0 -prune -quit -empty -depth -xdev -mount -true
    -false -readable -writable -executable -daystart -ls -nouser -nogroup"""
)
_FIND_NAME_TESTS = set_of("-name -iname -path -ipath -wholename")
_FIND_TESTS = _FIND_NAME_TESTS | set_of(
    """-type -xtype -maxdepth -mindepth -size -mtime -mmin -atime -amin -ctime -cmin -newer
    -newermt -perm -user -group -regex -iregex -regextype -lname -links -inum -samefile
    -printf"""
)
_FIND_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_FIND_WRITES = ("-fprint", "-fprint0", "-fprintf", "-fls")
_FIND_ACTS = (*_FIND_RUNS, *_FIND_WRITES, "-delete")
_AS_NUMBER = str.maketrans({NUMBER: "1", UNKNOWN: "1", SPLIT: ""})
_AS_GLOB = str.maketrans("*?", STAR + ONE)


def examine_sed(words: Sequence[str], findings: Findings) -> None:
    found = _SED_OPTIONS.split(words)
    scripts = found.values("-e", "--expression")
    files = [word for word in found.operands if word]  # BSD's -i takes an empty word
    if not scripts and not found.has("-f", "--file"):
        scripts, files = files[:1], files[1:]
    script = "\n".join(scripts).replace(NUMBER, "1")
    likely = [guess for word in scripts for guess in findings.guesses.get(word, [word])]
    commands = [command for text in (script, *likely) for command in _sed_commands(text)]
    if None in commands or any(text.strip(UNKNOWN + SPLIT) == "" != text for text in likely):
        findings.doubt("its sed script could run a command")
    only_prints = is_literal(script) and not any(commands)
    edits = found.has("-i", "--in-place", "-f", "--file")
    findings.is_read = found.all_known and only_prints and not edits
    findings.stem = 2 if only_prints and found.all_known else None
    # A file's name could pass for an option, which keeps this from being a read and no more.
    spelled = _SED_OPTIONS.split([word for word in words if is_literal(word) or word[0] == "-"])
    findings.is_routine = spelled.all_known and not found.has("-f", "--file")
    findings.only_writes = findings.is_routine
    in_place = found.has("-i", "--in-place") or not spelled.all_known
    (findings.written if in_place else findings.shown).extend(files)
    findings.handled += found.values("-f", "--file")
    findings.handled += [command[2:] for command in commands if command and command[0] == "r"]
    findings.written += [command[2:] for command in commands if command and command[0] == "w"]


def _sed_commands(script: str) -> Iterator[str | None]:
    """An empty text for a command that only prints, and None where the script is not understood."""
    at, script = 0, script.translate(_AS_NUMBER)
    while at < len(script):
        command = _SED_COMMAND.match(script, at)
        if not command:
            yield None
            return
        yield command["other"] or ""
        at = command.end()


def examine_awk(words: Sequence[str], findings: Findings) -> None:
    found = _AWK_OPTIONS.split(words, options_first=True)
    program, *files = found.operands or [""]
    # A quote inside a pattern or a comment would make code look like a string.
    head, printing, tail = program.partition("print")
    if not re.search("[/#]", tail) and not re.search('["#]', head):
        tail = _AWK_STRING.sub("", tail)
    redirects = printing and re.search(r">|(?<!\|)\|(?!\|)", tail)
    findings.is_read = (
        found.all_known
        and is_literal(program[:1] + program[1:].replace(NUMBER, "1"))
        and not (redirects or _AWK_DOES_MORE.search(program))
        and not may_hide_option(program)
        and not any(file.startswith(("-", "/inet")) for file in files if file != "-")
    )
    if findings.is_read:
        findings.shown += files
        return
    findings.handled += words
    findings.code += words
    if "system" in program or "|" in program:
        findings.suspects += re.findall(r"[\w./-]+", program)
    if "ENVIRON" in program:
        findings.risk("credential", "may show the environment, which holds secrets")


def examine_find(words: Sequence[str], findings: Findings) -> None:
    words = words[1:] if words[:1] in (["-L"], ["-H"], ["-P"], ["-E"]) else words
    roots = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words))
    rest = iter(words[len(roots) :])
    roots = roots or ["."]
    findings.listed += roots
    findings.searched += roots
    unknown = [word for word in words if not is_literal(word)]
    findings.is_read = not any(SPLIT in word for word in unknown) and not any(
        root.startswith(UNKNOWN) for root in roots
    )
    if any(
        _may_act(word, guess) for word in unknown for guess in findings.guesses.get(word, [word])
    ):
        findings.doubt("one of find's arguments could turn into an action")
    each, prints_names = names_under(roots), True
    previous = ""
    has_choices = not {"-o", "-or", "!", "-not", ","}.isdisjoint(words)
    for word in rest:
        if word in _FIND_RUNS:
            command = _find_command(rest)
            findings.commands.append(filled(command, "{}", each))
            if word.endswith("dir"):
                findings.is_read = False
        elif word in _FIND_TESTS:
            value = next(rest, "")
            if value in _FIND_ACTS:
                findings.doubt("one of find's arguments could turn into an action")
            if word in _FIND_NAME_TESTS and previous not in ("!", "-not"):
                findings.listed.append(value.translate(_AS_GLOB).lstrip(STAR + "/") or ".")
            if word == "-name" and not has_choices and is_literal(value):
                each = f"{each}/{value.translate(_AS_GLOB)}"
        elif word in _FIND_WRITES:
            findings.is_read, findings.is_routine = False, True
            findings.written.append(next(rest, ""))
        elif word not in _FIND_FLAGS:
            findings.is_read, findings.is_routine = False, True
            findings.handled.append(word)
        if word in (*_FIND_RUNS, "-printf", "-ls"):
            prints_names = False
        if word == "-delete":
            findings.risk("destructive", DELETES)
            findings.deleted.append(each + ALL_BELOW)
        previous = word
    is_filtered_first = "-print" not in words[:-1] and "-print0" not in words[:-1]
    findings.prints = (
        (each if is_filtered_first else names_under(roots)) if prints_names else UNKNOWN
    )


def _may_act(word: str, guess: str) -> bool:
    # One unknown word cannot both start a command and end it.
    if guess.startswith(UNKNOWN) and SPLIT not in word:
        return False
    return any(may_be(guess, action) for action in (*_FIND_ACTS, ";"))


def _find_command(rest: Iterator[str]) -> list[str]:
    command: list[str] = []
    for word in rest:
        if word == ";" or (word == "+" and command[-1:] == ["{}"]):
            break
        command.append(word)
    return command
