"""Gets what people say to the agent, once, at the first moment that its harness can hear it."""

from chips.client.values import Record
from chips.hooks.conversation import Conversation


def untold(conversation: Conversation, run: Record, turn_is_over: bool = False) -> list[Record]:
    """The run's steers that this agent or subagent has not had, which now count as told."""
    steers = [each for each in run.get("steers") or () if turn_is_over or not _can_wait(each)]
    if not steers:
        return []
    with conversation.memory as state:
        told = state["told"].setdefault(conversation.subagent, [])
        steers = [each for each in steers if each["seq"] not in told]
        told += [each["seq"] for each in steers]
    return steers


def _can_wait(steer: Record) -> bool:
    return steer.get("mode") == "followup"


def worded(steers: list[Record]) -> list[str]:
    return [f"The person supervising you says, through Chips: {each['text']}" for each in steers]


def keep_for_later(conversation: Conversation, words: list[str]) -> None:
    if words:
        with conversation.memory as state:
            state["unsaid"] += words


def kept(conversation: Conversation) -> list[str]:
    with conversation.memory as state:
        words: list[str] = state["unsaid"]
        state["unsaid"] = []
    return words
