"""Programs that talk to a service or a database, and when they only look."""

import re
from collections.abc import Sequence

from chips.core.policy.queries import only_reads, plainly_changes
from chips.core.policy.shell.findings import Findings
from chips.core.policy.shell.options import Options, has_option, options_of
from chips.core.policy.shell.reads import note_filters
from chips.core.policy.shell.risks import excuse_leaving
from chips.core.policy.shell.starts import Starts
from chips.core.policy.shell.tasks import note_outputs
from chips.core.policy.tables import clients
from chips.core.policy.words import UNKNOWN, is_literal, may_hide_option, set_of

_READS = Starts(clients.READS)
_ONLY = {name: options for names, options in clients.ONLY.items() for name in names.split()}
_NO_OPERANDS = set_of(clients.NO_OPERANDS)
_ELSEWHERE = re.compile(r"://|^git@|^github:|\.rb$")
_KEEP_SECRETS = set_of(clients.KEEP_SECRETS)
_SECRET_WORD = re.compile("|".join(clients.SECRET_WORDS.split()), re.IGNORECASE)
_DATABASE_FILES = set_of(clients.DATABASE_FILES)
_DATABASE_SERVERS = set_of(clients.DATABASE_SERVERS)
_QUERY_OPTIONS = ("-c", "--command", "-e", "--execute", "-Q", "-q")
_SERVER_OPTIONS = Options("-cefQ= --command= --execute= --file=")
_FILE_OPTIONS = Options(
    "-:header -:column -:json -:csv -:line -:box -:table -:markdown -:readonly -:list -:batch -c="
)


def is_client(name: str) -> bool:
    return name in _READS


def examine_client_read(name: str, words: Sequence[str], findings: Findings, at: int) -> bool:
    """False when this is no read. `words` start at the subcommand, after the word at `at`."""
    length = _READS.length(name, words)
    if length is None or not _only_looks(name, words[length:]):
        return False
    arguments = words[length:]
    if name in _KEEP_SECRETS:
        for index, word in enumerate(words, at + 1):
            if any(UNKNOWN in each for each in findings.spellings(word)) and index <= at + 2:
                findings.risk("credential", "may show secrets")
            elif any(map(_SECRET_WORD.search, findings.spellings(word))):
                findings.risk("credential", "may show secrets", index)
    note_filters(_values_of(arguments, "--jq", "-q"), findings)
    findings.listed += [word for word in arguments if word.startswith(("/", "~", "file:"))]
    findings.is_read = not any(map(may_hide_option, arguments))
    findings.is_routine = True
    excuse_leaving(name, findings)
    return True


def _only_looks(name: str, arguments: Sequence[str]) -> bool:
    if name not in _ONLY:
        return not has_option(arguments, clients.UNLESS.get(name, ""))
    known = options_of(_ONLY[name])
    found = known.split(arguments)
    return (
        all(option in known and not value.startswith("--") for option, value in found.options)
        and not (found.operands and name in _NO_OPERANDS)
        and not any(map(_ELSEWHERE.search, arguments))
    )


def _values_of(words: Sequence[str], *options: str) -> list[str]:
    attached = [word.partition("=")[2] for word in words if word.partition("=")[0] in options]
    return attached + [words[at] for at in range(1, len(words)) if words[at - 1] in options]


def examine_database(name: str, words: Sequence[str], findings: Findings) -> bool:
    """False when the program is none that runs SQL."""
    if name in _DATABASE_FILES:
        found = _FILE_OPTIONS.split(words)
        queries, files = [*found.operands[1:], *found.values("-c")], found.operands[:1]
        findings.is_routine = findings.works_here = found.all_known
        runs_unseen = not found.all_known
    elif name in _DATABASE_SERVERS:
        found = _SERVER_OPTIONS.split(words)
        queries, files = [*filter(None, found.values(*_QUERY_OPTIONS))], list(words)
        queries += filter(plainly_changes, words)  # given by an option that is not listed
        runs_unseen = found.has("-f", "--file", "-i")
        note_outputs(words, findings)
    else:
        return False
    findings.handled += files
    queries += findings.input_text
    findings.code += [query for query in queries if not only_reads(query)]
    if (
        findings.code
        or runs_unseen
        or findings.has_unseen_input
        or not all(map(is_literal, queries))
    ):
        findings.risk("destructive", "may change or delete data")
    findings.stem = 1
    return True
