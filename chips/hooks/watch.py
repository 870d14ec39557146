"""Interrupts a hook that has run out of time, or that nobody listens to any more.

A harness signals the shell that it started, which need not pass the signal on, or it just dies.
So once a second the hook also looks for its parent and for a reader of its output.
"""

import _signal as signal  # type: ignore[import-not-found]  # `signal` imports `enum`.
import os
import select
import sys
import time

_ENDINGS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class Interrupted(BaseException):
    """The hook must finish now. It is no Exception, so that nothing retries it by mistake."""


def _output_is_closed() -> bool:
    output = select.poll()
    output.register(1, 0)  # A hang-up is reported without being asked for.
    return sys.platform == "linux" and bool(output.poll(0))  # macOS cannot poll every file.


class Watch:
    def __init__(self, seconds: float) -> None:
        self._parent = os.getppid()
        self.allow(seconds)
        signal.signal(signal.SIGALRM, self._look)
        for ending in _ENDINGS:
            signal.signal(ending, lambda *_: self._interrupt("The hook was terminated."))
        signal.setitimer(signal.ITIMER_REAL, 1, 1)

    def allow(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds

    def stop(self) -> None:
        for number in (signal.SIGALRM, *_ENDINGS):
            signal.signal(number, signal.SIG_IGN)

    def _look(self, *_: object) -> None:
        if os.getppid() != self._parent or _output_is_closed():
            self._interrupt("The harness stopped waiting for the hook.")
        if time.monotonic() > self._deadline:
            self._interrupt("The hook ran out of time.")

    def _interrupt(self, why: str) -> None:
        self.stop()
        raise Interrupted(why)
