"""The hooks that only tell Chips what happened. Whatever they raise is ignored: see `main`."""

import os

from chips.client.ids import new_id
from chips.client.values import Record, cut_between_words, text_in
from chips.hooks import outcomes, processes, steers, transcripts
from chips.hooks.calls import ToolCall, withdraw_leftovers
from chips.hooks.conversation import Conversation, queue, space_for
from chips.hooks.memory import digest
from chips.hooks.repository import Repository
from chips.hooks.verdict import CARRY_ON, Verdict

_TURN_ENDED = "The agent's turn ended."


def session_start(conversation: Conversation) -> Verdict:
    transcripts.skip_history(conversation, again=conversation.payload.get("source") == "resume")
    conversation.memory.forget_old_conversations()
    if _has_a_twin_at_work(conversation):
        return Verdict()
    deadline = conversation.chips.report_deadline()
    space_id = space_for(conversation.chips, Repository(conversation.cwd), deadline)
    event = _session("session.started", conversation, space_id)
    conversation.chips.request("POST", "/events", event, deadline)
    return Verdict(context=conversation.harness.briefing(conversation.payload))


def prompt(conversation: Conversation) -> Verdict:
    harness, text = conversation.harness, text_in(conversation.payload, "prompt").strip()
    transcripts.skip_history(conversation)
    with conversation.memory as state:
        carries_on = state.get("instruction") == digest(text)
        scheduled = state.get("scheduled", [])
    # Harnesses also prompt themselves, and that must not shake off a Pause or a Stop.
    if conversation.subagent or carries_on or digest(text) in scheduled:
        return Verdict()
    if harness.prompted_itself(conversation.payload, has_schedule=bool(scheduled)):
        return Verdict()
    transcripts.read_on(conversation)
    firing = digest(conversation.payload)
    with conversation.memory as state:
        # A second set of hooks finds the run that the first has just begun.
        if state.get("prompt") != [firing, state.get("gated_at")] or state["run"].get("ended"):
            _end_run(conversation, state, "The next prompt came before this one had finished.")
            conversation.begin_run(state, cut_between_words(text, 2000) or "A prompt without text")
            state |= {"told": {}, "instruction": None, "carried_on": 0}
            state |= {"prompt": [firing, state.get("gated_at")], "unsaid": [], "undelivered": {}}
    conversation.send_reports()
    return Verdict()


def after_tool(conversation: Conversation) -> Verdict:
    with conversation.memory as state:
        outcomes.record(state, ToolCall(conversation))
    if not state.get("agent"):  # Otherwise the reporter does.
        transcripts.read_on(conversation)
    words = steers.say(conversation)
    conversation.try_to_send_reports()
    return Verdict(context="\n".join(words))


def turn_end(conversation: Conversation) -> Verdict:
    if conversation.subagent or _has_a_twin_at_work(conversation):
        return Verdict()
    from chips.hooks.carrying_on import late_instruction, next_instruction

    last_words = text_in(conversation.payload, "last_assistant_message")
    last_words = cut_between_words(last_words.strip(), 20_000) or "Finished."
    is_busy, instruction = conversation.harness.has_subagents_at_work(conversation.payload), ""
    try:
        transcripts.read_on(conversation)
        with conversation.memory as state:
            withdraw_leftovers(
                state, _TURN_ENDED, lambda call: _is_over(conversation, call, is_busy)
            )
            conversation.run_in(state)["last_words"] = last_words
        conversation.send_reports()
        instruction = next_instruction(conversation, last_words, is_busy)
    finally:
        if not (instruction or is_busy):
            end_run(conversation, last_words)
            instruction = late_instruction(conversation)
        with conversation.memory as state:  # Some harnesses send it back as a prompt.
            state["instruction"] = digest(instruction.strip()) if instruction else None
            state["carried_on"] = state.get("carried_on", 0) + 1 if instruction else 0
        conversation.try_to_send_reports()
    return Verdict(CARRY_ON, instruction) if instruction else Verdict()


def failure(conversation: Conversation) -> Verdict:
    if not conversation.subagent:
        error = text_in(conversation.payload, "last_assistant_message", "error_details", "error")
        end_run(conversation, error=cut_between_words(error, 1000) or "The model's API failed.")
    return Verdict()


def interrupt(conversation: Conversation) -> Verdict:
    end_run(conversation, "Interrupted at the desk.", everything=True)
    return Verdict()


def session_end(conversation: Conversation) -> Verdict:
    transcripts.read_on(conversation)
    with conversation.memory as state:
        run = state["run"] or {}
        error = "The conversation was closed before this had finished."
        last_words = run.get("last_words", "")
        _end_run(conversation, state, last_words, "" if last_words else error, everything=True)
        if (space_id := run.get("space_id")) and not run.get("closed"):
            queue(state, _session("session.ended", conversation, space_id))
        run["closed"], state["calls"] = True, []
    conversation.send_reports()
    return Verdict()


def end_run(
    conversation: Conversation,
    summary: str = "",
    error: str = "",
    everything: bool = False,
    agent_gone: bool = False,
) -> None:
    transcripts.read_on(conversation)
    with conversation.memory as state:
        _end_run(conversation, state, summary, error, everything, agent_gone)
    conversation.try_to_send_reports()


def _end_run(
    conversation: Conversation,
    state: Record,
    summary: str,
    error: str = "",
    everything: bool = False,
    agent_gone: bool = False,
) -> None:
    """The run is still remembered, so that a late call learns from Chips how it ended."""
    run = state["run"]
    if not agent_gone:
        withdraw_leftovers(
            state, _TURN_ENDED, lambda c: everything or _is_over(conversation, c, True)
        )
    if run and not run.get("ended"):
        run["ended"] = True
        ending: Record = {"type": "run.completed", "summary": summary}
        if error := run.get("failure") or error:
            ending = {"type": "run.failed", "error": error, "agent_gone": agent_gone or None}
        queue(state, ending | {"run_id": run["id"]})
    if agent_gone:  # Such as a subagent's card, which outlived the run.
        withdraw_leftovers(state, "Nobody is waiting: the agent is gone.", lambda _: True)
    state["calls"] = [each for each in state["calls"] if not each.get("refused")]
    conversation.spool.say_that_words_wait(conversation.memory.name, False)


def _is_over(conversation: Conversation, call: Record, subagents_may_wait: bool) -> bool:
    """Where a dialog shows beside the card, its hook goes on waiting after a no at the desk."""
    if not (call.get("prompted") and conversation.harness.prompts_beside_the_card):
        return False
    return not (call.get("agent") and subagents_may_wait)


def _has_a_twin_at_work(conversation: Conversation) -> bool:
    """Whether a second set of hooks is already dealing with this very event."""
    firing = digest(conversation.payload)
    with conversation.memory as state:
        earlier, pid = state.get("at_work", (None, 0))
        if earlier == firing and processes.is_running(pid):
            return True
        state["at_work"] = firing, os.getpid()
    return False


def _session(event_type: str, conversation: Conversation, space_id: str) -> Record:
    return {
        "type": event_type,
        "idempotency_key": new_id("evt"),
        "space_id": space_id,
        "session_ref": conversation.ref or "unknown",
    }
