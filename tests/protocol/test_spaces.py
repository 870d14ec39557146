"""Spaces, their members, and a harness's one door."""

import pytest

from chips.core.ids import new_id
from chips.live.fanout import EVERYTHING
from tests.protocol.team import issue_paths, new_space
from tests.support.callers import in_background


def door(harness, key, title="A worktree"):
    return harness.post(f"/harnesses/{harness.id}/spaces", {"key": key, "title": title})


def space(caller, space_id):
    return next((s for s in caller.get("/spaces")["spaces"] if s["space_id"] == space_id), None)


def remove(owner, member, space_id):
    return owner.send("membership.removed", space_id=space_id, participant_id=member.id)


def test_the_door_opens_a_direct_space_for_the_owner_and_then_finds_it(team, harness):
    opened, found = door(harness, "/src/app"), door(harness, "/src/app", "Another title")
    assert (opened.status, found.status, found.json) == (201, 200, opened.json)
    assert (opened["key"], opened["title"]) == ("/src/app", "A worktree")
    stored = space(team.keeper, opened["space_id"])
    assert (stored["kind"], stored["key"]) == ("direct", f"{harness.id}:/src/app")
    assert stored["members"] == {team.keeper.id: "owner", harness.id: "member"}


def test_a_harness_that_lost_everything_finds_its_spaces_by_their_listed_keys(harness):
    opened = {door(harness, key)["space_id"] for key in ("one", "two", f"{harness.id}:one")}
    listed = harness.get(f"/harnesses/{harness.id}/spaces")["spaces"]
    found = {door(harness, each["key"])["space_id"] for each in listed if each["key"]}
    assert (found, len(opened)) == (opened, 3)


def test_a_secret_in_a_key_is_masked_and_the_key_still_finds_its_space(team, harness):
    key = "https://deploy:s3cr3t-Passw0rd@git.example.com/shop"
    opened = door(harness, key, None)
    assert "s3cr3t" not in str(team.keeper.events(space_id=opened["space_id"]))
    assert {door(harness, each)["space_id"] for each in (key, opened["key"])} == {
        opened["space_id"]
    }


def test_twenty_racing_calls_open_one_space(harness):
    racing = [in_background(door, harness, "race") for _ in range(20)]
    answers = [future.result() for future in racing]
    assert sorted(answer.status for answer in answers) == [200] * 19 + [201]
    assert len({answer["space_id"] for answer in answers}) == 1
    assert len(harness.get("/spaces")["spaces"]) == 2


def test_two_harnesses_keys_never_meet(team, harness):
    mine = door(harness, "main")["space_id"]
    for key in ("main", f"{harness.id}:main"):
        assert door(team.stranger, key)["space_id"] != mine


def test_a_person_cannot_plant_a_space_behind_a_harnesss_key(team, harness):
    planted = team.outsider.send(
        "space.created", space_id=new_id("spc"), kind="direct", key=f"{harness.id}:main"
    )
    assert planted["ignored"] == ["key"]
    assert door(harness, "main").status == 201


def test_the_door_does_not_let_a_removed_harness_back_in(team, harness):
    remove(team.keeper, harness, door(harness, "main")["space_id"])
    assert door(harness, "main").refusal == (403, "forbidden")


def test_whoever_opens_a_space_is_its_first_member(team):
    assert space(team.member, new_space(team.member))["members"] == {team.member.id: "owner"}


def test_any_member_but_a_guest_brings_and_takes_away_their_own_harness(team, harness):
    assert [each["space_id"] for each in harness.get("/spaces")["spaces"]] == [team.space_id]
    space_id = new_space(team.keeper, team.member)
    team.keeper.add(team.outsider, space_id, "guest")
    for person in (team.outsider, team.admin):
        assert person.post("/harnesses", {"name": "CI", "space_id": space_id}).status == 403
    seat = {"space_id": space_id, "participant_id": team.stranger.id}
    for person in (team.outsider, team.member):
        assert person.send("membership.added", **seat).status == 403

    registered = team.member.register(space_id=space_id)
    moved = team.member.add(team.member.register(), space_id)
    assert {registered.id, moved.id} < space(team.keeper, space_id)["members"].keys()
    assert remove(team.member, moved, space_id).status == 201


def test_a_space_always_keeps_an_owner_who_is_a_person_and_no_guest(team):
    space_id = new_space(team.keeper, team.member)

    def seat(member, role):
        fields = {"space_id": space_id, "participant_id": member.id, "role": role}
        return team.keeper.send("membership.added", **fields)

    assert remove(team.keeper, team.keeper, space_id).status == 422
    assert seat(team.keeper, "member").status == 422
    assert issue_paths(seat(team.harness, "owner")) == issue_paths(seat(team.guest, "owner"))
    assert seat(team.member, "owner").status == 201
    assert remove(team.keeper, team.keeper, space_id).status == 201


def test_a_guest_of_one_space_cannot_direct_its_runs(team, harness):
    space_id = new_space(team.keeper, harness)
    team.keeper.add(team.member, space_id, "guest")
    assert team.member.send("run.pause", run_id=harness.start_run(space_id=space_id)).status == 403


@pytest.mark.parametrize("who", ["harness", "member"])
def test_removal_ends_open_waits_and_holds_from_the_next_request(chips, team, who):
    leaver = getattr(team, who)
    space_id = new_space(team.keeper, team.harness, team.member)
    run_id = team.harness.start_run(space_id=space_id)
    asked = team.harness.ask(run_id, approvers=["any"])
    approval = f"/approvals/{asked['approval_id']}"
    waiting = in_background(leaver.get, f"{approval}/wait")
    polling = in_background(
        leaver.get, "/events", space_id=space_id, since=asked["seq"], timeout=30
    )
    chips.until_parked(1)
    chips.until_parked(1, EVERYTHING)

    remove(team.keeper, leaver, space_id)
    if who == "harness":
        assert waiting.result()["resolution"] == "denied"
    else:
        assert waiting.result().status == 404
    assert polling.result().status == 404
    assert (leaver.get(approval).status, leaver.get(f"/runs/{run_id}").status) == (404, 404)
    assert leaver.events(since=asked["seq"] - 1) == []
    answer = {"approval_id": asked["approval_id"], "decision": "approved"}
    assert leaver.send("approval.resolved", **answer).refusal == (403, "forbidden")


def test_a_long_poll_hears_nothing_of_other_spaces_until_it_joins_one(chips, team):
    space_id = new_space(team.keeper)
    head = team.outsider.get("/me")["head_seq"]
    polling = in_background(team.outsider.get, "/events", since=head, timeout=30)
    chips.until_parked(1, EVERYTHING)
    team.harness.send("message.post", text="Not for outsiders")
    team.keeper.add(team.outsider, space_id)
    assert [event["type"] for event in polling.result()["events"]] == ["membership.added"]
