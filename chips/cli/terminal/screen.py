"""A full-screen terminal: keys in, rows out."""

import os
import re
import select
import sys
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from attrs import define, field

_ENTER = "\x1b[?1049h\x1b[?25l"  # The other screen, with no cursor.
_LEAVE = "\x1b[?25h\x1b[?1049l"
_KEY = re.compile(r"\x1b[\[O][0-9;]*[@-~]|\x1b?.", re.DOTALL)
_NAMES = {
    **{f"\x1b{mode}{letter}": name for mode in "[O" for letter, name in zip(
        "ABCDHF", ("up", "down", "right", "left", "home", "end"), strict=True)},
    **{"\x1b[1~": "home", "\x1b[4~": "end", "\x1b[5~": "pgup", "\x1b[6~": "pgdn"},
    **{"\t": "tab", "\n": "enter", "\r": "enter", "\x04": "q"},
}  # fmt: skip


@define
class Screen:
    _normal: list[Any] = field(factory=lambda: termios.tcgetattr(sys.stdin))
    _drawn: object = None

    def __enter__(self) -> Self:
        tty.setcbreak(sys.stdin)  # Also drops whatever was typed ahead.
        # No Ctrl-Z: after `fg`, keys would meet a card that is not on screen.
        modes = termios.tcgetattr(sys.stdin)
        modes[tty.CC][termios.VSUSP] = os.fpathconf(sys.stdin.fileno(), "PC_VDISABLE")
        termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)
        self._drawn = None
        _write(_ENTER)
        return self

    def __exit__(self, *_: object) -> None:
        _write(_LEAVE)
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, self._normal)

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """The ordinary terminal, for a prompt."""
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def show(self, draw: Callable[[int, int], list[str]]) -> None:
        size = os.get_terminal_size()
        rows = draw(size.columns or 80, size.lines or 24)
        if (size, rows) != self._drawn:
            self._drawn = size, rows
            _write("\x1b[H\x1b[2K" + "\r\n\x1b[2K".join(rows) + "\x1b[J")

    def keys(self, timeout: float) -> list[str]:
        if not select.select([sys.stdin], [], [], timeout)[0]:
            return []
        typed = os.read(sys.stdin.fileno(), 4096).decode(errors="replace")
        return [_NAMES.get(key, key) for key in _KEY.findall(typed)] or ["q"]

    def ring(self) -> None:
        _write("\a")


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()
