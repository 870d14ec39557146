"""Changes to files that are all made, or all undone."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from chips.local.files import private_file


class Changes:
    """With `public`, what is new can be read by every account, and otherwise only by this one."""

    def __init__(self, undoing: ExitStack, tidying: ExitStack, public: bool) -> None:
        self._undoing = undoing
        self._tidying = tidying
        self._public = public
        self.changed: list[Path] = []
        self.new_folders: list[Path] = []

    def write(self, path: Path, text: str, mode: int | None = None) -> None:
        """Without `mode`, a file that is there keeps its own."""
        content = text.encode(errors="backslashreplace")
        target = path.resolve()  # People link settings into their dotfiles.
        if target.exists():
            before, earlier_mode = target.read_bytes(), target.stat().st_mode & 0o7777
            if before == content and mode in (None, earlier_mode):
                return
            _put(target, content, mode or earlier_mode)
            self.on_failure(lambda: _put(target, before, earlier_mode))
        else:
            self.make_folder(target.parent)
            _put(target, content, mode or (0o644 if self._public else 0o600))
            self.on_failure(target.unlink)
        self.changed.append(path)

    def on_failure(self, undo: Callable[[], object]) -> None:
        self._undoing.callback(undo)

    def make_folder(self, folder: Path) -> None:
        for each in (*reversed(folder.parents), folder):
            if not each.exists():
                each.mkdir()
                self._undoing.callback(remove_if_empty, each)
                each.chmod(0o755 if self._public else 0o700)
                self.new_folders.append(each)

    @contextmanager
    def replacing_folder(self, folder: Path) -> Iterator[Path]:
        """Gives an empty folder to fill, which takes that one's place, for all to read."""
        aside = Path(tempfile.mkdtemp(dir=folder.parent, prefix=".chips-"))
        draft, before = aside / "draft", aside / "before"
        self._undoing.callback(shutil.rmtree, aside)
        self._tidying.callback(shutil.rmtree, aside, ignore_errors=True)
        draft.mkdir()
        yield draft
        for path in (draft, *draft.rglob("*")):
            if not path.is_symlink():
                path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
        if folder.exists():
            folder.rename(before)
            self._undoing.callback(before.rename, folder)
        draft.rename(folder)
        self._undoing.callback(folder.rename, draft)


@contextmanager
def all_or_nothing(public: bool = False) -> Iterator[Changes]:
    with ExitStack() as tidying, ExitStack() as undoing:
        yield Changes(undoing, tidying, public)
        undoing.pop_all()


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _put(path: Path, content: bytes, mode: int) -> None:
    with private_file(path) as file:
        file.write(content)
        os.fchmod(file.fileno(), mode)
