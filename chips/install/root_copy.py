"""Copies of Chips that only root can change.

Chips is usually installed in its user's home, where an agent could rewrite the code that asks,
or the code that decides. A boundary needs both out of its reach, and their Python too.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

import chips
from chips.client.errors import Failure
from chips.hooks import lines
from chips.install.changes import Changes
from chips.install.programs import run

FOLDER = Path("/opt/chips")
SERVER = FOLDER / "server"
HOOKS = FOLDER / "hooks"
_VERSION = "python{}.{}".format(*sys.version_info)
COPIES = (SERVER, HOOKS, FOLDER / _VERSION)
_PACKAGE = Path(chips.__file__).parent
_COMMAND = "#!{python} -I\nfrom chips.cli.main import main\n\nmain()\n"


def is_roots_alone(path: Path) -> bool:
    """Whether every account can reach it, and none but root can change it or where it leads."""
    for each in (path, *path.parents, path.resolve(), *path.resolve().parents):
        status = each.stat()
        writable = status.st_mode & (0o022 if status.st_gid else 0o002)
        if status.st_uid or writable or not status.st_mode & 0o005:
            return False
    return True


def of_hooks(changes: Changes) -> list[str]:
    """The words that start the copy's hook, which needs only the standard library."""
    _make_folder(changes)
    python = _python(changes)
    _, *options, script = lines.program()
    if not _PACKAGE.is_relative_to(HOOKS):
        with changes.replacing_folder(HOOKS) as draft:
            for name in ("__init__.py", "client", "hooks"):
                _copy(_PACKAGE / name, draft / "chips" / name)
            _compile(python, draft)
    return [str(python), *options, str(HOOKS / Path(script).relative_to(_PACKAGE.parent))]


def of_server(changes: Changes) -> Path:
    """The copy's `chips` command."""
    _make_folder(changes)
    if not _PACKAGE.is_relative_to(SERVER):
        python = _python(changes)
        with changes.replacing_folder(SERVER) as draft:
            run(python, "-I", "-m", "venv", "--without-pip", draft)
            library = draft / "lib" / _VERSION / "site-packages"
            for source in _installed_parts():
                _copy(source, library / source.name)
            if (sql := _PACKAGE.with_name("sql")).is_dir() and not (_PACKAGE / "sql").exists():
                _copy(sql, library / "chips/sql")  # A checkout keeps it beside the package.
            _compile(python, library)
            (draft / "bin/chips").write_text(_COMMAND.format(python=SERVER / "bin/python"))
            (draft / "bin/chips").chmod(0o755)
    return SERVER / "bin/chips"


def _make_folder(changes: Changes) -> None:
    changes.make_folder(FOLDER)
    if not is_roots_alone(FOLDER):
        raise Failure(f"Another account can change {FOLDER}. Give it and its parents to root.")


def _python(changes: Changes) -> Path:
    """A Python of this version that is root's: this one, the system's, or a copy of this one."""
    prefix, copy = Path(sys.base_prefix).resolve(), FOLDER / _VERSION
    own = prefix / "bin" / _VERSION
    for python in (own, Path("/usr/bin", _VERSION), copy / "bin" / _VERSION):
        if python.exists() and is_roots_alone(python):
            return python
    # One that names its own folder would go on loading its library from there.
    if not own.exists() or os.fsencode(prefix) in own.read_bytes():
        raise Failure(
            f"Chips runs on the Python in {prefix}, which is not root's and cannot be moved."
            " Install Chips again with `uv tool install --managed-python`, or on the system's."
        )
    with changes.replacing_folder(copy) as draft:
        _copy(prefix, draft)
    return copy / "bin" / _VERSION


def _installed_parts() -> set[Path]:
    """The packages, modules and metadata of Chips and of all that it needs."""
    parts, seen, waiting = {_PACKAGE}, set(), ["chips"]
    while waiting:
        if (wanted := waiting.pop()) in seen:
            continue
        seen.add(wanted)
        name, *extras = re.findall(r"[\w.-]+", wanted)
        for found in metadata.distributions(name=name):
            tops = {file.parts[0] for file in found.files or ()} - {"..", "__pycache__"}
            parts |= {Path(str(found.locate_file(top))) for top in tops if ".pth" not in top}
            waiting += _needs(found.requires or (), extras)
            break
    return parts


def _needs(requirements: Iterable[str], extras: list[str]) -> Iterable[str]:
    """Each as `name[extras]`. One for another platform is harmless, since it is not installed."""
    for requirement in requirements:
        extra = re.search(r"""extra *== *['"]([^'"]+)""", requirement)
        if not extra or extra[1] in extras:
            yield re.findall(r"[\w.-]+(?:\[.*?\])?", requirement)[0]


def _copy(source: Path, target: Path) -> None:
    """Links are followed, so that nothing in the copy leads back out of it."""
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True, ignore_dangling_symlinks=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)


def _compile(python: Path, folder: Path) -> None:
    """No other account can write the byte code, so each start would make it again."""
    run(python, "-I", "-m", "compileall", "-qq", folder, must_work=False)
