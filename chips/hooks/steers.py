"""Gets what people say to the agent, once, at the first moment that its harness can hear it."""

from chips.client.values import Record
from chips.hooks.conversation import Conversation, queue


def take_in(conversation: Conversation, run: Record, turn_is_over: bool = False) -> list[Record]:
    """The run's steers that this agent or subagent has not had. They now wait for `say`."""
    steers = [each for each in run.get("steers") or () if turn_is_over or not _can_wait(each)]
    if not steers:
        return []
    with conversation.memory as state:
        told = state["told"].setdefault(conversation.subagent, [])
        steers = [each for each in steers if each["seq"] not in told]
        for steer in steers:
            told.append(steer["seq"])
            state["unsaid"].append(
                f"The person supervising you says, through Chips: {steer['text']}"
            )
            run_id = run.get("run_id") or conversation.run_in(state)["id"]
            state.setdefault("undelivered", {}).setdefault(run_id, []).append(steer["seq"])
    return steers


def _can_wait(steer: Record) -> bool:
    return steer.get("mode") == "followup"


def keep_for_later(conversation: Conversation, words: list[str], is_waiting: bool = False) -> None:
    """Have the after-tool hook say these words, and any that are already waiting."""
    if words := list(filter(None, words)):
        with conversation.memory as state:
            state["unsaid"] = [*words, *state["unsaid"]]
    if words or is_waiting:
        conversation.spool.say_that_words_wait(conversation.memory.name, True)


def say(conversation: Conversation) -> list[str]:
    """All that waits to be said. The caller gives it to the agent, so Chips is told that it has."""
    with conversation.memory as state:
        words: list[str] = state["unsaid"]
        state["unsaid"] = []
        for run_id, seqs in state.pop("undelivered", {}).items():
            queue(state, {"type": "steer.delivered", "run_id": run_id, "steers": seqs})
        conversation.spool.say_that_words_wait(conversation.memory.name, False)
    return words
