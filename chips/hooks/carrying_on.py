"""What keeps an agent going at the end of its turn: an open card, a steer, or its owner's reply."""

import os
import time

from chips.client import asks
from chips.client.errors import Failure
from chips.client.ids import new_id
from chips.client.values import cut_between_words, text_in
from chips.hooks import steers
from chips.hooks.calls import is_awaited
from chips.hooks.conversation import Conversation, queue

_ROUND_SECONDS = 3  # How soon the desk is free again after `chips away off`.
_SECONDS_BETWEEN_LOOKS = 0.5
_NOW_ANSWERED = (
    "A call of yours was waiting for a person to answer in Chips, and that wait is over. Get its"
    " result from the script that is still running, then carry on. Do not make the call again."
)


def next_instruction(conversation: Conversation, last_words: str, is_busy: bool) -> str:
    """Nothing, if the turn should simply end. `is_busy` says that subagents are still at work."""
    if not _can_carry_on(conversation):
        return ""
    waited = _wait_for_own_cards(conversation)
    run = conversation.look_at(conversation.run()["id"])
    if run.get("state") == "cancelled":
        return ""
    steers.take_in(conversation, run, turn_is_over=True)
    if words := [_NOW_ANSWERED] * waited + steers.say(conversation):
        return "\n".join(words)
    if is_busy or not _owner_is_away(conversation):
        return ""
    return _reply_of_owner(conversation, last_words)


def late_instruction(conversation: Conversation) -> str:
    """A steer that came just as the run ended. None can come later."""
    state = conversation.memory.read()
    if state["outbox"] or not _can_carry_on(conversation):
        return ""
    run = conversation.look_at(state["run"]["id"])
    if run.get("state") == "done" and steers.take_in(conversation, run, turn_is_over=True):
        return "\n".join(steers.say(conversation))
    return ""


def _can_carry_on(conversation: Conversation) -> bool:
    """Nobody is asked for an instruction, or told that theirs arrived, if it would be dropped."""
    so_far: int = conversation.memory.read().get("carried_on", 0)
    return so_far < conversation.harness.most_carry_ons()


def _wait_for_own_cards(conversation: Conversation) -> bool:
    """A model that runs tools from a script can end its turn while one of them is being asked."""
    waited = False
    while any(
        call.get("open") and not call.get("agent") and is_awaited(call)
        for call in conversation.memory.read()["calls"]
    ):
        if not conversation.harness.runs_tools_from_scripts(conversation.payload):
            break
        waited = True
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return waited


def _owner_is_away(conversation: Conversation) -> bool:
    me = conversation.chips.request("GET", "/me", None, conversation.chips.report_deadline())
    return me.get("away") is True


def _reply_of_owner(conversation: Conversation, last_words: str) -> str:
    ask_id = new_id("qst")
    question = {
        "question_id": "next",
        "prompt": f"{cut_between_words(last_words, 3000)}\n\nWhat next?",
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
        steered = steers.take_in(conversation, run, turn_is_over=True)
        try:
            return bool(steered) or not _owner_is_away(conversation)
        except Failure:
            return False

    with conversation.memory as state:
        waiting = {"step": ask_id, "use": "", "like": "", "open": ask_id, "pids": [os.getpid()]}
        state["calls"].append(waiting)
    try:
        conversation.post(event, conversation.run(), conversation.chips.report_deadline())
        ask = asks.wait_for(
            conversation.chips, ask_id, conversation.expires_in, _ROUND_SECONDS, moot
        )
    finally:
        with conversation.memory as state:
            state["calls"] = [each for each in state["calls"] if each["step"] != ask_id]
            queue(state, asks.withdrawal(ask_id, ""))
    words = steers.say(conversation)
    if ask.get("decided_by") == "person":
        words += [text_in(answer, "free_text") for answer in ask["answers"]]
    return "\n".join(words).strip()
