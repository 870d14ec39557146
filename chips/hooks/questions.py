"""The agent's own questions, as cards."""

from chips.client.errors import Failure, Stopped, Unreachable
from chips.client.values import Record, text_in
from chips.hooks.calls import ToolCall
from chips.hooks.conversation import STOPPED
from chips.hooks.verdict import ALLOW, DENY, Verdict


def put_to_person(call: ToolCall) -> Verdict:
    """With no answer from Chips the harness asks at the desk: a question harms nothing."""
    conversation = call.conversation
    asked = conversation.harness.questions_in(call.input)
    if not (asked and all(text_in(each, "question") for each in asked)):
        raise Failure("The hook cannot read these questions.")
    event = {
        "type": "question.ask",
        "questions": [_question(str(number), each) for number, each in enumerate(asked)],
        "timeout_seconds": conversation.expires_in,
    }
    while True:
        try:
            call.ask(event | {"ask_id": call.ask_id})
        except Unreachable:
            return Verdict()
        question = call.wait()
        if not call.must_ask_again(question, conversation.look_at(text_in(question, "run_id"))):
            break
    call.remember(open=None)
    if question.get("decided_by") == "cancel":
        raise Stopped(STOPPED)
    if question.get("decided_by") != "person":
        return Verdict()
    answers = {
        asked[int(each["question_id"])]["question"]: _words_of(each) for each in question["answers"]
    }
    if conversation.harness.prompts_for_questions:
        return Verdict(ALLOW, edited=call.input | {"answers": answers})
    # The others take no answer from a hook, but pass on why a call was refused.
    lines = [f"{prompt} Answer: {answer}" for prompt, answer in answers.items()]
    return Verdict(DENY, "\n".join(["The person answered in Chips, so do not ask again.", *lines]))


def _question(question_id: str, native: Record) -> Record:
    offered = native.get("options") or ()
    options = {text_in(each, "label"): text_in(each, "description") for each in offered}
    return {
        "question_id": question_id,
        "prompt": native["question"],
        "options": [
            {"value": label, "label": label, "description": description or None}
            for label, description in options.items()
        ],
        "multi_select": bool(native.get("multiSelect")),
        "allow_free_text": True,
    }


def _words_of(answer: Record) -> str:
    return ", ".join(
        each for each in (*(answer.get("values") or ()), answer.get("free_text")) if each
    )
