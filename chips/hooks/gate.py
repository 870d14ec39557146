"""The hooks that decide whether a tool runs. Whatever they raise is a refusal: see `main`."""

import time

from chips.client.asks import is_settled
from chips.client.connection import Refused, Trouble, Unreachable
from chips.client.values import Record, cut, encode, new_id, text_in
from chips.hooks import steers
from chips.hooks.calls import ToolCall
from chips.hooks.cards import request_for
from chips.hooks.conversation import Conversation, Stopped, digest
from chips.hooks.files import paths_in
from chips.hooks.harnesses.base import BOOKKEEPING, PLAN, QUESTION, WRITE
from chips.hooks.verdict import ALLOW, DENY, NO_OPINION, STOP, Verdict

STOPPED = "A person stopped this run in Chips. ToolCall no more tools, and end your turn now."
_SECONDS_BETWEEN_LOOKS = 1


def before_tool(conversation: Conversation) -> Verdict:
    call, harness = ToolCall(conversation), conversation.harness
    if call.kind == BOOKKEEPING or (
        call.kind in (QUESTION, PLAN) and harness.prompts_for_questions
    ):
        return _with_steers(conversation, Verdict(), _pass_by(call))
    if call.kind == QUESTION:
        from chips.hooks.questions import put_to_person

        return put_to_person(call)
    if _was_approved_as_a_command(call):
        return Verdict(ALLOW)
    approval, run = _ask(call, at_desk=False)
    verdict = _with_steers(conversation, _verdict_on(approval, run, call), run)
    if verdict.refuses:
        call.forget()
    else:
        final = call.input if verdict.edited is None else verdict.edited
        call.remember(
            open=None,
            approval=approval["approval_id"],
            yes=approval["decided_by"] if verdict.decision == ALLOW else None,
            like=call.likeness(final),
            files=_files(call, final),
        )
    return verdict


def desk_prompt(conversation: Conversation) -> Verdict:
    """The harness wants a person's word. With no opinion from here, its own prompt stands."""
    call = ToolCall(conversation)
    with conversation.memory as state:
        earlier = next((each for each in call.candidates(state) if not each.get("prompted")), {})
        earlier["prompted"] = True
    call.step_id = earlier.get("step", call.step_id)
    if earlier.get("yes"):
        return Verdict(ALLOW)
    call.remember(prompted=True)
    try:
        if call.kind == QUESTION:
            from chips.hooks.questions import put_to_person

            return put_to_person(call)
        approval, run = _ask(call, at_desk=True)
    except Unreachable:
        return Verdict()
    if approval.get("decided_by") in ("harness", "level"):
        return Verdict()
    verdict = _verdict_on(approval, run, call)
    if verdict.refuses:
        call.forget()
    elif verdict.edited is not None and not conversation.harness.edits_at_desk_prompt:
        return _run_this_instead(verdict.edited)
    else:
        call.remember(open=None, approval=approval["approval_id"])
        steers.keep_for_later(conversation, [verdict.context] if verdict.context else [])
        if call.kind == PLAN:  # Claude Code ignores a yes to a plan that comes without input.
            verdict.edited = call.input
    return verdict


def _ask(call: ToolCall, at_desk: bool) -> tuple[Record, Record]:
    """The settled approval, and the run's state and steers as they then stand."""
    approval_id = new_id("apr")
    approval = call.ask(approval_id, request_for(call, approval_id, at_desk))
    if is_settled(approval):
        return approval, {"state": approval.get("run_state"), "steers": approval.get("steers")}
    approval = call.wait(approval_id)
    return approval, call.conversation.look_at(text_in(approval, "run_id"))


def _verdict_on(approval: Record, run: Record, call: ToolCall) -> Verdict:
    resolution, decided_by = approval.get("resolution"), approval.get("decided_by")
    person = text_in(approval, "resolved_by_name") or "A person"
    reason = text_in(approval, "reason")
    if decided_by == "cancel" or run.get("state") == "cancelled":
        call.conversation.note_on(call.conversation.run(), stopped=True)
        return Verdict(STOP, STOPPED)
    if resolution == "expired":
        return Verdict(
            DENY,
            "Nobody answered in Chips before the ask expired, so this call did not run."
            " Nobody refused it either: say what you were waiting for.",
        )
    if decided_by == "harness":
        return Verdict(
            DENY, "This ask was closed with the harness's own token, which is not a person's yes."
        )
    if resolution == "denied":
        who = person if decided_by == "person" else "A rule"
        return Verdict(DENY, f"{who} denied this call in Chips{f': {reason}' if reason else '.'}")
    if resolution == "approved" and decided_by == "level":
        return Verdict(NO_OPINION)
    if resolution == "approved" and decided_by in ("rule", "standing"):
        return Verdict(ALLOW)
    said = f" They add: {reason}" if reason else ""
    if resolution == "approved" and decided_by == "person":
        return Verdict(ALLOW, context=said and f"{person} approved this call in Chips.{said}")
    if resolution == "edited" and decided_by == "person":
        return _edit(call, approval.get("updated_input"), f"{person} edited this call.{said}")
    raise Trouble("Chips's answer is not a decision that this hook knows.")


def _edit(call: ToolCall, edited: object, said: str) -> Verdict:
    from chips.hooks.shells import start_up_noise

    # A harness that cannot read the edit runs the original.
    if not (edited and isinstance(edited, dict)) or start_up_noise(call.conversation.harness):
        return _run_this_instead(edited)
    shown = cut(encode(edited).decode(), 4000)
    return Verdict(ALLOW, edited=edited, context=f"{said} What runs instead: {shown}")


def _run_this_instead(edited: object) -> Verdict:
    return Verdict(
        DENY,
        "A person edited this call in Chips, but the harness cannot take the edit, so nothing ran."
        f" ToolCall the tool again with this input: {encode(edited).decode()}",
    )


def _with_steers(conversation: Conversation, verdict: Verdict, run: Record) -> Verdict:
    new = steers.untold(conversation, run)
    if not verdict.refuses and any(steer.get("mode") == "interrupt" for steer in new):
        verdict = Verdict(DENY, "A person interrupted you, so this call did not run.")
    words = [each for each in (verdict.context, *steers.worded(new)) if each]
    if verdict.refuses:
        verdict.reason = "\n".join([verdict.reason, *steers.kept(conversation), *words])
    elif conversation.harness.hears_context_before_tool:
        verdict.context = "\n".join(words)
    else:
        steers.keep_for_later(conversation, words)
    return verdict


def _pass_by(call: ToolCall) -> Record:
    """Log a call that never asks, and return the run. Only Pause and Stop hold it up."""
    conversation = call.conversation
    call.remember()
    step = {"type": "step.log", "step_id": call.step_id, "status": "started", "tool": call.tool}
    step |= {"title": call.tool, "idempotency_key": new_id("evt")}
    try:
        conversation.post(step, conversation.chips.report_deadline())
    except (Unreachable, Refused):
        return {}
    run = conversation.look_at(conversation.run()["id"])
    given_up = time.time() + conversation.expires_in
    while run.get("state") == "paused":
        if time.time() > given_up:
            raise Trouble("The run is paused in Chips, and nobody resumed it in time.")
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        run = conversation.look_at(run["run_id"]) or run
    if run.get("state") == "cancelled":
        raise Stopped
    return run


def _files(call: ToolCall, tool_input: Record) -> str | None:
    return digest(paths_in(tool_input, call.conversation.cwd)) if call.kind == WRITE else None


def _was_approved_as_a_command(call: ToolCall) -> bool:
    """Codex reports a patch that it finds in a shell command twice. One card is enough."""
    if not (parent_id := text_in(call.conversation.payload, "parent_tool_use_id")):
        return False
    calls = call.conversation.memory.read()["calls"]
    parent: Record = next((each for each in calls if each["use"] == parent_id), {})
    same_files = parent.get("files") in (None, _files(call, call.input))
    if not (call.tool == "apply_patch" and parent.get("yes") == "person" and same_files):
        return False
    call.step_id = parent["step"]
    call.remember(use=call.use_id, like=call.likeness(call.input))
    return True
