"""A scheduled prompt reaches its hook as if typed, perhaps reworded. Only the transcript knows."""

import os
import time
from datetime import datetime

from chips.client.values import decode, text_in

_SECONDS_TO_WRITE = 0.3  # Claude Code writes its transcript a moment late.
_JUST_NOW_SECONDS = 5
_TAIL_BYTES = 1 << 18


def has_just_woken(transcript: str) -> bool:
    time.sleep(_SECONDS_TO_WRITE)
    try:
        with open(transcript, "rb") as file:
            file.seek(max(os.path.getsize(transcript) - _TAIL_BYTES, 0))
            fired = [line for line in file if b'"subtype":"scheduled_task_fire"' in line]
        when = datetime.fromisoformat(text_in(decode(fired[-1]), "timestamp"))
    except (OSError, ValueError, IndexError):
        return False
    return time.time() - when.timestamp() < _JUST_NOW_SECONDS
