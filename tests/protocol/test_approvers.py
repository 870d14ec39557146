"""Who may answer an ask, and handing it on."""

import pytest

from chips.core.ids import new_id
from tests.protocol.team import issue_paths, new_space, shell_rule


@pytest.fixture(scope="module")
def space_id(team):
    return new_space(team.keeper, team.member, team.guest, team.admin)


@pytest.fixture
def harness(team, space_id):
    return team.keeper.register(space_id=space_id)


def hand_on(person, approval_id, to):
    return person.send("approval.routed", approval_id=approval_id, to=to)


def test_approvers_are_resolved_to_people_in_the_space(team, harness):
    for names, people in [
        (None, [team.keeper]),
        ([], [team.keeper]),
        (["owner"], [team.keeper]),
        (["any"], [team.keeper, team.member, team.admin]),
        (["role:admin"], [team.admin]),
        (["role:guest"], [team.guest]),
        ([team.member.id.lower(), "owner"], [team.keeper, team.member]),
    ]:
        approvers = harness.ask(approvers=names)["approvers"]
        assert approvers == [person.id for person in people], names


def test_someone_who_joins_later_is_no_approver(team):
    harness = team.keeper.register()
    approval_id = harness.ask(approvers=["any"])["approval_id"]
    team.keeper.add(team.member, harness.space_id)
    assert team.member.decide(approval_id).refusal == (403, "forbidden")


def test_a_rules_list_beats_the_asks_and_binds_the_owner_too(team, harness):
    team.keeper.set_policy(harness, 1, shell_rule("ask", "make", approvers=["role:admin"]))
    approval_id = harness.ask(command="make release", approvers=["owner"])["approval_id"]
    assert team.keeper.decide(approval_id).refusal == (403, "forbidden")
    assert team.admin.decide(approval_id)["resolved_by"] == team.admin.id


def test_an_edit_cannot_reach_what_a_rule_keeps_for_others(team, harness):
    team.keeper.set_policy(harness, 1, shell_rule("ask", "make", approvers=["role:admin"]))
    edit = {"decision": "edited", "updated_input": {"command": "make release"}}
    approval_id = harness.ask(approvers=["any"])["approval_id"]
    assert team.member.decide(approval_id, **edit).refusal == (403, "forbidden")
    assert team.admin.decide(approval_id, **edit).status == 201

    handed = harness.ask(command="make all")["approval_id"]
    hand_on(team.admin, handed, team.member.id)
    assert team.member.decide(handed, **edit).status == 201


def test_handing_on_moves_the_right_to_answer(team, harness):
    approval_id = harness.ask()["approval_id"]
    assert hand_on(team.keeper, approval_id, team.member.id)["approvers"] == [team.member.id]
    assert team.keeper.decide(approval_id).status == 403
    assert hand_on(team.keeper, approval_id, "owner").status == 403
    assert team.member.decide(approval_id)["resolved_by"] == team.member.id
    assert hand_on(team.member, approval_id, "owner").status == 422


def test_an_ask_cannot_be_handed_out_of_its_space(team, harness):
    approval_id = harness.ask()["approval_id"]
    for to in (team.outsider.id, new_id("usr"), harness.id):
        assert issue_paths(hand_on(team.keeper, approval_id, to)) == ["to"]
