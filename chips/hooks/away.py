"""While its owner is away, an agent that has finished waits for their next instruction."""

import os

from chips.client import asks
from chips.client.connection import Trouble
from chips.client.values import cut, new_id, text_in
from chips.hooks import steers
from chips.hooks.conversation import Conversation, queue

_ROUND_SECONDS = 3  # How soon the desk is free again after `chips away off`.


def owner_is_away(conversation: Conversation) -> bool:
    me = conversation.chips.request("GET", "/me", None, conversation.chips.report_deadline())
    return me.get("away") is True


def next_instruction(conversation: Conversation, last_words: str) -> str:
    """A person's reply or steer, or nothing if the turn should simply end."""
    ask_id, steered = new_id("qst"), []
    question = {
        "question_id": "next",
        "prompt": f"{cut(last_words, 3000)}\n\nWhat next?",
        "options": [{"value": "finish", "label": "Nothing more"}],
        "allow_free_text": True,
    }
    event = {
        "type": "question.ask",
        "idempotency_key": f"{ask_id}-ask",
        "ask_id": ask_id,
        "questions": [question],
        "timeout_seconds": conversation.expires_in,
    }

    def moot() -> bool:
        run = conversation.look_at(conversation.run()["id"])
        steered.extend(steers.worded(steers.untold(conversation, run, turn_is_over=True)))
        try:
            return bool(steered) or not owner_is_away(conversation)
        except Trouble:
            return False

    with conversation.memory as state:
        waiting = {"step": ask_id, "use": "", "like": "", "open": ask_id, "pid": os.getpid()}
        state["calls"].append(waiting)
    try:
        conversation.post(event, conversation.chips.report_deadline())
        ask = asks.wait_for(
            conversation.chips, ask_id, conversation.expires_in, _ROUND_SECONDS, moot
        )
    finally:
        with conversation.memory as state:
            state["calls"] = [each for each in state["calls"] if each["step"] != ask_id]
            queue(state, asks.withdrawal(ask_id, ""))
    if ask.get("decided_by") == "person":
        steered += [text_in(answer, "free_text") for answer in ask["answers"]]
    return "\n".join(steered).strip()
