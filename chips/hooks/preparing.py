"""What every hook does first: catch up with earlier ones, and see that the reporter is there."""

import os

from chips.client.values import encode
from chips.hooks import processes
from chips.hooks.conversation import Conversation
from chips.hooks.harnesses import base as at
from chips.hooks.memory import digest

AS_REPORTER = "--reporter"
_SCHEDULED_REMEMBERED = 50


def prepare(conversation: Conversation, moment: str) -> None:
    if conversation.spool.files():
        from chips.hooks.outcomes import take_in_spool

        take_in_spool(conversation)
    prompts = conversation.harness.prompts_scheduled_in(conversation.payload)
    if prompts is not None:
        with conversation.memory as state:
            earlier = [] if moment == at.TURN_END else state.get("scheduled", [])
            scheduled = [*earlier, *(digest(text.strip()) for text in prompts)]
            state["scheduled"] = scheduled[-_SCHEDULED_REMEMBERED:]
    if moment not in (at.SESSION_START, at.PROMPT, at.BEFORE_TOOL):
        return
    if (lock := conversation.memory.try_lock("reporter")) is not None:
        os.close(lock)
        if _find_agent(conversation) and moment != at.SESSION_START:
            _start_reporter(conversation)
    elif moment != at.BEFORE_TOOL:  # A new process may have resumed the conversation.
        _find_agent(conversation)


def _find_agent(conversation: Conversation) -> bool:
    """A process that has called two hooks is the harness. A script round one hook has not."""
    caller = processes.caller()
    with conversation.memory as state:
        state["agent"] = caller if caller in (state.get("caller"), state.get("agent")) else None
        state["caller"] = caller
        return bool(state["agent"])


def _start_reporter(conversation: Conversation) -> None:
    from chips.hooks.lines import program

    # Enough of the input to know the conversation by, and little enough to fit in a pipe.
    brief = {
        name: value
        for name, value in conversation.raw.items()
        if isinstance(value, str) and len(value) < 1024 and name != "agent_id"
    }
    path = conversation.chips.path
    command = [*program(), AS_REPORTER, conversation.harness.name, conversation.event]
    command += ["--connection", os.path.abspath(path)] if path else []
    reading, writing = os.pipe()
    try:
        os.set_blocking(writing, False)
        os.write(writing, encode(brief))
        silent = [(os.POSIX_SPAWN_OPEN, each, os.devnull, os.O_WRONLY, 0) for each in (1, 2)]
        files = [(os.POSIX_SPAWN_DUP2, reading, 0), *silent]
        os.posix_spawn(command[0], command, os.environ, file_actions=files)
    except OSError:
        with conversation.memory as state:  # Hooks do its work, and the run has no lease.
            state["agent"] = None
    finally:
        os.close(reading)
        os.close(writing)
