"""Finds PostgreSQL's programs: the machine's own, else conda-forge's."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from chips.server.conda_forge import NotInstalled, install_packages, is_installed

OLDEST_MAJOR = 14
DOWNLOADED_MAJOR = 18

# Where Debian, Red Hat, Homebrew and Postgres.app keep programs that are not on the PATH.
PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "Applications/Postgres.app/Contents/Versions/*/bin",
)


class NoCluster(Exception):
    """The private PostgreSQL cannot run. The message is one line for the operator."""


def find_binaries(major: int | None, user: int | None, progress: Callable[[str], None]) -> Path:
    """A `bin` directory that `user` can run: of version `major`, or else the newest here."""
    found = {_major_of(place, user): place for place in dict.fromkeys(_installed())}
    wanted = major or max((each for each in found if each >= OLDEST_MAJOR), default=None)
    if wanted in found:
        return found[wanted]
    return _download(major or DOWNLOADED_MAJOR, progress)


def _installed() -> Iterator[Path]:
    """Of two with one version, the later is preferred."""
    for pattern in PLACES:
        yield from Path("/").glob(pattern)
    if on_path := shutil.which("initdb"):
        yield Path(on_path).resolve().parent


def _major_of(place: Path, user: int | None) -> int:
    """0 if these programs are incomplete, do not run, or are another user's to rewrite."""
    try:
        if os.geteuid() and place.stat().st_uid not in (0, os.geteuid()):
            return 0
        version = subprocess.check_output(
            [place / "postgres", "--version"], text=True, user=user, stderr=subprocess.DEVNULL
        )
    except (OSError, subprocess.CalledProcessError):
        return 0
    number = re.search(r"\d+", version)
    return int(number[0]) if number and (place / "initdb").exists() else 0


def _downloads() -> Path:
    import platformdirs

    # Root's PostgreSQL runs as another user, who cannot enter root's home.
    cache = platformdirs.user_cache_path("chips") if os.geteuid() else Path("/var/cache/chips")
    return cache / "postgresql"


def _download(major: int, progress: Callable[[str], None]) -> Path:
    prefix = _downloads() / str(major)
    if not is_installed(prefix):
        progress(f"Downloading PostgreSQL {major} from conda-forge into {prefix}, once.")
    try:
        install_packages(prefix, f"postgresql {major}.*")
    except NotInstalled as cause:
        raise NoCluster(
            f"PostgreSQL {major} could not be downloaded ({cause})."
            " Install it with your package manager, or give --database-url."
        ) from None
    return prefix / "bin"
