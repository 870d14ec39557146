"""Installing and removing the service."""

import os
import sys
import time
from pathlib import Path

from chips.client.errors import Failure
from chips.client.home import chips_home
from chips.install import root_copy, system_account
from chips.install.changes import all_or_nothing
from chips.install.supervisors import Supervisor

COMMAND_FOR_SUDO = Path("/usr/local/bin/chips")
_UP = ("up", "--no-browser")
_STARTING_SECONDS = 180  # A first start may download PostgreSQL.


def install_for_user(supervisor: Supervisor, variables: dict[str, str]) -> str:
    """Returns what keeps it from starting at boot, if anything."""
    own = {"CHIPS_HOME": chips_home(), "PATH": os.environ.get("PATH", os.defpath)}
    described = supervisor.describe((sys.executable, "-P", "-m", "chips", *_UP), variables | own)
    with all_or_nothing() as changes:
        changes.make_folder(Path(chips_home()))
        for path, text in described.items():
            changes.write(path, text, mode=0o600)
        return supervisor.start()


def install_for_machine(supervisor: Supervisor, variables: dict[str, str]) -> str:
    """Returns the words with which a first device is paired.

    It gets nothing of the caller's PATH or files, which an agent may have had a hand in.
    """
    with all_or_nothing(public=True) as changes:
        command = root_copy.of_server(changes)
        system_account.create(changes)
        if (tried := system_account.run_as_it(command, "--help")).returncode:
            raise Failure(f"The copy of Chips does not run: {_last_line(tried.stderr)}")
        for name in ("CHIPS_CERTFILE", "CHIPS_KEYFILE"):
            if name in variables:
                _require_readable(variables[name])
        variables = variables | {"HOME": str(system_account.HOME)}
        for path, text in supervisor.describe((str(command), *_UP), variables).items():
            changes.write(path, text, mode=0o600 if path == supervisor.variables_file else 0o644)
        supervisor.start()
    if COMMAND_FOR_SUDO.parent.is_dir() and not os.path.lexists(COMMAND_FOR_SUDO):
        COMMAND_FOR_SUDO.symlink_to(command)
    given_up = time.monotonic() + _STARTING_SECONDS
    while (paired := system_account.run_as_it(command, "pair")).returncode:
        if time.monotonic() > given_up:
            raise Failure(f"The service is installed, but has not started. See {supervisor.log}")
        time.sleep(1)
    return paired.stdout


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def _require_readable(path: str) -> None:
    if system_account.run_as_it("/bin/test", "-r", path).returncode:
        raise Failure(f"The account “{system_account.NAME}” cannot read {path}.")


def uninstall(supervisor: Supervisor) -> None:
    supervisor.stop()
    for path in (supervisor.path, supervisor.variables_file):
        path.unlink(missing_ok=True)
