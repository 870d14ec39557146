"""Removing what Chips keeps on a machine."""

import fcntl
import shutil
from contextlib import suppress
from pathlib import Path

from chips.client.errors import Failure
from chips.client.home import chips_home
from chips.hooks.harnesses.setup import STATE_IN_CACHE
from chips.install import connections, root_copy, system_account
from chips.install.changes import remove_if_empty
from chips.install.keeping_up import COMMAND_FOR_SUDO

# By name, since CHIPS_HOME may be a folder that holds other things too.
_DATA = ("postgres", "harnesses", "logins.json", "server.json", "service.log")


def data_folder(system: bool) -> Path:
    return system_account.HOME if system else Path(chips_home())


def require_stopped(home: Path) -> None:
    with suppress(FileNotFoundError), (home / "postgres/owner.lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure(f"Chips is running on {home}. Stop it, and try again.") from None


def delete_users_data() -> None:
    home, state = Path(chips_home()), Path(STATE_IN_CACHE).expanduser()
    require_stopped(home)
    for path in (*(home / name for name in _DATA), state):
        _delete(path)
    remove_if_empty(home)
    remove_if_empty(state.parent)


def delete_roots_copies() -> None:
    if COMMAND_FOR_SUDO.is_symlink() and COMMAND_FOR_SUDO.readlink().is_relative_to(
        root_copy.FOLDER
    ):
        COMMAND_FOR_SUDO.unlink()
    for path in root_copy.COPIES:
        _delete(path)
    remove_if_empty(root_copy.FOLDER)


def delete_systems_data() -> None:
    require_stopped(system_account.CHIPS_HOME)
    if system_account.account():
        system_account.delete()
        _delete(system_account.HOME)
    _delete(connections.MANAGED_FOLDER)
    remove_if_empty(connections.MANAGED_FOLDER.parent)


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
