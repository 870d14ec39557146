"""A name for a user id that has none, as in a container. Unlike the server, initdb needs one."""

import pwd
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes.util import find_library
from pathlib import Path
from tempfile import TemporaryDirectory

from chips.server.binaries import NoCluster
from chips.server.conda_forge import NotInstalled, install_packages


def _has_name(user: int) -> bool:
    try:
        return bool(pwd.getpwuid(user))
    except KeyError:
        return False


@contextmanager
def account_named(user: int) -> Iterator[dict[str, str]]:
    """The variables under which a program finds an account for `user`."""
    if _has_name(user):
        yield {}
        return
    with TemporaryDirectory(prefix="chips-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "passwd").write_text(f"chips:x:{user}:{user}::/:/bin/false\n")
        (folder / "group").write_text(f"chips:x:{user}:\n")
        yield {
            "LD_PRELOAD": find_library("nss_wrapper") or _downloaded(folder / "library", user),
            "NSS_WRAPPER_PASSWD": str(folder / "passwd"),
            "NSS_WRAPPER_GROUP": str(folder / "group"),
        }


def _downloaded(prefix: Path, user: int) -> str:
    try:
        install_packages(prefix, "nss_wrapper")
    except NotInstalled as error:
        raise NoCluster(
            f"User id {user} has no name, which PostgreSQL needs once, and nss_wrapper could not"
            f" be downloaded to lend it one ({error}). Install that, or give --database-url."
        ) from None
    return str(prefix / "lib" / "libnss_wrapper.so")
