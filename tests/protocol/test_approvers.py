"""Who may answer an ask, and handing it on."""

import pytest

from chips.core.ids import new_id
from tests.protocol.team import issue_paths, new_space, question, shell_rule
from tests.support.callers import Harness
from tests.support.servers import ThreadServer, until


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
        (["ANY"], [team.keeper, team.member, team.admin]),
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


@pytest.mark.parametrize("send", [Harness.ask, question])
def test_an_ask_whose_own_approvers_come_to_nobody_is_refused(team, harness, send):
    for names in ([team.outsider.id], ["role:nobody-has-this"], ["group:none"]):
        refused = send(harness, approvers=names)
        assert issue_paths(refused) == ["approvers"] and "nobody" in refused.message


def test_a_rule_whose_approvers_come_to_nobody_denies(team, harness):
    team.keeper.set_policy(harness, 1, shell_rule("ask", "make", approvers=[team.outsider.id]))
    asked = harness.ask(command="make deploy")
    assert asked["resolution"] == "denied" and "Nobody can approve" in asked["reason"]


def test_those_whom_an_admins_rule_names_join_as_guests_and_cannot_be_put_out(team):
    harness = team.member.register()
    team.admin.set_policy(harness, 1, shell_rule("ask", "make", approvers=[team.admin.id]))
    asked = harness.ask(command="make deploy", approvers=["owner"])
    assert asked["approvers"] == [team.admin.id]
    joined = harness.events(type="membership.added", space_id=harness.space_id)[-1]
    assert (joined["participant_id"], joined["role"]) == (team.admin.id, "guest")
    team.member.send("membership.removed", space_id=harness.space_id, participant_id=team.admin.id)
    assert team.member.decide(asked["approval_id"]).status == 403
    assert team.admin.decide(asked["approval_id"])["resolution"] == "approved"


def test_the_requester_cannot_pick_among_those_whom_an_admins_rule_names(team):
    harness, named = team.member.register(), [team.keeper.id, team.outsider.id]
    team.admin.set_policy(harness, 1, shell_rule("ask", "make", approvers=named))
    approval_id = harness.ask(command="make deploy")["approval_id"]
    team.member.send("membership.removed", space_id=harness.space_id, participant_id=named[0])
    assert team.keeper.decide(approval_id, "denied")["resolution"] == "denied"


def test_a_members_rule_adds_to_an_admins_and_never_stands_in_for_it(team):
    harness = team.member.register()
    theirs = shell_rule("ask", "make", approvers=[team.admin.id])
    team.admin.set_policy(harness, 1, theirs)
    team.member.set_policy(harness, 1, shell_rule("ask", "make", approvers=["owner"]), theirs)
    approval_id = harness.ask(command="make deploy")["approval_id"]
    assert (team.member.decide(approval_id)["resolution"]) is None
    assert team.admin.decide(approval_id)["resolution"] == "approved"


def test_the_requesters_new_rule_does_not_settle_what_waits_for_someone_else(team, harness):
    run_id = harness.start_run()
    approval_id = harness.ask(run_id, approvers=[team.member.id])["approval_id"]
    team.keeper.send("run.pause", run_id=run_id)
    team.keeper.set_policy(harness, 3)
    team.keeper.send("run.resume", run_id=run_id)
    assert harness.wait(approval_id, 0)["resolution"] is None


def test_the_owner_or_an_admin_can_always_deny(team, harness):
    for person, status in [(team.keeper, 201), (team.admin, 201), (team.guest, 403)]:
        approval_id = harness.ask(approvers=[team.member.id])["approval_id"]
        assert person.get(f"/approvals/{approval_id}")["may_deny"] is (status == 201)
        assert person.decide(approval_id).status == 403
        assert person.decide(approval_id, "denied").status == status


def test_an_admin_closes_a_stuck_ask_without_entering_its_space(team):
    approval_id, ask_id = team.harness.ask()["approval_id"], question(team.harness)["ask_id"]
    for path in (f"/approvals/{approval_id}", f"/questions/{ask_id}"):
        statuses = [each.delete(path).status for each in (team.outsider, team.member, team.admin)]
        assert statuses == [404, 403, 200]
        assert team.harness.get(path)["ending"]["code"] == "denied"
        assert team.admin.get(path).status == 404


def test_a_hand_on_carries_its_note_and_author(team, harness):
    approval_id = harness.ask()["approval_id"]
    team.keeper.send("approval.routed", approval_id=approval_id, to=team.member.id, reason="Yours")
    handed = team.member.get(f"/approvals/{approval_id}")["handed_on"]
    assert handed == {"by": team.keeper.id, "by_name": "Keeper", "note": "Yours"}


def test_an_ask_goes_back_when_whoever_was_handed_it_goes(team):
    harness = team.keeper.register()
    leaver = team.keeper.add(team.admin.invite(), harness.space_id)
    approval_id = harness.ask()["approval_id"]
    hand_on(team.keeper, approval_id, leaver.id)
    team.admin.delete(f"/people/{leaver.id}")
    assert harness.wait(approval_id, 0)["approvers"] == [team.keeper.id]


def test_an_ask_closes_when_the_only_one_whom_an_admins_rule_named_is_removed(team):
    harness, leaver = team.member.register(), team.admin.invite()
    team.admin.set_policy(harness, 1, shell_rule("ask", "make", approvers=[leaver.id]))
    approval_id = harness.ask(command="make deploy")["approval_id"]
    team.admin.delete(f"/people/{leaver.id}")
    assert harness.wait(approval_id, 0)["ending"]["code"] == "unanswerable"


def test_reminders_and_escalation_outlive_a_restart_and_happen_once_on_two_nodes(fresh, tmp_path):
    owner = fresh.owner
    harness, first, further = owner.register(), owner.invite(), owner.invite(name="On call")
    timers = {"remind_after": 60, "escalate_after": 120, "escalate_to": [further.id]}
    owner.set_policy(harness, 1, shell_rule("ask", "make", approvers=[first.id], **timers))
    approval_id = harness.ask(command="make deploy")["approval_id"]
    assert further.decide(approval_id).status == 403
    fresh.stop()
    other = ThreadServer(fresh.database_url, tmp_path / "other")
    fresh.clock_ahead = other.clock_ahead = 130
    with other:
        fresh.start()
        until(lambda: harness.wait(approval_id, 0)["escalated_at"])
        assert harness.wait(approval_id, 0)["approvers"] == [first.id, further.id]
        assert further.decide(approval_id)["resolution"] == "approved"
    logged = [
        event["type"] for event in harness.events(type="approval.reminded,approval.escalated")
    ]
    assert logged == ["approval.reminded", "approval.escalated"]


def test_an_asks_own_escalation_reaches_neither_past_a_rule_nor_the_requester(team, harness):
    team.keeper.set_policy(harness, 1, shell_rule("ask", "make", approvers=[team.admin.id]))
    soon = {"escalate_after": 0.01, "escalate_to": ["any"]}
    ruled = harness.ask(command="make deploy", **soon)["approval_id"]
    own = harness.ask(approvers=[team.member.id], **soon)["approval_id"]
    until(lambda: harness.wait(own, 0)["escalated_at"])
    assert harness.wait(own, 0)["approvers"] == [team.member.id, team.admin.id]
    assert harness.wait(ruled, 0)["approvers"] == [team.admin.id]
