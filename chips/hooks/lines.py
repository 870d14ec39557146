"""The command lines that start hooks."""

import os
import sys

from chips.hooks.spool import BELL, FOLDER, WORDS_WAIT


def program() -> list[str]:
    return [sys.executable, "-IS", os.path.join(os.path.dirname(__file__), "chips-hook")]


def spooling(state_folder: str, otherwise: str) -> str:
    """An after-tool hook for a POSIX shell that starts no Python: see `spool`.

    It falls back on the line `otherwise` if there is no spool, or something to tell an agent.
    """
    from shlex import quote

    rest = state_folder.removeprefix("~/")
    folder = quote(rest) if rest == state_folder else f'"$HOME"/{quote(rest)}'
    return (
        f'set -C; d={folder}/{FOLDER}; set -- "$d"/*{WORDS_WAIT};'
        f' if [ -p "$d/{BELL}" ] && [ ! -e "$1" ] && cat >"$d/$$";'
        f' then echo 1<>"$d/{BELL}"; else {otherwise}; fi'
    )
