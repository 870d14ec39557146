"""The account of its own that `chips service install --system` runs Chips as."""

import os
import pwd
import shlex
import subprocess
import sys
from pathlib import Path

from chips.client.errors import Failure
from chips.install.changes import Changes
from chips.install.programs import run

_ON_MACOS = sys.platform == "darwin"
NAME = "_chips" if _ON_MACOS else "chips"
HOME = Path("/var/lib/chips")
# Where Chips looks by default, so that `sudo -Hu chips chips inbox` needs nothing more.
CHIPS_HOME = HOME / ("Library/Application Support/chips" if _ON_MACOS else ".local/share/chips")
_MACOS_SERVICE_IDS = range(450, 500)
_NO_LOGIN = "/usr/bin/false" if _ON_MACOS else "/usr/sbin/nologin"


def require_root() -> None:
    if os.geteuid():
        # sudo has a PATH of its own, which seldom leads to this installation.
        words = shlex.join([sys.executable, "-m", "chips", *sys.argv[1:]])
        raise Failure(f"This needs root. Run: sudo {words}")


def account() -> pwd.struct_passwd | None:
    found = next((each for each in pwd.getpwall() if each.pw_name == NAME), None)
    if found and found.pw_dir != str(HOME):
        raise Failure(f"There is an account “{NAME}” already, and it is not Chips's.")
    return found


def create(changes: Changes) -> None:
    if not account():
        _add_on_macos() if _ON_MACOS else _add_on_linux()
        changes.on_failure(delete)
    made = pwd.getpwnam(NAME)
    changes.make_folder(HOME)
    HOME.chmod(0o700)
    os.chown(HOME, made.pw_uid, made.pw_gid)


def _add_on_linux() -> None:
    run("useradd", "--system", "--user-group", "--home-dir", HOME, "--shell", _NO_LOGIN, NAME)


def _add_on_macos() -> None:
    taken = {each.pw_uid for each in pwd.getpwall()}
    free = next(str(each) for each in _MACOS_SERVICE_IDS if each not in taken)
    place = ("-home", HOME, "-shell", _NO_LOGIN)
    run("sysadminctl", "-addUser", NAME, "-roleAccount", "-UID", free, *place)
    run("dscl", ".", "-create", f"/Users/{NAME}", "NFSHomeDirectory", HOME)


def delete() -> None:
    if account():
        run(*(("dscl", ".", "-delete", f"/Users/{NAME}") if _ON_MACOS else ("userdel", NAME)))


def run_as_it(*command: str | Path) -> subprocess.CompletedProcess[str]:
    own = pwd.getpwnam(NAME)
    return subprocess.run(
        command,
        user=own.pw_uid,
        group=own.pw_gid,
        extra_groups=(),
        cwd=HOME,
        env={"HOME": str(HOME), "LANG": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
