"""The hooks that only tell Chips what happened. Whatever they raise is ignored: see `main`."""

from chips.client.asks import withdrawal
from chips.client.connection import Trouble
from chips.client.values import Record, cut, new_id, text_in
from chips.hooks import steers, usage
from chips.hooks.calls import ToolCall, withdraw_leftovers
from chips.hooks.conversation import Conversation, digest, queue, space_for
from chips.hooks.repository import Repository
from chips.hooks.verdict import CARRY_ON, Verdict

_SECONDS_BETWEEN_COUNTS = 30
_AT_THE_DESK = "Answered at the desk."
_TITLE_FIELDS = ("command", "file_path", "notebook_path", "url", "pattern", "query", "description")
_STEP_TITLES = ("content", "description", "step")


def session_start(conversation: Conversation) -> Verdict:
    conversation.memory.forget_old_conversations()
    with conversation.memory as state:
        usage.skip_history(conversation, state)
    deadline = conversation.chips.report_deadline()
    space_id = space_for(conversation.chips, Repository(conversation.cwd), deadline)
    event = _session("session.started", conversation, space_id)
    conversation.chips.request("POST", "/events", event, deadline)
    return Verdict()


def prompt(conversation: Conversation) -> Verdict:
    text = text_in(conversation.payload, "prompt").strip()
    with conversation.memory as state:
        usage.skip_history(conversation, state)
        carries_on = state.pop("instruction", None) == digest(text)
    # Harnesses also prompt themselves, and that must not shake off a Pause or a Stop.
    if conversation.subagent or carries_on or text.startswith("<task-notification>"):
        return Verdict()
    _end_run(conversation, "The next prompt came before this one had finished.")
    goal = cut(text, 2000) or "A prompt without text"
    with conversation.memory as state:
        state |= {"run": conversation.new_run(goal), "told": {}}
    conversation.send_reports()
    return Verdict()


def after_tool(conversation: Conversation) -> Verdict:
    call = ToolCall(conversation)
    payload, run_id = conversation.payload, conversation.run()["id"]
    response = payload.get("tool_response")
    failure = response.get("error") if isinstance(response, dict) else None
    error = cut(text_in(payload, "error") or text_in(failure, "message"), 1000) or None
    with conversation.memory as state:
        # Of twins with no id, one that has its answer is likelier to have run.
        candidates = sorted(call.candidates(state), key=lambda each: bool(each.get("open")))
        earlier = candidates[0] if candidates else {}
        state["calls"] = [each for each in state["calls"] if each is not earlier]
        if earlier.get("open"):
            _close_as_answered(state, earlier["open"])
        if approval_id := earlier.get("approval"):
            outcome = {"outcome": "failed" if error else "executed", "detail": error}
            event = {"type": "approval.executed", "run_id": run_id, "approval_id": approval_id}
            queue(state, event | outcome, event | outcome | {"run_id": None})
        duration = payload.get("duration_ms")
        step = {
            "type": "step.log",
            "run_id": run_id,
            "step_id": earlier.get("step", call.step_id),
            "status": "failed" if error else "done",
            "title": cut(text_in(call.input, *_TITLE_FIELDS) or call.tool, 200),
            "tool": call.tool,
            "kind": call.kind,
            "duration_ms": duration if isinstance(duration, int) else None,
            "error": error,
        }
        queue(state, step)
        if plan := _plan_in(call):
            queue(state, {"type": "run.plan", "run_id": run_id, "plan": plan})
    usage.queue_usage(conversation, unless_within=_SECONDS_BETWEEN_COUNTS)
    conversation.send_reports()
    return Verdict(context="\n".join(steers.kept(conversation)))


def turn_end(conversation: Conversation) -> Verdict:
    if conversation.subagent:
        return Verdict()
    last_words = text_in(conversation.payload, "last_assistant_message", "prompt_response")
    last_words = last_words.strip() or "Finished."
    instruction = ""
    try:
        instruction = _next_instruction(conversation, last_words)
    finally:
        with conversation.memory as state:  # Gemini sends it back as a prompt.
            state["instruction"] = digest(instruction.strip()) if instruction else None
        if not instruction:
            _end_run(conversation, cut(last_words, 20_000))
        try:
            conversation.send_reports()
        except Trouble:
            pass  # The instruction matters more, and the reports are in the outbox.
    return Verdict(CARRY_ON, instruction) if instruction else Verdict()


def interrupt(conversation: Conversation) -> Verdict:
    _end_run(conversation, "Interrupted at the desk.", everything=True)
    conversation.send_reports()
    return Verdict()


def session_end(conversation: Conversation) -> Verdict:
    _end_run(conversation, "The conversation was closed before this had finished.", everything=True)
    with conversation.memory as state:
        if state["run"] and (space_id := state["run"].get("space_id")):
            queue(state, _session("session.ended", conversation, space_id))
    conversation.send_reports()
    return Verdict()


def _next_instruction(conversation: Conversation, last_words: str) -> str:
    from chips.hooks import away

    usage.queue_usage(conversation)
    with conversation.memory as state:
        withdraw_leftovers(state, "The agent's turn ended.")
    conversation.send_reports()
    run = conversation.look_at(conversation.run()["id"])
    if run.get("state") == "cancelled":
        return ""
    new = steers.untold(conversation, run, turn_is_over=True)
    if words := [*steers.kept(conversation), *steers.worded(new)]:
        return "\n".join(words)
    if not away.owner_is_away(conversation):
        return ""
    return away.next_instruction(conversation, last_words)


def _end_run(conversation: Conversation, summary: str, everything: bool = False) -> None:
    """The run is still remembered, so that a late call learns from Chips how it ended."""
    usage.queue_usage(conversation)
    with conversation.memory as state:
        withdraw_leftovers(state, "The agent's turn ended.", everything)
        if (run := state["run"]) and not run.get("ended"):
            run["ended"] = True
            queue(state, {"type": "run.completed", "run_id": run["id"], "summary": summary})


def _close_as_answered(state: Record, ask_id: str) -> None:
    """The tool ran while its card was open. Chips takes no harness's yes to some asks."""
    closing = withdrawal(ask_id, _AT_THE_DESK)
    if "decision" not in closing:
        return queue(state, closing)
    queue(state, closing | {"decision": "approved"}, closing)
    return queue(state, {"type": "approval.executed", "approval_id": ask_id, "outcome": "executed"})


def _plan_in(call: ToolCall) -> list[Record]:
    """A to-do list is the run's plan."""
    if call.tool not in ("TodoWrite", "write_todos", "update_plan"):
        return []
    items = call.input.get("todos") or call.input.get("plan") or ()
    titles = filter(None, (text_in(item, *_STEP_TITLES) for item in items))
    return [{"step_id": f"todo-{n}", "title": cut(title, 200)} for n, title in enumerate(titles, 1)]


def _session(event_type: str, conversation: Conversation, space_id: str) -> Record:
    return {
        "type": event_type,
        "idempotency_key": new_id("evt"),
        "space_id": space_id,
        "session_ref": conversation.ref or "unknown",
    }
