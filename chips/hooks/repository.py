"""Which repository a folder is in, read from git's own files: running git would be slower."""

import os


class Repository:
    """`root` is the worktree's top, and `key` is shared by all worktrees of one repository.

    A folder outside any repository stands for itself.
    """

    def __init__(self, folder: str) -> None:
        self.root = self.key = os.path.realpath(folder)
        self.branch: str | None = None
        top = self.root
        while not (head := _first_line(_git_directory(top), "HEAD")):
            if top == os.path.dirname(top):
                return
            top = os.path.dirname(top)
        git = _git_directory(top)
        common = os.path.realpath(os.path.join(git, _first_line(git, "commondir")))
        self.root = top
        self.key = common.removesuffix("/.git")
        branch = head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:12]
        self.branch = None if branch == ".invalid" else branch  # A reftable hides its branch.

    @property
    def title(self) -> str:
        return os.path.basename(self.key).removesuffix(".git") or self.key


def _git_directory(folder: str) -> str:
    """In a worktree or a submodule, `.git` is a file that says where the directory is."""
    return os.path.join(folder, _first_line(folder, ".git").removeprefix("gitdir: ") or ".git")


def _first_line(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, "rb") as file:
        return os.fsdecode(file.readline(4096)).strip()
