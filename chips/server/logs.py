"""The server's own log."""

import logging

from chips.core.text import visible


class _OneLine(logging.Formatter):
    """A caller's text can neither forge a line of the log nor steer the terminal."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return visible(super().formatMessage(record))

    def format(self, record: logging.LogRecord) -> str:
        return visible(super().format(record), keep_newlines=True)


def start_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine("%(asctime)s %(levelname)s [%(process)d] %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("chips").setLevel(level)
    # Running out of files is a state, which Trio's message names. Its traceback adds nothing.
    logging.getLogger("trio.serve_listeners").addFilter(_without_traceback)


def _without_traceback(record: logging.LogRecord) -> bool:
    record.exc_info = None
    return True
