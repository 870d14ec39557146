"""Where Chips keeps its local state."""

import os
import sys


def chips_home() -> str:
    """$CHIPS_HOME, else the platform's data directory, as an absolute path."""
    chosen = os.environ.get("CHIPS_HOME")
    if not chosen:
        if sys.platform == "darwin":
            data = "~/Library/Application Support"
        elif sys.platform == "win32":
            data = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
        else:
            data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
        chosen = os.path.join(data, "chips")
    return os.path.abspath(os.path.expanduser(chosen))
