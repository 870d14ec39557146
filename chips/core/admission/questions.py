"""Asking a person questions, and answering them."""

from typing import Any

from attrs import evolve

from chips.core.admission import asking
from chips.core.admission.prepared import Prepared
from chips.core.draft import Draft
from chips.core.events.asks import Answer, Prompt, QuestionAnswered, QuestionAsk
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
    owner_id = asking.owner_of(draft, sender.id)
    asking.require_known_names(draft, owner_id, event.space_id, event.approvers)
    people = asking.people_for(draft, owner_id, event.space_id, event.approvers or ("owner",))
    if not people:
        raise InvalidEvent.at("approvers", "come to nobody in this space")
    expires_at = asking.deadline(draft, event.timeout_seconds)
    return draft.append(sender, evolve(event, expires_at=expires_at, put_to=people))


def still_asked(draft: Draft, question: Question) -> list[str]:
    """Those it was put to who have not left, or lost the role or group that it named."""
    named = asking.people_for(draft, question.requester_id, question.space_id, question.named)
    return [each for each in question.approvers if each in named]


def take_answers(draft: Draft, sender: Actor, event: QuestionAnswered, prepared: Prepared) -> Entry:
    question = draft.get(Question, event.ask_id)
    signature = asking.signed_by(draft, sender, event)
    if sender.kind == "person":
        if sender.id not in still_asked(draft, question):
            raise Forbidden("This question is not put to you.")
    elif question.approvers_named and event.answers:
        raise Forbidden("Only a person may answer this question. A harness may only withdraw it.")
    asking.require_open(draft, question)
    if sender.kind == "person" and not event.answers:
        raise InvalidEvent.at("answers", "must answer at least one question")
    unanswered = {prompt.question_id: prompt for prompt in prepared.whole(question).questions}
    answers = tuple(
        _fitted(answer, unanswered.pop(answer.question_id, None), f"answers[{index}]")
        for index, answer in enumerate(event.answers)
    )
    return draft.append(sender, evolve(event, **signature, answers=answers))


def _fitted(answer: Answer, prompt: Prompt | None, path: str) -> Answer:
    if prompt is None:
        raise InvalidEvent.at(f"{path}.question_id", "was not asked, or is answered twice")
    if prompt.options and not set(answer.values) <= {option.value for option in prompt.options}:
        raise InvalidEvent.at(f"{path}.values", "must be among the question's options")
    if len(answer.values) > 1 and not prompt.multi_select:
        raise InvalidEvent.at(f"{path}.values", "takes one value, as this is no multi_select")
    if answer.free_text and not prompt.allow_free_text:
        raise InvalidEvent.at(f"{path}.free_text", "is not allowed by this question")
    has_words = bool(answer.free_text and answer.free_text.strip())
    return evolve(answer, values=()) if has_words and not prompt.multi_select else answer


def expire(draft: Draft, question: Question, prepared: Prepared) -> None:
    prompts = prepared.whole(question).questions if question.on_no_answer == "use_default" else ()
    defaults = tuple(
        Answer(question_id=prompt.question_id, values=(prompt.default_value,))
        for prompt in prompts
        if prompt.default_value is not None
    )
    settle(draft, question, answers=defaults, decided_by="expiry")


def settle(draft: Draft, question: Question, **fields: Any) -> None:
    """Chips closes a question that nobody answered."""
    answer = QuestionAnswered(**asking.by_chips(question), ask_id=question.ask_id, **fields)
    draft.append(SYSTEM, answer)
