"""Where a command's input and output go, and where a shell gets its script."""

import re

from chips.core.policy.guard import guard_unread
from chips.core.policy.shell.files import places_of
from chips.core.policy.shell.findings import Findings
from chips.core.policy.words import UNKNOWN, is_glob, program_name

_NOT_A_FILE = re.compile(r"/dev/(?:null|stdout|stderr|fd/[12])")
_DESCRIPTOR = re.compile(r"[0-9]+-?|-")
_DISK = re.compile(r"/dev/(?:[shv]d|nvme|r?disk|mmc)")


def redirected_files(
    operator: str, targets: list[str], findings: Findings, directories: frozenset[str]
) -> list[str]:
    """Those of a redirection's targets that are files."""
    files = [
        target
        for target in targets
        if not _NOT_A_FILE.fullmatch(target)
        and not (operator.endswith("&") and _DESCRIPTOR.fullmatch(target))
    ]
    for place in (place for file in files for place in places_of(file, findings, directories)):
        if place.startswith(("/dev/tcp/", "/dev/udp/")):
            findings.risk("external", "leaves the machine")
        elif ">" in operator and _DISK.match(place):
            findings.risk("destructive", "overwrites a disk")
    return files


def check_script_source(
    name: str, findings: Findings, directories: frozenset[str], written: set[str]
) -> None:
    """A script that the command itself supplies would carry anything past the rules."""
    if file := findings.runs_file:
        if program_name(file) in written:
            findings.doubt("it runs a script that it has just written")
        findings.runs_input |= name != program_name(file) and any(
            place.startswith(("/dev/", "/proc/")) or place.endswith(UNKNOWN) or is_glob(place)
            for place in places_of(file, findings, directories)
        )
    if findings.runs_input:
        findings.doubt("it feeds a script to a shell")
        findings.caught(guard_unread("\n".join(findings.input_text)))
        findings.scripts += [text for text in findings.input_text if "\n" in text]
