"""Asking a person questions, and answering them."""

from attrs import evolve

from chips.core.admission import asking
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events.asks import Answer, DecidedBy, Prompt, QuestionAnswered, QuestionAsk
from chips.core.log import SYSTEM, Actor, Entry
from chips.core.records.asks import Question
from chips.core.refusals import Forbidden, InvalidEvent


def ask_questions(draft: Draft, sender: Actor, event: QuestionAsk, _: Prepared) -> Entry:
    assert event.space_id
    asking.require_unused(draft, "ask_id", event.ask_id)
    ids = {prompt.question_id for prompt in event.questions}
    if not ids or len(ids) < len(event.questions):
        raise InvalidEvent.at("questions", "must be one or more, each with its own question_id")
    for index, prompt in enumerate(event.questions):
        if not (prompt.options or prompt.allow_free_text):
            raise InvalidEvent.at(f"questions[{index}]", "needs options or allow_free_text")
    asking.require_room(draft, sender.id)
    people = asking.approvers_for(draft, sender.id, event.space_id, event.approvers)
    expires_at = asking.deadline(draft, event.timeout_seconds)
    return draft.append(sender, evolve(event, expires_at=expires_at, put_to=people))


def take_answers(draft: Draft, sender: Actor, event: QuestionAnswered, _: Prepared) -> Entry:
    question = draft.get(Question, event.ask_id)
    signature = asking.signed_by(draft, sender, event)
    if sender.kind == "person":
        asking.require_approver(sender, question)
    elif question.approvers_named and event.answers:
        raise Forbidden("Only a person may answer this question. A harness may only withdraw it.")
    asking.require_open(draft, question)
    if sender.kind == "person" and not event.answers:
        raise InvalidEvent.at("answers", "must answer at least one question")
    unanswered = {prompt.question_id: prompt for prompt in question.questions}
    for index, answer in enumerate(event.answers):
        _require_fit(answer, unanswered.pop(answer.question_id, None), f"answers[{index}]")
    return draft.append(sender, evolve(event, **signature))


def _require_fit(answer: Answer, prompt: Prompt | None, path: str) -> None:
    if prompt is None:
        raise InvalidEvent.at(f"{path}.question_id", "was not asked, or is answered twice")
    if prompt.options and not set(answer.values) <= {option.value for option in prompt.options}:
        raise InvalidEvent.at(f"{path}.values", "must be among the question's options")
    if len(answer.values) > 1 and not prompt.multi_select:
        raise InvalidEvent.at(f"{path}.values", "takes one value, as this is no multi_select")
    if answer.free_text and not prompt.allow_free_text:
        raise InvalidEvent.at(f"{path}.free_text", "is not allowed by this question")


def settle(draft: Draft, question: Question, decided_by: DecidedBy) -> None:
    """Chips closes a question that nobody answered."""
    use_defaults = decided_by == "expiry" and question.on_no_answer == "use_default"
    defaults = tuple(
        Answer(question_id=prompt.question_id, values=(prompt.default_value,))
        for prompt in question.questions
        if use_defaults and prompt.default_value is not None
    )
    answer = QuestionAnswered(
        **asking.by_chips(question), ask_id=question.ask_id, answers=defaults, decided_by=decided_by
    )
    draft.append(SYSTEM, answer)
