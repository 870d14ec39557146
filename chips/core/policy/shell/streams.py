"""Where a command's input and output go, and where a shell gets its script."""

import re

from chips.core.policy.guard import guard_unread
from chips.core.policy.shell.files import places_of
from chips.core.policy.shell.study import Study
from chips.core.policy.words import UNKNOWN, is_glob, program_name

_NOT_A_FILE = re.compile(r"/dev/(?:null|stdout|stderr|fd/[12])")
_DESCRIPTOR = re.compile(r"[0-9]+-?|-")
_DISK = re.compile(r"/dev/(?:[shv]d|nvme|r?disk|mmc)")


def redirected_files(
    operator: str, targets: list[str], study: Study, directories: frozenset[str]
) -> list[str]:
    """Those of a redirection's targets that are files."""
    files = [
        target
        for target in targets
        if not _NOT_A_FILE.fullmatch(target)
        and not (operator.endswith("&") and _DESCRIPTOR.fullmatch(target))
    ]
    for place in (place for file in files for place in places_of(file, study, directories)):
        if place.startswith(("/dev/tcp/", "/dev/udp/")):
            study.risk("external", "leaves the machine")
        elif ">" in operator and _DISK.match(place):
            study.risk("destructive", "overwrites a disk")
    return files


def check_script_source(
    name: str, study: Study, directories: frozenset[str], written: set[str]
) -> None:
    """A script that the command itself supplies would carry anything past the rules."""
    if file := study.runs_file:
        if program_name(file) in written:
            study.doubt("it runs a script that it has just written")
        study.runs_input |= name != program_name(file) and any(
            place.startswith(("/dev/", "/proc/")) or place.endswith(UNKNOWN) or is_glob(place)
            for place in places_of(file, study, directories)
        )
    if study.runs_input:
        study.doubt("it feeds a script to a shell")
        study.caught(guard_unread("\n".join(study.input_text)))
        study.scripts += [text for text in study.input_text if "\n" in text]
