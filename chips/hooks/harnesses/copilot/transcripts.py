"""What Copilot tells no hook, but writes in its transcripts a moment later."""

import os
import time

from chips.client.errors import Failure
from chips.client.values import decode, text_in
from chips.hooks.harnesses.base import folder_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_REPLY = b'{"type":"assistant.message"'
_END_BYTES = 1 << 20
_WRITING_SECONDS = 1
_MOST_AT_ONCE = 10


def sessions_folder() -> str:
    return os.path.join(folder_from("COPILOT_HOME", "~/.copilot"), "session-state")


def transcript_of(conversation: str) -> str:
    return os.path.join(sessions_folder(), conversation, "events.jsonl")


def conversation_of(agent: str) -> str:
    """The one that an agent works in. A subagent's subagent is told only its parent's id."""
    if os.path.isdir(os.path.dirname(transcript_of(agent))):
        return agent

    def latest() -> list[str]:
        written = [each for each in os.listdir(sessions_folder()) if _written_at(each)]
        return sorted(written, key=_written_at)[-_MOST_AT_ONCE:]

    if conversation := _first_with(f'"agentId":"{agent}"', latest):
        return conversation
    raise Failure("The hook cannot tell which conversation this subagent works in.")


def wait_for(conversation: str, mark: str) -> None:
    _first_with(mark, lambda: [conversation])


def last_words(conversation: str) -> str:
    replies = [each for each in _end_of(conversation).split(b"\n") if each.startswith(_REPLY)]
    try:
        return text_in(decode(replies[-1])["data"], "content")
    except (ValueError, LookupError):
        return ""


def _first_with(mark: str, conversations: "Callable[[], list[str]]") -> str:
    given_up = time.monotonic() + _WRITING_SECONDS
    while time.monotonic() < given_up:
        for conversation in conversations():
            if mark.encode() in _end_of(conversation):
                return conversation
        time.sleep(0.02)
    return ""


def _written_at(conversation: str) -> float:
    path = transcript_of(conversation)
    return os.path.getmtime(path) if os.path.isfile(path) else 0


def _end_of(conversation: str) -> bytes:
    if not _written_at(conversation):
        return b""
    with open(transcript_of(conversation), "rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - _END_BYTES))
        return file.read()
