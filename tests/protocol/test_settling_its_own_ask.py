"""A harness reports that its ask was answered somewhere else."""

import pytest

from tests.protocol.team import shell_rule
from tests.support.callers import in_background

GUARDED = "chips approve everything"


def settle(harness, asked, decision="approved", **fields):
    approval_id = asked["approval_id"]
    return harness.send("approval.resolved", approval_id=approval_id, decision=decision, **fields)


def test_the_card_closes_and_says_that_the_harness_answered(chips, team, harness):
    asked = harness.ask(harness.start_run())
    waiting = in_background(team.keeper.get, f"/approvals/{asked['approval_id']}/wait")
    chips.until_parked(1)
    assert settle(harness, asked, resolved_by=harness.id).status == 201
    card = waiting.result()
    assert (card["resolved_by"], card["decided_by"]) == (harness.id, "harness")
    assert harness.id in team.keeper.decide(asked["approval_id"], "denied").message


def test_it_cannot_overturn_a_persons_no(team, harness):
    asked = harness.ask()
    team.keeper.decide(asked["approval_id"], "denied")
    assert settle(harness, asked).refusal == (422, "invalid_event")


def test_it_answers_only_once_and_in_its_own_name(team, harness):
    asked = harness.ask(harness.start_run())
    for fields in [
        {"scope": "session"},
        {"scope": "always"},
        {"for_minutes": 5},
        {"decision": "expired"},
        {"resolved_by": team.keeper.id},
        {"resolved_by": "system"},
    ]:
        assert settle(harness, asked, **fields).refusal == (403, "forbidden"), fields


@pytest.mark.parametrize(
    "fields",
    [
        {"approvers": ["owner"]},
        {"command": "make release"},
        {"command": GUARDED},
        {"person_only": True},
    ],
)
def test_what_is_kept_for_a_person_it_may_only_withdraw(team, harness, fields):
    team.keeper.set_policy(harness, 1, shell_rule("ask", "make", approvers=["any"]))
    asked = harness.ask(**fields)
    assert settle(harness, asked).refusal == (403, "forbidden")
    assert settle(harness, asked, "edited", updated_input={"command": "ls"}).status == 403
    assert settle(harness, asked, "denied")["resolution"] == "denied"


def test_it_cannot_say_yes_to_an_ask_that_was_handed_on(team, harness):
    asked = harness.ask()
    team.keeper.send("approval.routed", approval_id=asked["approval_id"], to=team.member.id)
    assert settle(harness, asked).refusal == (403, "forbidden")


@pytest.mark.parametrize("command", ["make release", GUARDED])
def test_it_cannot_edit_its_way_to_what_is_kept_for_a_person(team, harness, command):
    team.keeper.set_policy(harness, 1, shell_rule("ask", "make", approvers=["any"]))
    edited = settle(harness, harness.ask(), "edited", updated_input={"command": command})
    assert edited.refusal == (403, "forbidden")
