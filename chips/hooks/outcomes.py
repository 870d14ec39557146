"""What ran, compared with what was asked and approved."""

import os
import time

from chips.client.asks import withdrawal
from chips.client.values import Record, cut_between_words, encode, text_in
from chips.hooks.calls import ToolCall
from chips.hooks.conversation import Conversation, queue
from chips.hooks.harnesses.base import AFTER_TOOL, BOOKKEEPING, PLAN, QUESTION
from chips.hooks.memory import digest

_TITLE_FIELDS = ("command", "file_path", "notebook_path", "url", "pattern", "query", "description")
_LARGEST_INPUT = 100_000
_TWINS_REMEMBERED = 8


def take_in_spool(conversation: Conversation) -> None:
    harness, chips = conversation.harness, conversation.chips
    event = next(name for name, moment in harness.moments.items() if moment == AFTER_TOOL)
    conversation.spool.wait_for_writers()
    with conversation.memory as state:
        # Files are deleted only once the state is written, so another hook may find them still.
        before, taken = state.get("taken", {}), {}
        for path, written, raw in conversation.spool.inputs(mentioning=conversation.ref):
            try:
                after = Conversation(harness, chips, raw, text_in(raw, "hook_event_name") or event)
                if after.memory.name != conversation.memory.name:
                    continue
                if before.get(path) != written:
                    record(state, ToolCall(after))
            except Exception:
                pass  # Kept, it would fail every later hook, the gate too.
            taken[path] = written
        state["taken"] = taken
    for path in taken:
        try:
            os.unlink(path)
        except FileNotFoundError:
            continue


def record(state: Record, call: ToolCall) -> None:
    """Queue the reports on a call that has run."""
    kept, firing = _remembered(state, call), digest(call.payload)
    recorded: Record = state.get("recorded", {})
    if recorded.get(firing, 0) > kept.get("at", 0):
        return  # A second set of hooks is saying the same.
    recent = [each for each in recorded.items() if each[0] != firing][-_TWINS_REMEMBERED:]
    state["recorded"] = dict([*recent, (firing, time.time())])

    response = call.payload.get("tool_response")
    failure = response.get("error") if isinstance(response, dict) else None
    error = (
        cut_between_words(text_in(call.payload, "error") or text_in(failure, "message"), 1000)
        or None
    )
    outcome = {"outcome": "failed" if error else "executed", "detail": error}
    others = [each for each in state["calls"] if each is not kept and _go_together(each, call)]
    # A parent stays, since it may have an after-tool hook of its own.
    over = [kept, *(each for each in others if each["use"] != call.parent_id)]
    state["calls"] = [each for each in state["calls"] if each not in over]
    call.step_id = kept.get("step", call.step_id)
    if not kept:
        call.note_as_heard(state)
    why = _fault(kept, call)
    if kept.get("open"):
        _close(state, kept["open"], is_answered=not why)
        kept["approval"], kept["earlier_approval"] = kept["open"], kept.get("approval")
    for each in (kept, *others):
        is_changed = each.get("tool") == call.tool and _is_changed(each, call)
        skipped = {"outcome": "skipped", "detail": "Another input ran in its place."}
        for approval_id in (each.get("earlier_approval"), each.get("approval")):
            if approval_id and approval_id.startswith("apr_"):
                event = {"type": "approval.executed", "approval_id": approval_id}
                queue(state, event | (skipped if is_changed and not each["parent"] else outcome))
    for each in others:
        each["approval"] = None
    if why:
        report_unapproved(state, call, why, kept.get("approval") or kept.get("unanswered"))
    _report_step(state, call, error)


def report_unapproved(state: Record, call: ToolCall, why: str, asked: str | None = None) -> None:
    text = encode(call.input).decode()
    ran = call.input if len(text) <= _LARGEST_INPUT else cut_between_words(text, _LARGEST_INPUT)
    event = _step("step.unapproved", state, call) | {"why": why, "approval_id": asked}
    if call.use_id:  # Both the transcript and the after-tool hook may find it.
        event["idempotency_key"] = digest(call.conversation.ref, call.use_id, call.tool, why)
    queue(state, event | {"action": {"kind": call.kind, "input": ran}})


def _remembered(state: Record, call: ToolCall) -> Record:
    """The call as its earlier hooks knew it: with this input if possible, else with any."""
    newest_first = state["calls"][::-1]
    if call.use_id:
        changed = [each for each in newest_first if each["use"] == call.use_id]
    else:
        changed = [each for each in newest_first if each.get("tool") == call.tool]
        changed = [each for each in changed if each.get("approval") and not each.get("refused")]
    # Of calls that are alike, one that was allowed is likelier to have run.
    alike = sorted(call.candidates(state), key=lambda e: bool(e.get("open") or _was_blocked(e)))
    return next(iter(alike + changed), {})


def _was_blocked(kept: Record) -> bool:
    return bool(kept.get("refused") or (kept.get("unanswered") and not kept.get("prompted")))


def _go_together(kept: Record, call: ToolCall) -> bool:
    """A skill's commands run with the skill, and a command with the patch that it holds."""
    if not (call.use_id and kept["use"]) or kept.get("open") or _was_blocked(kept):
        return False
    return kept["use"] in (call.use_id, call.parent_id) or kept.get("parent") == call.use_id


def _is_changed(kept: Record, call: ToolCall) -> bool:
    # Harnesses add the answers to a question's input, and the text to a plan's.
    # With no `tool`, release 0.1 remembered the call, and digested its input in another way.
    return call.kind not in (QUESTION, PLAN) and "tool" in kept and kept["like"] != call.like


def _fault(kept: Record, call: ToolCall) -> str | None:
    if call.kind in (BOOKKEEPING, QUESTION):
        return None
    if not kept:
        return "unasked"
    if kept.get("refused"):
        return "refused"
    if (kept.get("open") or kept.get("unanswered")) and not kept.get("prompted"):
        return "unanswered"
    return "changed" if _is_changed(kept, call) else None


def _close(state: Record, ask_id: str, is_answered: bool) -> None:
    """The tool ran while its card was open. Chips takes no harness's yes to some asks."""
    why = "Answered at the desk." if is_answered else "The harness ran it without waiting."
    closing = withdrawal(ask_id, why)
    as_a_yes = [closing | {"decision": "approved"}] if is_answered and "decision" in closing else []
    queue(state, *as_a_yes, closing)


def _step(event_type: str, state: Record, call: ToolCall) -> Record:
    return {
        "type": event_type,
        "run_id": call.conversation.run_in(state)["id"],
        "step_id": call.step_id,
        "title": cut_between_words(text_in(call.input, *_TITLE_FIELDS) or call.tool, 200),
        "tool": call.tool,
    }


def _report_step(state: Record, call: ToolCall, error: str | None) -> None:
    duration = call.payload.get("duration_ms")
    step = _step("step.log", state, call) | {
        "status": "failed" if error else "done",
        "kind": call.kind,
        "duration_ms": duration if isinstance(duration, int) else None,
        "error": error,
    }
    queue(state, step)
    if titles := call.conversation.harness.to_dos(call.tool, call.input):
        plan = [
            {"step_id": f"todo-{n}", "title": cut_between_words(t, 200)}
            for n, t in enumerate(titles, 1)
        ]
        queue(state, {"type": "run.plan", "run_id": step["run_id"], "plan": plan})
