"""An approval that takes several people, and each way that someone might get round them."""

import pytest

from tests.protocol.team import issue_paths, new_space, shell_rule
from tests.support.callers import in_background
from tests.support.servers import ThreadServer

STAGING = {"decision": "edited", "updated_input": {"command": "make staging"}}


@pytest.fixture(scope="module")
def space_id(team):
    return new_space(team.keeper, team.member, team.guest, team.admin)


@pytest.fixture
def harness(team, space_id):
    harness = team.keeper.register(space_id=space_id)
    team.keeper.set_policy(harness, 1, shell_rule("ask", "make", quorum=2, not_requester=True))
    return harness


@pytest.fixture
def asked(harness):
    return harness.ask(command="make prod", fallback="allow")["approval_id"]


def agreed(answer):
    return [each["id"] for each in answer["agreed"]]


def test_the_wait_goes_on_until_the_count_is_met(chips, team, harness, asked):
    waiting = in_background(harness.wait, asked)
    chips.until_parked(1)
    first = team.member.decide(asked)
    assert (first["resolution"], agreed(first), first["quorum"]) == (None, [team.member.id], 2)
    assert [each["id"] for each in first["waiting_for"]] == [team.admin.id]
    team.admin.decide(asked)
    assert waiting.result()["ending"]["words"] == "Approved by Member and Admin."
    assert waiting.result().json == harness.get(f"/approvals/{asked}").json


def test_one_person_is_one_yes_on_any_device_and_a_retry_is_a_repeat(team, asked):
    path, yes = f"/approvals/{asked}/decision", {"decision": "approved"}
    assert [team.member.post(path, yes, key=asked).status for _ in range(2)] == [201, 200]
    assert team.member.post(path, {"decision": "denied"}, key=asked).status == 409
    assert "already agreed" in team.member.another_device().decide(asked).message


def test_neither_the_requester_nor_their_harness_nor_a_fallback_counts(team, harness, asked):
    assert "someone else must" in team.keeper.decide(asked).message
    assert harness.send("approval.resolved", approval_id=asked, decision="approved").status == 403
    assert team.admin.decide(asked, scope="always").status == 422
    assert harness.wait(asked, 0)["fallback"] == "deny"


def test_an_asks_own_count_holds_against_any_level_or_standing_answer(team, harness):
    team.keeper.decide(harness.ask()["approval_id"], scope="always")
    team.keeper.set_policy(harness, 3)
    asked = harness.ask(quorum=3)
    assert (asked["resolution"], asked["quorum"], asked["offers"]) == (None, 3, [])
    assert issue_paths(harness.ask(quorum=4)) == ["approvers"]


def test_one_denial_denies_even_from_someone_who_had_agreed(team, asked):
    team.member.decide(asked, **STAGING)
    denied = team.member.decide(asked, "denied")
    assert (denied["resolution"], denied["updated_input"]) == ("denied", None)
    assert denied["headline"] == "make prod"


@pytest.mark.parametrize("padding", ["", " " * 10_000])
def test_an_edit_starts_the_count_again_and_a_yes_must_name_it(team, harness, asked, padding):
    edit = {"decision": "edited", "updated_input": {"command": "make staging" + padding}}
    team.member.decide(asked)
    assert agreed(team.admin.decide(asked, **edit)) == [team.admin.id]
    assert team.member.decide(asked).json["error"]["stale"] is True
    assert team.member.decide(asked, **edit)["resolution"] == "edited"
    assert harness.wait(asked)["updated_input"] == edit["updated_input"]


def test_an_edit_cannot_turn_one_persons_ask_into_what_takes_two(team, harness):
    approval_id = harness.ask(approvers=["any"])["approval_id"]
    assert team.member.decide(approval_id, **STAGING).refusal == (403, "forbidden")


def test_a_hand_on_passes_one_unused_place_to_one_other_person(team, harness, asked):
    def hand_on(person, to):
        return person.send("approval.routed", approval_id=asked, to=to)

    for to in ("any", "owner", team.admin.id):
        assert issue_paths(hand_on(team.member, to)) == ["to"]
    team.admin.decide(asked)
    assert hand_on(team.admin, team.guest.id).status == 403
    assert set(hand_on(team.member, team.guest.id)["approvers"]) == {team.guest.id, team.admin.id}
    assert team.member.decide(asked).status == 403
    assert team.guest.decide(asked)["resolution"] == "approved"


def test_the_yes_of_someone_who_has_gone_no_longer_counts(team):
    space_id = new_space(team.keeper, team.member, team.admin)
    approval_id = team.keeper.register(space_id=space_id).ask(quorum=2)["approval_id"]
    team.member.decide(approval_id)
    team.keeper.send("membership.removed", space_id=space_id, participant_id=team.member.id)
    assert agreed(team.admin.decide(approval_id)) == [team.admin.id]


def test_yeses_that_race_across_nodes_are_each_counted_once(fresh, tmp_path):
    harness = fresh.owner.register()
    people = [fresh.owner.add(fresh.owner.invite(), harness.space_id) for _ in range(3)]
    with ThreadServer(fresh.database_url, tmp_path / "other") as other:
        for racers, resolution in [(people[:1], None), (people, "approved")] * 4:
            approval_id = harness.ask(quorum=2)["approval_id"]
            racing = [
                in_background(person.on(node).decide, approval_id)
                for person in racers
                for node in (fresh, other)
            ]
            landed = [future.result().status for future in racing].count(201)
            approval = harness.wait(approval_id, 0)
            assert approval["resolution"] == resolution
            assert landed == len(set(agreed(approval))) == min(len(racers), 2)
    assert fresh.owner.verify()["problem"] is None


def test_an_ask_cannot_choose_guests_to_make_up_an_admins_count(team):
    guests = [team.guest, team.admin.invite("guest")]
    space_id = new_space(team.keeper, team.member, team.admin, *guests)
    harness = team.keeper.register(space_id=space_id)
    team.admin.set_policy(harness, 1, shell_rule("ask", "make", quorum=2, not_requester=True))
    asked = harness.ask(command="make prod", approvers=[each.id for each in guests])["approval_id"]
    people = *guests, team.member, team.admin
    assert [each.decide(asked)["resolution"] for each in people] == [None, None, None, "approved"]
