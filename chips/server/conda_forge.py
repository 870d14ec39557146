"""Installs programs from conda-forge: `python -m chips.server.conda_forge PREFIX PACKAGE…`.

The installer, rattler, is larger than all the rest of Chips and most machines never need it, so
pip fetches it for the occasion.
"""

import fcntl
import shutil
import subprocess
import sys
from pathlib import Path

_RATTLER = "py-rattler>=0.30,<0.31"


class NotInstalled(Exception):
    """The message is the cause, in one line."""


def is_installed(prefix: Path) -> bool:
    return (prefix / "complete").exists()


def install_packages(prefix: Path, *packages: str) -> None:
    """Fill `prefix`, unless that is done. Its scratch files go beside it, so it needs no HOME."""
    if is_installed(prefix):
        return
    # In its own process, which keeps asyncio, rattler's threads and the umask out of the server.
    command = [sys.executable, "-P", "-m", __name__, str(prefix), *packages]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, umask=0o22)
    if done.returncode:
        raise NotInstalled(" ".join(done.stdout.split()))


def _fetch_rattler(folder: Path) -> None:
    pip = [sys.executable, "-P", "-m", "pip", "install", "--quiet", "--no-user", "--no-cache-dir"]
    pip += ["--only-binary=:all:", "--no-compile", f"--target={folder}", _RATTLER]
    if (done := subprocess.run(pip, capture_output=True, text=True)).returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise NotInstalled(f"pip could not fetch the installer: {last_line}")
    sys.path.insert(0, str(folder))


async def _install(prefix: Path, packages: list[str]) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with (prefix.parent / "download.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if is_installed(prefix):
            return
        scratch = prefix.parent / "packages"
        for unfinished in (prefix, scratch):
            shutil.rmtree(unfinished, ignore_errors=True)
        _fetch_rattler(scratch / "rattler")
        import rattler

        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=scratch, show_progress=True),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=scratch, execute_link_scripts=False)
        shutil.rmtree(scratch, ignore_errors=True)
        (prefix / "complete").touch()


if __name__ == "__main__":
    import asyncio

    try:
        asyncio.run(_install(Path(sys.argv[1]).absolute(), sys.argv[2:]))
    except (Exception, KeyboardInterrupt) as error:  # Rattler's errors share no other base.
        print(error)
        sys.exit(1)
