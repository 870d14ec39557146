"""The hooks that decide whether a tool runs. Whatever they raise is a refusal: see `main`."""

import time

from chips.client import asks
from chips.client.errors import Failure, Refused, Stopped, Unreachable
from chips.client.values import Record, cut_between_words, text_in
from chips.hooks import steers
from chips.hooks.answers import verdict_on
from chips.hooks.calls import ToolCall
from chips.hooks.cards import request_for
from chips.hooks.conversation import STOPPED, Conversation
from chips.hooks.harnesses.base import BOOKKEEPING, PLAN, QUESTION, SHELL
from chips.hooks.verdict import ALLOW, DENY, Verdict

_SECONDS_BETWEEN_LOOKS = 1


def before_tool(conversation: Conversation) -> Verdict:
    call, harness = ToolCall(conversation), conversation.harness
    call.begin("qst" if call.kind == QUESTION else "apr")
    if call.kind == BOOKKEEPING or (
        call.kind in (QUESTION, PLAN) and harness.prompts_for_questions
    ):
        call.remember(open=None)
        return _with_steers(conversation, Verdict(), _pass_by(call))
    if call.kind == QUESTION:
        from chips.hooks.questions import put_to_person

        return put_to_person(call)
    if _is_part_of_an_approved_command(call):
        call.remember(open=None)
        return Verdict(ALLOW)
    commands = harness.commands_within(conversation.payload)
    approval, run = _ask(call, request_for(call, is_unread=commands is None))
    verdict = verdict_on(approval, run, call)
    try:
        if commands and not verdict.refuses:
            verdict = _refusal_of_one(conversation, commands) or verdict
    except Exception as failure:
        _conclude(call, approval, Verdict(DENY, str(failure)))
        raise
    return _conclude(call, approval, _with_steers(conversation, verdict, run))


def expansion(conversation: Conversation) -> Verdict:
    """A prompt that names a skill runs the commands in the skill's text, with no tool call."""
    commands = conversation.harness.commands_within(conversation.payload) or []
    return _refusal_of_one(conversation, commands) or Verdict()


def desk_prompt(conversation: Conversation) -> Verdict:
    """The harness wants a person's word. With no opinion from here, its own prompt stands."""
    call = ToolCall(conversation)
    earlier = call.begin("qst" if call.kind == QUESTION else "apr", at_desk=True)
    try:
        if call.kind == QUESTION:
            from chips.hooks.questions import put_to_person

            return put_to_person(call)
        if _has_its_yes(call, earlier):
            call.remember(open=None)
            return Verdict(ALLOW)
        approval, run = _ask(call, request_for(call, at_desk=True))
    except Unreachable:
        return Verdict()
    if approval.get("decided_by") in ("harness", "level"):
        call.remember(open=None)
        return Verdict()
    verdict = verdict_on(approval, run, call, at_desk=True)
    if not verdict.refuses:
        steers.keep_for_later(conversation, [verdict.context])
        if call.kind == PLAN:  # A yes to a plan counts only with its input.
            verdict.edited = call.input
    return _conclude(call, approval, verdict, earlier.get("approval"))


def _ask(call: ToolCall, request: Record) -> tuple[Record, Record]:
    """The settled approval, and the run's state and steers as they then stand."""
    while True:
        approval = call.ask(request | {"approval_id": call.ask_id})
        if asks.is_settled(approval):
            return approval, {"state": approval.get("run_state"), "steers": approval.get("steers")}
        approval = call.wait()
        run = call.conversation.look_at(text_in(approval, "run_id"))
        if not call.must_ask_again(approval, run):
            return approval, run


def _conclude(
    call: ToolCall, approval: Record, verdict: Verdict, before: str | None = None
) -> Verdict:
    """Remember what may now run. A yes that ends in a refusal is reported as not run."""
    approval_id = approval["approval_id"]
    is_yes = approval.get("resolution") in ("approved", "edited")
    unused = [approval_id if is_yes else None, before] if verdict.refuses else []
    skipped = {"type": "approval.executed", "outcome": "skipped"}
    detail = verdict.reason.partition("\n")[0]
    call.remember(
        *(
            skipped | {"approval_id": each, "detail": cut_between_words(detail, 300)}
            for each in unused
            if each
        ),
        open=None,
        approval=approval_id,
        earlier_approval=before,
        refused=verdict.refuses,
        like=call.like if verdict.edited is None else call.likeness(verdict.edited),
    )
    if verdict.refuses:
        call.conversation.try_to_send_reports()
    return verdict


def _refusal_of_one(conversation: Conversation, commands: list[str]) -> Verdict | None:
    """Ask about each command that a skill would run, until one is refused. Then none runs."""
    asked = []
    for number, command in enumerate(commands, 1):
        payload = conversation.harness.as_a_call(command, number, conversation.payload)
        call = ToolCall(conversation, payload)
        call.begin("apr")
        effect = "A skill runs this as it loads."
        approval, run = _ask(call, request_for(call) | {"editable": False, "effect": effect})
        asked.append((call, approval))
        if (verdict := verdict_on(approval, run, call)).refuses:
            verdict.reason = f"This skill runs `{command}` as it loads. {verdict.reason}"
            for each in asked:
                _conclude(*each, verdict)
            return verdict
        _conclude(call, approval, verdict)
    return None


def _approval_of(conversation: Conversation, kept: Record) -> Record:
    """An unspent yes, as Chips has it, since the agent can write to the hooks' memory."""
    if not kept.get("approval"):
        return {}
    chips = conversation.chips
    approval = chips.request("GET", asks.path_of(kept["approval"]), None, chips.deadline())
    is_yes = approval.get("resolution") in ("approved", "edited") and not approval.get("outcome")
    return approval if is_yes else {}


def _has_its_yes(call: ToolCall, earlier: Record) -> bool:
    """Whether the yes before this prompt was to all that the prompt is about."""
    approval, harness = _approval_of(call.conversation, earlier), call.conversation.harness
    if approval.get("decided_by") not in ("person", "rule", "standing"):
        return False
    if harness.leaves_sandbox(call.payload, at_desk=True) and not (
        harness.leaves_sandbox(call.payload, at_desk=False) and approval["decided_by"] == "person"
    ):
        return False
    return call.likeness(approval.get("updated_input") or approval["action"]["input"]) == call.like


def _is_part_of_an_approved_command(call: ToolCall) -> bool:
    """A harness may report a patch that it finds in a command again. One card is enough."""
    if not (call.parent_id and (patch := text_in(call.input, "command").strip())):
        return False
    conversation = call.conversation
    calls = conversation.memory.read()["calls"]
    parent: Record = next((each for each in calls if each["use"] == call.parent_id), {})
    approval = _approval_of(conversation, parent)
    if approval.get("decided_by") != "person" or call.kind == SHELL:
        return False
    action = approval["action"]
    shown = text_in(approval.get("updated_input") or action["input"], "command")
    return patch in shown and (action["kind"] == SHELL or approval["cwd"] == conversation.cwd)


def _with_steers(conversation: Conversation, verdict: Verdict, run: Record) -> Verdict:
    new = steers.take_in(conversation, run)
    if not verdict.refuses and any(steer.get("mode") == "interrupt" for steer in new):
        verdict = Verdict(DENY, "A person interrupted the agent, so this call did not run.")
    if verdict.refuses:
        verdict.reason = "\n".join([verdict.reason, *steers.say(conversation)])
    elif not conversation.harness.hears_context_before_tool:
        steers.keep_for_later(conversation, [verdict.context], is_waiting=bool(new))
    elif new:
        verdict.context = "\n".join(filter(None, [verdict.context, *steers.say(conversation)]))
    return verdict


def _pass_by(call: ToolCall) -> Record:
    """Log a call that never asks, and return the run. Only Pause and Stop hold it up."""
    conversation = call.conversation
    step = {"type": "step.log", "step_id": call.step_id, "status": "started", "tool": call.tool}
    step |= {"title": call.tool, "idempotency_key": f"{call.ask_id}-start"}
    try:
        conversation.send_reports()
        conversation.post(step, call.run, conversation.chips.report_deadline())
    except (Unreachable, Refused):
        if call.run.get("stopped"):
            raise Stopped(STOPPED) from None
        return {}
    run = conversation.look_at(conversation.run()["id"])
    given_up = time.time() + conversation.expires_in
    while run.get("state") == "paused":
        if time.time() > given_up:
            raise Failure("The run is paused in Chips, and nobody resumed it in time.")
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        run = conversation.look_at(run["run_id"]) or run
    if run.get("state") == "cancelled":
        raise Stopped(STOPPED)
    return run
