"""Questions: their answers, defaults and timeouts."""

import pytest

from tests.protocol.team import ANSWERS, QUESTIONS, answer, issue_paths, question
from tests.support.callers import in_background

OPEN_ENDED = {"question_id": "why", "prompt": "Why?"}


def wait(harness, ask_id, timeout=30):
    return harness.get(f"/questions/{ask_id}/wait", timeout=timeout)


def test_a_parked_wait_is_woken_by_the_answer(chips, team, harness):
    prompts = [QUESTIONS[0] | {"multi_select": True}, OPEN_ENDED]
    ask_id = question(harness, questions=prompts)["ask_id"]
    pending = wait(harness, ask_id, 0.01)
    assert (pending["state"], pending["answers"], pending["timed_out"]) == ("pending", None, False)

    waiting = in_background(wait, harness, ask_id)
    chips.until_parked(1)
    answers = [
        {"question_id": "target", "values": ["staging", "production"]},
        {"question_id": "why", "values": [], "free_text": "To be sure"},
    ]
    answer(team.keeper, ask_id, answers)
    woken = waiting.result()
    assert (woken["state"], woken["answers"], woken["timed_out"]) == ("resolved", answers, False)
    assert woken.json == harness.get(f"/questions/{ask_id}").json


def test_the_first_answer_wins_and_the_second_is_told_whose_it_was(team, harness):
    ask_id = question(harness, approvers=["any"])["ask_id"]
    answer(team.member, ask_id)
    second = answer(team.keeper, ask_id)
    assert second.refusal == (422, "invalid_event")
    assert team.member.id in second.message


@pytest.mark.parametrize(
    ("on_no_answer", "answers", "run_state"),
    [
        ("use_default", [{"question_id": "target", "values": ["staging"]}], "running"),
        ("continue", [], "running"),
        ("cancel", [], "cancelled"),
    ],
)
def test_what_follows_when_nobody_answers(team, harness, on_no_answer, answers, run_state):
    run_id = harness.start_run()
    fields = {"timeout_seconds": 0.01, "on_no_answer": on_no_answer}
    ask_id = question(harness, run_id, questions=[*QUESTIONS, OPEN_ENDED], **fields)["ask_id"]
    lapsed = wait(harness, ask_id)
    assert (lapsed["timed_out"], lapsed["answers"]) == (True, answers)
    assert harness.get(f"/runs/{run_id}")["state"] == run_state
    assert "expired" in answer(team.keeper, ask_id).message


@pytest.mark.parametrize(
    ("answers", "path"),
    [
        ([], "answers"),
        ([{"question_id": "other", "values": ["staging"]}], "answers[0].question_id"),
        (ANSWERS * 2, "answers[1].question_id"),
        ([{"question_id": "target", "values": ["moon"]}], "answers[0].values"),
        ([{"question_id": "target", "values": ["staging", "production"]}], "answers[0].values"),
        ([{"question_id": "target", "free_text": "The moon"}], "answers[0].free_text"),
    ],
)
def test_an_answer_must_fit_what_was_asked(team, answers, path):
    assert issue_paths(answer(team.keeper, question(team.harness)["ask_id"], answers)) == [path]


@pytest.mark.parametrize("prompts", [[], QUESTIONS * 2, [OPEN_ENDED | {"allow_free_text": False}]])
def test_a_question_that_nobody_could_answer_is_refused(team, prompts):
    assert issue_paths(question(team.harness, questions=prompts))[0].startswith("questions")


def test_a_harness_may_only_withdraw_a_question_that_names_approvers(harness):
    ask_id = question(harness, approvers=["owner"])["ask_id"]
    assert harness.send("question.answered", ask_id=ask_id, answers=ANSWERS).status == 403
    withdrawn = harness.send("question.answered", ask_id=ask_id, answers=[])
    assert (withdrawn["state"], withdrawn["resolved_by"]) == ("resolved", harness.id)


@pytest.mark.parametrize(("several", "values"), [(False, []), (True, ["staging"])])
def test_words_replace_a_picked_option_where_one_answer_is_taken(team, harness, several, values):
    prompt = QUESTIONS[0] | {"allow_free_text": True, "multi_select": several}
    ask_id = question(harness, questions=[prompt])["ask_id"]
    given = {"question_id": "target", "values": ["staging"], "free_text": "The canary"}
    assert answer(team.keeper, ask_id, [given])["answers"] == [given | {"values": values}]


def test_someone_who_loses_the_role_that_a_question_named_no_longer_answers_it(team):
    harness = team.keeper.register()
    first, second = (team.keeper.add(team.admin.invite("admin"), harness.space_id) for _ in "ab")
    ask_id = question(harness, approvers=["role:admin"])["ask_id"]
    team.admin.post(f"/people/{first.id}/role", {"role": "member"})
    assert answer(first, ask_id).status == 403
    team.admin.post(f"/people/{second.id}/role", {"role": "member"})
    assert wait(harness, ask_id, 0)["ending"]["code"] == "unanswerable"
