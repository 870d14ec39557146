"""Whether a command fits a form that only reads, what it then reads, and what it prints."""

import re
from collections.abc import Sequence
from itertools import product

from chips.core.policy.shell.findings import GO_MODULES, Findings
from chips.core.policy.shell.options import Arguments, Options, options_of
from chips.core.policy.shell.starts import entries_in
from chips.core.policy.tables.reads import BARE, FORMS, STARTS, Form
from chips.core.policy.words import (
    NUMBER,
    PLAIN_NAME,
    SPLIT,
    STAR,
    UNKNOWN,
    is_glob,
    is_literal,
    set_of,
)

_STARTS = {
    start: form
    for listing, form in STARTS.items()
    for entry in entries_in(listing)
    for start in product(*entry)
}
# Operands that are harmless, though the form admits none.
_HARMLESS_OPERAND = {"date": re.compile(r"\+.*", re.DOTALL), "ps": re.compile("[auxwf]+")}
# tar takes `host:file` for a remote archive, and xxd has no clusters of options.
_MISREADS = {"tar": re.compile("[:\x01-\x05]"), "xxd": re.compile("^-[a-z]{2}")}
_FILTER_READS_MORE = re.compile(
    r"(?<![\w.\"])(?:env|strenv|envsubst|load\w*|import|include|system)\b|\bENV\b"
)
_TEXT_VALUES = set_of(
    "-e --regexp --exclude --exclude-dir --ignore -I -E -x --grep -S -G --format --pretty"
)
_PASSES_LINES_ON = {
    "sort": Options("-rufnVz"),
    "uniq": Options(""),
    "head": Options("-# -n="),
    "tail": Options("-# -n="),
    "grep": Options("-viEFwxz -e="),
}


def examine_reader(name: str, words: Sequence[str], findings: Findings, fed: str) -> bool:
    """False when this is not a form of the program that is known to read."""
    length = next((n for n in (2, 1) if (name, *words[:n]) in _STARTS and words[n - 1 :]), 0)
    form = _STARTS[name, *words[:length]] if length else FORMS.get(name)
    if form is None:
        return False
    words = words[length:]
    found = arguments_in(form, words, _HARMLESS_OPERAND.get(name))
    if found is None or (name in _MISREADS and any(map(_MISREADS[name].search, words))):
        return False
    findings.stem = 1 + length if form.any_option or (length and form is not BARE) else None
    if name in ("jq", "yq"):
        note_filters(found.operands, findings)
    note_paths(form, found, findings)
    findings.prints = _prints(name, words, found, findings, fed)
    return True


def note_filters(filters: Sequence[str], findings: Findings) -> None:
    for text in filters:
        if _FILTER_READS_MORE.search(text) or any(
            each.startswith(UNKNOWN) or _FILTER_READS_MORE.search(each)
            for each in findings.spellings(text)
        ):
            findings.risk("credential", "may show the environment, which holds secrets")
        elif UNKNOWN in text:
            findings.may_do_more = True


def arguments_in(
    form: Form, words: Sequence[str], harmless: re.Pattern[str] | None = None
) -> Arguments | None:
    """None when the words do not fit the form."""
    # Some programs take even an option for an operand, once they have met one.
    options_first = form.most is not None and not harmless
    found = options_of(form.options).split(words, options_first=options_first)
    if harmless:
        found.operands = [word for word in found.operands if not harmless.fullmatch(word)]
    if form.most is not None and (
        len(found.operands) > form.most or not all(map(is_literal, found.operands))
    ):
        return None
    return found if form.any_option or found.all_known else None


def note_paths(form: Form, found: Arguments, findings: Findings) -> None:
    findings.is_read = True
    if form.operands == "text":
        return
    paths = found.operands
    # An unquoted glob or variable in the pattern's place may become a pattern and files too.
    certain = found.all_known and paths and SPLIT not in paths[0] and not is_glob(paths[0])
    has_pattern = form.pattern is not None and not found.has(*form.pattern)
    if has_pattern and certain:
        paths = paths[1:]
    (findings.shown if form.operands == "contents" else findings.listed).extend(paths)
    findings.listed += [
        value
        for name, value in found.options
        if value and name not in _TEXT_VALUES and not value.startswith("!")
    ]
    findings.shown += found.values("-f", "--file") if form.pattern else []
    if form.descends is True or (
        form.descends and (found.has(*form.descends) or _may_hide_recursion(found))
    ):
        alone = len(found.operands) <= has_pattern
        findings.searched += [*paths, "."] if alone else paths


def _may_hide_recursion(found: Arguments) -> bool:
    return any(
        name.startswith(("--rec", "--der", "--dir")) or not is_literal(name)
        for name, _ in found.options
    ) or any(word.startswith(UNKNOWN) for word in found.operands)


def _prints(name: str, words: Sequence[str], found: Arguments, findings: Findings, fed: str) -> str:
    """Following file names down a pipe is what lets `rg -l x | xargs head` be a read."""
    flags = {option for option, _ in found.options}
    if name == "pwd":
        return "."
    if name == "go" and list(words) == ["GOMODCACHE"]:
        return GO_MODULES
    if name == "whoami":
        return PLAIN_NAME
    if name == "nproc" or (name == "seq" and all(word.isdecimal() for word in words)):
        return NUMBER
    if (name == "wc" and not found.operands) or (name == "date" and list(words) == ["+%s"]):
        return NUMBER
    lists_names = (
        (name == "ls" and flags <= {"-1", "-t", "-r", "-d", "-S"})
        or (name in ("fd", "fdfind") and "-l" not in flags)
        or (name in ("grep", "rg") and flags & {"-l", "--files", "--files-with-matches"})
    )
    if lists_names and not flags & {"--label", "-r" if name == "rg" else "--replace"}:
        return names_under(findings.searched or findings.listed or findings.shown)
    if name in _PASSES_LINES_ON and not findings.shown and not findings.searched:
        return fed if _PASSES_LINES_ON[name].split(words).all_known else UNKNOWN
    return UNKNOWN


def names_under(paths: Sequence[str]) -> str:
    """A word for any file that a listing of `paths` names."""
    if len(paths) == 1:
        return f"{paths[0]}/{STAR}"
    nearby = not any(
        path.startswith(("/", "~")) or ".." in path or UNKNOWN in path for path in paths
    )
    return STAR if nearby else UNKNOWN
